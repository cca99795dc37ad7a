import { cluster, returns } from './call.ts';
import { type FolderListing, pathSchema } from './files.ts';

export const fileContract = {
  /** The cluster `local` lists this computer. A file's path lists its folder. */
  listFolder: returns<FolderListing>()({ cluster, path: pathSchema.default('~') }),
};
