// The contract's calls for disk quotas.
import { z } from 'zod';
import type { DiskReport } from '../model/disk.ts';
import { freshness } from '../model/freshness.ts';
import { singleLine } from '../model/request.ts';
import { cluster, returns } from './call.ts';

export const diskContract = {
  /** Never signs in. Without a connection it gives what was last read. */
  listDisks: returns<DiskReport>()({ cluster, freshness }),
  /** Adds a folder to those that Jobdeck finds by itself, or takes it off. */
  watchFolder: returns<null>()({ cluster, path: singleLine, isWatched: z.boolean() }),
};
