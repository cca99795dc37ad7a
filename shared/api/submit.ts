import { z } from 'zod';
import type { RerunPlan } from '../model/code.ts';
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

const rerunChoice = {
  id,
  failedOnly: z.boolean().default(false),
  /** Only these, such as `4,10-20`. */
  tasks: z.string().optional(),
};

export const submitContract = {
  preview: returns<SubmissionPreview>()(submission),
  /** Returns once the job is submitted, refused, or has a reason to wait. */
  submit: returns<Submitted>()({
    ...submission,
    callerEnvironment,
  }),
  /** Waits as `submit` does, for a job that is stored already. */
  awaitSubmission: returns<Submitted>()({ id }),
  /** For a job of our own. It reads the files, so it takes as long as a snapshot does. */
  planJobRerun: returns<RerunPlan>()(rerunChoice),
  /** Runs an ended job, or the ended tasks of an array, again as a new attempt, with `resources` replacing what it asked for. */
  rerun: returns<Submitted>()({
    ...rerunChoice,
    resources: resourcesSchema.default({}),
    /** With the script, code, sheet and inputs as they are now. */
    current: z.boolean().default(false),
    /** Also if the changed resources are over the queue's limits. */
    force: z.boolean().default(false),
  }),
};
