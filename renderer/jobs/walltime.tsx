import type { ReactElement } from 'react';
import { formatDuration } from '../../shared/format/duration.ts';
import { elapsedAt, hasPartsLeft, isFinal, type Job, totalWith } from '../../shared/model/job.ts';
import { WARNING_SHARE } from '../../shared/model/usage.ts';
import { type JobPlace, useStaleSince } from '../clusters/clusters-store.ts';
import { useClock } from '../ui/clock.ts';
import { STATE_LOOKS, type Tone } from '../ui/states.ts';

type Run = Pick<Job, 'elapsedSeconds' | 'runningSince'>;

/** Ticks while the job runs, and stops where its cluster went stale. */
export function useElapsed(job: JobPlace, run: Run): number | null {
  const staleSince = useStaleSince(job);
  return useClock(({ now }) => elapsedAt(run, staleSince ?? now));
}

/** In words. Null without a limit. */
export function useTimeLeft(job: Job): string | null {
  const elapsed = useElapsed(job, job) ?? 0;
  const left = job.limitSeconds && job.limitSeconds - elapsed;
  return left === null ? null : formatDuration(left, left < 3600 ? 1 : 2);
}

export function walltimeTone(job: Job, share: number): Tone {
  const { state } = job;
  return !isFinal(state) && !hasPartsLeft(job) && share >= WARNING_SHARE ? 'warn' : STATE_LOOKS[state].tone;
}

export function Walltime({ job }: { job: Job }): ReactElement {
  const elapsed = useElapsed(job, job);
  return (
    <span className="numeric">
      {elapsed === null ? <span className="muted">–</span> : formatDuration(elapsed)}
      <span className="muted walltime-limit">
        {job.limitSeconds !== null && ` / ${formatDuration(job.limitSeconds)}`}
      </span>
    </span>
  );
}

/** Over all attempts or parts. */
export function TotalTime({ job }: { job: Job }): string {
  return formatDuration(totalWith(job, useElapsed(job, job)) ?? 0);
}

/** The last part of a job that continues may be next to nothing, so that job shows the time of all. */
export function TimeUsed({ job }: { job: Job }): ReactElement {
  if (!job.continuation || job.totalSeconds === null) return <Walltime job={job} />;
  return (
    <span className="numeric">
      <TotalTime job={job} />
      <span className="muted walltime-limit"> in all</span>
    </span>
  );
}
