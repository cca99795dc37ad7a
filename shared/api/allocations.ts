// The contract's calls for allocations, and for what a job costs.
import { z } from 'zod';
import { type AllocationReport, type Cost, grantSchema, type GroupUse } from '../model/allocation.ts';
import { freshness } from '../model/freshness.ts';
import { MAX_SWEEP_ROWS, singleLine, wholeNumber } from '../model/request.ts';
import { cluster, returns, submission } from './call.ts';

export const allocationContract = {
  /** Never signs in. Without a connection it gives what was last read. */
  listAllocations: returns<AllocationReport>()({ cluster, freshness }),
  groupUse: returns<GroupUse>()({ cluster, account: singleLine }),
  /** With an `id`, it replaces that grant. */
  saveGrant: returns<{ id: string }>()({ cluster, id: z.string().optional(), grant: grantSchema }),
  removeGrant: returns<null>()({ cluster, id: z.string() }),
  /** Null where jobs cost nothing: without a scheduler, and without a grant. */
  jobCost: returns<Cost | null>()({
    ...submission,
    freshness,
    /** The size of a sweep of which only a few rows are sent. */
    tasks: wholeNumber(1, MAX_SWEEP_ROWS).optional(),
  }),
};
