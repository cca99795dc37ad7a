import { z } from 'zod';
import type { Failure } from '../model/failure.ts';
import type { Job } from '../model/job.ts';
import { resourcesSchema, type SubmissionPreview } from '../model/request.ts';
import { callerEnvironment, id, returns, submission } from './call.ts';

/** How long the checks before a submission wait for the queues' limits. */
export const WAIT_FOR_LIMITS_MS = 10_000;

export interface Submitted {
  job: Job;
  refusal: Failure | null;
  notes: string[];
}

export const submitContract = {
  preview: returns<SubmissionPreview>()(submission),
  /** Returns once the job is submitted, refused, or has a reason to wait. */
  submit: returns<Submitted>()({
    ...submission,
    callerEnvironment,
  }),
  /** Runs an ended job again as a new attempt, with `resources` replacing what it asked for. */
  rerun: returns<Submitted>()({
    id,
    failedOnly: z.boolean().default(false),
    /** Only these, such as `4,10-20`. */
    tasks: z.string().optional(),
    resources: resourcesSchema.default({}),
    /** Also if the changed resources are over the queue's limits. */
    force: z.boolean().default(false),
  }),
};
