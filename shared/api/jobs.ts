import { z } from 'zod';
import { JOB_ACTIONS } from '../model/cluster.ts';
import type { Job, JobDetails } from '../model/job.ts';
import { resourcesSchema, singleLine, wholeNumber } from '../model/request.ts';
import { cluster, id, returns } from './call.ts';

const ids = z.array(id).min(1);

export const jobContract = {
  /** Live jobs and those that ended in the last day. */
  listJobs: returns<Job[]>()({ cluster: cluster.optional() }),
  /** The jobs, of any cluster and age, that have had this id of a scheduler. */
  findJobs: returns<Job[]>()({ schedulerId: z.string() }),
  showJob: returns<JobDetails>()({ id }),
  waitForJob: returns<Job>()({ id }),
  cancelJobs: returns<Job[]>()({ ids }),
  /** `tasks` is a list such as `4,10-20`. */
  cancelTasks: returns<Job>()({ id, tasks: z.string() }),
  controlJobs: returns<null>()({ ids, action: z.enum(JOB_ACTIONS) }),
  changeJob: returns<null>()({
    id,
    walltimeSeconds: resourcesSchema.shape.walltimeSeconds,
    memoryMb: resourcesSchema.shape.memoryMb,
    throttle: wholeNumber(1, 1_000_000).optional(),
    queue: singleLine.regex(/^[^\s-]\S*$/, 'must be a queue’s name').optional(),
    /** Refuses if the job has started since the change was offered. A change of queue always does. */
    ifWaiting: z.boolean().default(false),
  }),
  /** Makes one job of several that were submitted from a terminal. */
  followJobs: returns<Job>()({
    cluster,
    schedulerIds: z
      .array(z.string().regex(/^\d[\w.[\]-]*$/, 'must be job ids such as 101,102'))
      .min(1)
      .max(1000),
  }),
  dismissJobs: returns<null>()({ ids, dismissed: z.boolean() }),
  deleteJobs: returns<null>()({ ids }),
  /** For a job with `needsDecision`. */
  decideUnconfirmed: returns<Job>()({ id, sendAgain: z.boolean() }),
};
