import type { ReactElement } from 'react';
import { formatDuration } from '../../shared/format/duration.ts';
import { countTasks, isFailure, isFinal, type Job, JOB_STATES } from '../../shared/model/job.ts';
import { useStaleSince } from '../clusters/clusters-store.ts';
import { useClock } from '../ui/clock.ts';
import { CountsBar } from '../ui/counts-bar.tsx';
import { STATE_LOOKS } from '../ui/states.ts';

/** Fewer say little of the pace. */
const ENOUGH_ENDED = 3;

/** From the pace at which its tasks have ended so far. A rerun has tasks from long before, and so no pace. */
export function useTimeLeftOfTasks(job: Job): string | null {
  const staleSince = useStaleSince(job);
  const ended = countTasks(job, (state) => state === 'succeeded' || isFailure(state));
  const hasPace = job.state === 'running' && job.attempts === 1 && ended >= ENOUGH_ENDED;
  const toCome = countTasks(job, (state) => !isFinal(state));
  return useClock(({ now }) => {
    if (!hasPace || !job.startedAt || staleSince !== null) return null;
    return formatDuration(Math.max(1, ((now - Date.parse(job.startedAt)) / 1000) * (toCome / ended)), 1);
  });
}

/** Tasks that have not started are the empty part. */
export function TaskBar({ job }: { job: Job }): ReactElement {
  const drawn = [...JOB_STATES.filter(isFinal), 'finishing', 'running', 'suspended'] as const;
  const parts = drawn.map((state) => ({
    tone: STATE_LOOKS[state].tone,
    count: job.taskCounts?.[state] ?? 0,
  }));
  return <CountsBar parts={parts} total={countTasks(job)} />;
}
