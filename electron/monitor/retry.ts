import { unionOf } from '../../shared/ranges.ts';
import type { RetryCause } from '../../shared/request.ts';
import type { JobRecord } from '../store/records.ts';
import { withAnotherSubmission } from './handover.ts';
import { lastSubmission, type Part, partsOfSubmission } from './summary.ts';

/** Null for what must never be retried, `unknown` above all: that job may still be running. */
function causeOf({ status, task }: Part): RetryCause | null {
  if (!task || task.report?.end?.stoppedBy === 'guard') return null;
  if (status.state === 'timed_out' || status.state === 'out_of_memory') return status.state;
  if (status.state !== 'failed') return null;
  return task.sighting?.interruption || task.logVerdict?.state === 'failed' ? 'node' : 'exit';
}

/** For a job that has just ended: submits its failed tasks again, if its request asks for that. */
export function retryIfAsked(job: JobRecord): JobRecord {
  const retry = job.own?.request.retry;
  const last = lastSubmission(job);
  if (!retry || job.stop || last.retries >= retry.times) return job;
  const parts = partsOfSubmission(job, last);
  // Whoever cancels an array from a terminal does not want part of it back.
  if (parts.some(({ status }) => status.state === 'cancelled')) return job;
  const failed = parts.filter((part) => retry.on.some((cause) => cause === causeOf(part)));
  if (failed.length === 0) return job;

  const grown = (amount: number | null, cause: RetryCause, factor: number): number | undefined =>
    amount && factor > 1 && failed.some((part) => causeOf(part) === cause)
      ? Math.ceil(amount * factor)
      : undefined;
  const walltimeSeconds = grown(last.description.limitSeconds, 'timed_out', retry.timeFactor);
  const memoryMb = grown(last.description.memoryMb, 'out_of_memory', retry.memoryFactor);
  return withAnotherSubmission(job, {
    retries: last.retries + 1,
    indexes: last.indexes && unionOf(failed.flatMap(({ indexes }) => indexes ?? [])),
    resources: {
      ...last.resources,
      ...(walltimeSeconds && { walltimeSeconds }),
      ...(memoryMb && { memoryMb }),
    },
    description: {
      ...last.description,
      ...(walltimeSeconds && { limitSeconds: walltimeSeconds }),
      ...(memoryMb && { memoryMb }),
    },
  });
}
