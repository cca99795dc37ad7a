import { intersect, type Ranges, subtract } from '../../shared/format/ranges.ts';
import { isFinal } from '../../shared/model/job.ts';
import type { Resources, RetryCause } from '../../shared/model/request.ts';
import { overrideResources } from '../../shared/model/resource-fields.ts';
import type { JobRecord } from '../store/records.ts';
import { withAnotherSubmission } from './submit-events.ts';
import { hasFinalState } from './task-facts.ts';
import { hasEnded, lastSubmission, type Part, partsOf, tasksOf } from './summary.ts';

/** Null for what must never be retried, `unknown` above all: that job may still be running. */
function causeOf({ status, task }: Part): RetryCause | null {
  if (!task || task.report?.end?.stoppedBy === 'guard') return null;
  if (status.state === 'timed_out' || status.state === 'out_of_memory') return status.state;
  if (status.state !== 'failed') return null;
  // It was told to stop, and no record says by whom. That is how a cancel from a terminal looks without accounting.
  if (task.report?.end?.stoppedBy === 'signal' && !hasFinalState(task) && !task.logVerdict) return null;
  return task.sighting?.interruption || task.logVerdict?.state === 'failed' ? 'node' : 'exit';
}

/** For a job that has just ended: submits its failed tasks again, if its request asks for that. */
export function retryIfAsked(job: JobRecord): JobRecord {
  const retry = job.own?.request.retry;
  const last = lastSubmission(job);
  if (!retry || job.stop || last.phase !== 'accepted' || last.retries >= retry.times) return job;
  const parts = partsOf(job);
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
  return runAgain(job, failed, {
    ...(walltimeSeconds && { walltimeSeconds }),
    ...(memoryMb && { memoryMb }),
  });
}

export interface RerunChoice {
  /** Only what is known not to have succeeded. */
  failedOnly: boolean;
  /** Only among these tasks of an array. */
  tasks?: Ranges;
}

/** Some tasks of a live array can go again, once all of it has reached the scheduler. */
export function mayRerun(job: JobRecord, { failedOnly, tasks }: RerunChoice): boolean {
  const { phase, indexes } = lastSubmission(job);
  return (
    hasEnded(job) ||
    (indexes !== null && phase === 'accepted' && !job.stop && (failedOnly || tasks !== undefined))
  );
}

export function partsToRerun(job: JobRecord, { failedOnly, tasks }: RerunChoice): Part[] {
  return partsOf(job)
    .filter(({ status }) => isFinal(status.state))
    .filter(({ status: { state } }) => !failedOnly || (state !== 'succeeded' && state !== 'unknown'))
    .map((part) => (tasks ? { ...part, indexes: intersect(part.indexes ?? [], tasks) } : part))
    .filter(({ indexes }) => indexes?.length !== 0);
}

export function runAgain(
  job: JobRecord,
  parts: Part[],
  changed: Resources,
  kept = lastSubmission(job).resources,
): JobRecord {
  const [last, { taskStop }] = [lastSubmission(job), job];
  const stopped = hasEnded(job) ? [] : subtract(taskStop?.indexes ?? [], tasksOf(parts));
  return withAnotherSubmission(
    {
      ...job,
      stop: null,
      taskStop: taskStop && stopped.length > 0 ? { ...taskStop, indexes: stopped } : null,
    },
    {
      retries: last.retries + 1,
      indexes: last.indexes && tasksOf(parts),
      resources: overrideResources(kept, changed),
      description: {
        ...last.description,
        ...(changed.walltimeSeconds && { limitSeconds: changed.walltimeSeconds }),
        ...(changed.memoryMb && { memoryMb: changed.memoryMb }),
      },
    },
  );
}
