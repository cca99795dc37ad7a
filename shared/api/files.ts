import { z } from 'zod';
import { cluster, id, returns } from './call.ts';
import {
  computerPathSchema,
  existingSchema as existing,
  type FolderListing,
  pathSchema,
  type Transfer,
  uploadItemsSchema,
} from '../model/files.ts';
import { keySchema as key } from '../model/request.ts';

const transfer = z.string();

/** A call that starts a transfer returns at once. Its key becomes the transfer's id, so sending it again is safe. */
export const fileContract = {
  /** The cluster `local` lists this computer. A file's path lists its folder. */
  listFolder: returns<FolderListing>()({ cluster, path: pathSchema.default('~') }),
  /** The receiving folder is made if it is missing. */
  upload: returns<Transfer>()({
    key,
    cluster,
    items: uploadItemsSchema.min(1, 'must name a file or folder'),
    folder: pathSchema,
    existing,
  }),
  download: returns<Transfer>()({
    key,
    cluster,
    paths: z.array(pathSchema).min(1, 'must name a file or folder').max(1000, 'must be at most 1,000'),
    folder: computerPathSchema,
    existing,
  }),
  /** Downloads a job's declared outputs, by default to the folder in its request. */
  fetchOutputs: returns<Transfer>()({ key, id, folder: computerPathSchema.optional(), existing }),
  /** Those under way and the latest that have ended since the engine started, newest first. */
  listTransfers: returns<Transfer[]>()({ job: id.optional() }),
  waitForTransfer: returns<Transfer>()({ transfer }),
  /** Files that have arrived in full stay. */
  cancelTransfer: returns<Transfer>()({ transfer }),
  repeatTransfer: returns<Transfer>()({ transfer, existing: existing.unwrap().optional() }),
  forgetEndedTransfers: returns<null>()({}),
};
