// When each task and attempt ran, and what it held. Every figure of hours comes from here.
import { countOf } from '../../shared/format/ranges.ts';
import { HOUR_MS } from '../../shared/format/duration.ts';
import type { Job } from '../../shared/model/job.ts';
import type { Held } from '../../shared/model/scheduler-status.ts';
import type { SubmissionRecord, TaskRecord } from '../store/records.ts';
import { earlierAttemptsOf } from './earlier-attempts.ts';
import { currentStatus } from './task-facts.ts';
import type { TaskStatus } from './task-status.ts';

export interface TaskRun {
  status: TaskStatus;
  submission: SubmissionRecord;
  task: TaskRecord | null;
}

/** One attempt of `count` tasks. `startedAt` and `endedAt` are on the cluster's clock. */
export interface Stretch {
  startedAt: number;
  endedAt: number | null;
  /** Less than from start to end if it was suspended. Null while it runs, and where nobody saw it end. */
  heldMs: number | null;
  /** While it runs: the instant on our clock from which its time counts. */
  runningSince: number | null;
  count: number;
  held: Held[];
}

type Resource = 'cpus' | 'gpus';
type Times = Pick<TaskStatus, 'startedAt' | 'endedAt'> & { elapsedSeconds?: number | null };

/** What the scheduler has not told of this attempt is taken from its submission. */
function heldBy({ description }: SubmissionRecord, told: Partial<Held>[] = [{}]): Held[] {
  const whole = told.length === 1 ? description : null;
  return told.map(({ queue, account, cpus, gpus, billing }) => ({
    queue: queue ?? description.queue,
    account: account ?? description.account,
    cpus: cpus ?? whole?.cpus ?? null,
    gpus: gpus ?? whole?.gpus ?? null,
    billing: billing ?? null,
  }));
}

export function secondsOf({ startedAt, endedAt, elapsedSeconds }: Times): number | null {
  return elapsedSeconds ?? (startedAt === null || endedAt === null ? null : (endedAt - startedAt) / 1000);
}

export function stretchesOf({ status, submission, task }: TaskRun): Stretch[] {
  if (!task) return [];
  const count = task.indexes ? countOf(task.indexes) : 1;
  const stretch = (times: Times, told?: Held[], runningSince: number | null = null): Stretch => {
    const seconds = runningSince === null ? secondsOf(times) : null;
    const heldMs = seconds === null ? null : Math.max(0, seconds * 1000);
    const startedAt = times.startedAt ?? runningSince ?? (times.endedAt ?? task.changedAt) - (heldMs ?? 0);
    return { startedAt, endedAt: times.endedAt, heldMs, runningSince, count, held: heldBy(submission, told) };
  };
  const earlier = earlierAttemptsOf(task).map((attempt) => stretch(attempt, attempt.held));
  // Some schedulers count requeues, but keep nothing else of the attempts before.
  const untold = (task.sighting?.restarts ?? 0) - earlier.length;
  if (untold > 0 && status.startedAt !== null)
    earlier.push({ ...stretch({ startedAt: status.startedAt, endedAt: null }), count: count * untold });
  const hasRun = status.startedAt !== null || status.runningSince !== null || Boolean(status.elapsedSeconds);
  return hasRun ? [...earlier, stretch(status, currentStatus(task)?.held, status.runningSince)] : earlier;
}

/** `now` is on our clock. */
export function heldMsAt({ heldMs, runningSince }: Stretch, now: number): number | null {
  return runningSince === null ? heldMs : Math.max(0, now - runningSince);
}

function sizeOf({ count, held }: Stretch, resource: Resource): number {
  return count * held.reduce((sum, component) => sum + (component[resource] ?? 0), 0);
}

/** As of the latest start among those that still run, so that the figures change only when the job does. */
export function hoursOf(runs: readonly TaskRun[]): Pick<Job, 'cpuHours' | 'gpuHours' | 'holding'> {
  const stretches = runs.flatMap(stretchesOf);
  const running = stretches.filter(({ runningSince }) => runningSince !== null);
  const at = running.reduce((latest, { runningSince }) => Math.max(latest, runningSince!), 0);
  const holding = (resource: Resource): number =>
    running.reduce((sum, one) => sum + sizeOf(one, resource), 0);
  const hours = (resource: Resource): number | null =>
    runs.some(({ submission }) => submission.description[resource] !== null) ||
    stretches.some((one) => sizeOf(one, resource) > 0)
      ? stretches.reduce((sum, one) => sum + sizeOf(one, resource) * (heldMsAt(one, at) ?? 0), 0) / HOUR_MS
      : null;
  return {
    cpuHours: hours('cpus'),
    gpuHours: hours('gpus'),
    holding:
      running.length > 0
        ? { cpus: holding('cpus'), gpus: holding('gpus'), at: new Date(at).toISOString() }
        : null,
  };
}
