// Where a scheduler's row carries no token, a job of ours passes for an outside one until we learn its id.
import type { JobRecord, SubmissionRecord } from '../store/records.ts';
import { lastSubmission } from './summary.ts';

/** Our clock dates a submission, and the cluster's may be hours off. */
const CLOCK_TOLERANCE_MS = 86_400_000;

/** The submissions whose scheduler id this change has brought. */
export function newlyIdentified(job: JobRecord, previous: JobRecord): SubmissionRecord[] {
  const before = lastSubmission(previous);
  if (!before.sent || before.schedulerId !== null) return [];
  return job.submissions.filter(({ number, schedulerId }) => number === before.number && schedulerId);
}

/** Whether `other`, which has this submission's id, is the same job rather than an earlier holder of that id. */
export function isDuplicate(other: JobRecord, { sent, server }: SubmissionRecord): boolean {
  if (other.own || !sent || server !== null || other.createdAt < sent.at) return false;
  return (lastSubmission(other).notBefore ?? sent.at) >= sent.at - CLOCK_TOLERANCE_MS;
}
