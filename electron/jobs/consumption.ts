// What a job has cost, and how well it used it.
import type { Job } from '../../shared/model/job.ts';
import { countOf, soleIndex } from '../../shared/format/ranges.ts';
import type { SubmissionRecord } from '../store/records.ts';
import { earlierAttemptsOf } from './earlier-attempts.ts';
import type { TaskStatus } from './task-status.ts';

type Tasks = readonly {
  status: TaskStatus;
  submission: SubmissionRecord;
  task: SubmissionRecord['tasks'][number] | null;
}[];

const wasRequeued = ({ task }: Tasks[number]): boolean => task !== null && earlierAttemptsOf(task).length > 0;

function secondsHeld({ status, task }: Tasks[number]): number {
  const earlier = (task ? earlierAttemptsOf(task) : []).map(
    ({ startedAt, endedAt }) => (endedAt ?? startedAt) - startedAt,
  );
  return (
    (status.elapsedSeconds ?? 0) * (task?.indexes ? countOf(task.indexes) : 1) +
    earlier.reduce((sum, milliseconds) => sum + milliseconds / 1000, 0)
  );
}

function hoursOf(runs: Tasks, resource: 'cpus' | 'gpus'): number | null {
  const known = runs.filter(({ submission }) => submission.description[resource] !== null);
  if (known.length === 0) return null;
  return known.reduce((sum, run) => sum + secondsHeld(run) * run.submission.description[resource]!, 0) / 3600;
}

/** Tasks that were not measured count on neither side. */
function cpuEfficiencyOf(latest: Tasks): number | null {
  let [used, held] = [0, 0];
  for (const { status, submission } of latest) {
    const seconds = (status.elapsedSeconds ?? 0) * (submission.description.cpus ?? 0);
    if (status.cpuSeconds === null || seconds === 0) continue;
    used += status.cpuSeconds;
    held += seconds;
  }
  return held > 0 ? used / held : null;
}

/** A later task of an array waits for its siblings as much as for the queue, so the shortest wait counts. */
function waitOf(latest: Tasks): number | null {
  return latest.reduce<number | null>((shortest, { status: { startedAt }, task }) => {
    const queuedAt = task?.sighting?.queuedAt ?? null;
    if (startedAt === null || queuedAt === null) return shortest;
    return Math.min(shortest ?? Infinity, Math.max(0, (startedAt - queuedAt) / 1000));
  }, null);
}

/** A job that saves checkpoints may need next to no time in its last attempt. `all` is oldest first. */
function totalSecondsOf(all: Tasks): number | null {
  if (all[0]?.submission === all.at(-1)?.submission && !all.some(wasRequeued)) return null;
  const ran = all.filter((run) => run.status.elapsedSeconds !== null || wasRequeued(run));
  let most: number | null = null;
  for (const runs of Map.groupBy(ran, ({ task }) => soleIndex(task?.indexes ?? null)).values()) {
    const since = runs.slice(
      runs.slice(0, -1).findLastIndex(({ status }) => status.state === 'succeeded') + 1,
    );
    if (since.length > 1 || wasRequeued(since[0]!))
      most = Math.max(most ?? 0, Math.round(since.reduce((sum, run) => sum + secondsHeld(run), 0)));
  }
  return most;
}

/** `latest` has each task once; `all` also has the runs that a rerun replaced. */
export function consumptionOf(
  latest: Tasks,
  all: Tasks,
): Pick<Job, 'waitSeconds' | 'totalSeconds' | 'cpuHours' | 'gpuHours' | 'cpuEfficiency'> {
  return {
    waitSeconds: waitOf(latest),
    totalSeconds: totalSecondsOf(all),
    cpuHours: hoursOf(all, 'cpus'),
    gpuHours: hoursOf(all, 'gpus'),
    cpuEfficiency: cpuEfficiencyOf(latest),
  };
}
