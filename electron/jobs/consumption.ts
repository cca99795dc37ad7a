// What a job has cost, and how well it used it.
import type { Job } from '../../shared/model/job.ts';
import { soleIndex } from '../../shared/format/ranges.ts';
import { earlierAttemptsOf } from './earlier-attempts.ts';
import { hoursOf, stretchesOf, type TaskRun } from './run-stretches.ts';

type Tasks = readonly TaskRun[];

const wasRequeued = ({ task }: TaskRun): boolean => task !== null && earlierAttemptsOf(task).length > 0;
const hasRun = (run: TaskRun): boolean =>
  run.status.elapsedSeconds !== null || run.status.runningSince !== null || wasRequeued(run);

function secondsHeld(run: TaskRun): number {
  return stretchesOf(run).reduce((sum, { heldMs, count }) => sum + (count * (heldMs ?? 0)) / 1000, 0);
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

/**
 * For each task that has run more than once since it last succeeded. A job that saves checkpoints may need next to no time
 * in its last attempt. `all` is oldest first.
 */
export function totalSecondsByTask(all: Tasks): Map<number | null, number> {
  const totals = new Map<number | null, number>();
  if (all[0]?.submission === all.at(-1)?.submission && !all.some(wasRequeued)) return totals;
  const ran = all.filter(hasRun);
  for (const [index, runs] of Map.groupBy(ran, ({ task }) => soleIndex(task?.indexes ?? null))) {
    const since = runs.slice(
      runs.slice(0, -1).findLastIndex(({ status }) => status.state === 'succeeded') + 1,
    );
    if (since.length > 1 || wasRequeued(since[0]!))
      totals.set(index, Math.round(since.reduce((sum, run) => sum + secondsHeld(run), 0)));
  }
  return totals;
}

/** `latest` has each task once; `all` also has the runs that a rerun replaced. */
export function consumptionOf(
  latest: Tasks,
  all: Tasks,
): Pick<Job, 'waitSeconds' | 'totalSeconds' | 'cpuHours' | 'gpuHours' | 'holding' | 'cpuEfficiency'> {
  return {
    waitSeconds: waitOf(latest),
    totalSeconds: [...totalSecondsByTask(all).values()].reduce<number | null>(
      (most, seconds) => Math.max(most ?? 0, seconds),
      null,
    ),
    ...hoursOf(all),
    cpuEfficiency: cpuEfficiencyOf(latest),
  };
}
