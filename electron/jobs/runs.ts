// A run is a plain job, or one task of an array, in its latest attempt.
import { formatRanges, includesIndex, indexesIn, soleIndex } from '../../shared/format/ranges.ts';
import { firstHost } from '../../shared/format/hosts.ts';
import { type JobdeckError, problem } from '../../shared/model/failure.ts';
import type { JobRecord } from '../store/records.ts';
import { continuationOf, hasEnded, type Part, partsOf, publicId, tasksOf } from './summary.ts';

export interface Run {
  job: JobRecord;
  /** Null outside arrays. */
  task: number | null;
  /** Narrowed to this one task. */
  part: Part;
}

export function runOf(job: JobRecord, part: Part, task: number | null): Run {
  if (task === null || soleIndex(part.task?.indexes ?? null) === task) return { job, task, part };
  const indexes = [[task, task] as const];
  return { job, task, part: { ...part, indexes, task: part.task && { ...part.task, indexes } } };
}

/** It has started, or it waits between parts, whose log is the same. */
export function hasBegun(part: Part): boolean {
  return part.status.startedAt !== null || (continuationOf([part], part.submission)?.part ?? 1) > 1;
}

export const hasStarted = ({ part }: Run): boolean => hasBegun(part);

/** In order of their numbers. */
export function startedRuns(job: JobRecord): Run[] {
  return partsOf(job)
    .filter(hasBegun)
    .flatMap((part) =>
      (part.indexes ? indexesIn(part.indexes) : [null]).map((task) => runOf(job, part, task)),
    )
    .toSorted((a, b) => a.task! - b.task!);
}

/** Without a number, the first task that has started, or else the first. */
export function chooseRun(job: JobRecord, task: number | undefined): Run {
  const parts = partsOf(job);
  const all = tasksOf(parts);
  const chosen = task ?? (parts.find(hasBegun)?.indexes ?? all)[0]?.[0];
  if (chosen === undefined) return runOf(job, parts[0]!, null);
  const part = parts.find(({ indexes }) => indexes && includesIndex(indexes, chosen));
  if (part) return runOf(job, part, chosen);
  throw problem(
    'not-found',
    `Job ${publicId(job)} has no task ${chosen}.`,
    all.length > 0
      ? `Its tasks are ${formatRanges(all).slice(0, 200)}.`
      : 'It is not an array; leave the task out.',
  );
}

function notRunning(job: JobRecord, task?: number): JobdeckError {
  return problem(
    'invalid',
    `${task === undefined ? 'Job' : `Task ${task} of job`} ${publicId(job)} is not running on any node.`,
    hasEnded(job) ? 'It has ended. Submit it again.' : 'Wait until it has started.',
  );
}

/** Without a number, the first task that is running. Throws unless it is running. */
export function runningRun(job: JobRecord, task?: number): Run {
  const isRunning = ({ status }: Part): boolean => status.state === 'running';
  const run = chooseRun(job, task ?? tasksOf(partsOf(job).filter(isRunning))[0]?.[0]);
  if (isRunning(run.part)) return run;
  throw notRunning(job, task);
}

/** Its first node. The node's own name for itself resolves more often than the scheduler's name for it. */
export function nodeOf({ job, part }: Run): string {
  const host = part.task?.report?.host ?? firstHost(part.status.hosts ?? '');
  if (/^\w[\w.-]*$/.test(host)) return host;
  throw notRunning(job);
}

export function restartsOf({ part: { task } }: Run): number {
  return task
    ? Math.max(task.sighting?.restarts ?? task.earlierAttempts.length, task.report?.restarts ?? 0)
    : 0;
}

/** Differs after a requeue or a rerun. */
export function attemptOf(run: Run): string {
  return `${run.part.submission.number}.${restartsOf(run)}`;
}
