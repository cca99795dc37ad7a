import type { ReactElement } from 'react';
import { describeAttempt, isFailure, isFinal, type Job, JOB_STATES } from '../../shared/model/job.ts';
import { useStaleSince } from '../clusters/clusters-store.ts';
import { StateBadge } from '../ui/state-badge.tsx';
import { STATE_LOOKS } from '../ui/states.ts';

export function JobStateBadge({ job }: { job: Job }): ReactElement {
  const isStale = useStaleSince(job) !== null;
  // Until a job is submitted its state does not come from a poll, so it cannot be stale.
  return <StateBadge state={job.state} stale={isStale && !isFinal(job.state) && job.schedulerId !== null} />;
}

/** A narrow column cuts off the end, so failures come first. */
const TASK_ORDER = [...new Set([...JOB_STATES.filter(isFailure), 'running' as const, ...JOB_STATES])];

export function describeTasks({ taskCounts }: Job): string {
  return TASK_ORDER.flatMap((state) =>
    taskCounts?.[state]
      ? [`${taskCounts[state].toLocaleString()} ${STATE_LOOKS[state].label.toLowerCase()}`]
      : [],
  ).join(', ');
}

/** The one line that says more than the state does. */
export function statusLine(job: Job): string {
  if (job.cancelRequested) return 'Cancelling…';
  if (job.needsDecision) return 'Needs your decision';
  if (job.alerts[0]) return job.alerts[0].message;
  if (job.session && job.state === 'running') return job.session.isReady ? 'Ready to connect' : 'Starting';
  if (
    job.taskCounts &&
    (job.reason === null || !isFinal(job.state)) &&
    job.state !== 'blocked' &&
    job.state !== 'waiting'
  )
    return describeTasks(job);
  if (job.state === 'finishing' && job.exitCode !== null)
    return `Exit code ${job.exitCode}; its final state is not in yet`;
  const attempt = describeAttempt(job);
  const detail = job.warnings[0] ?? job.reason ?? (job.state === 'running' && job.hosts && `On ${job.hosts}`);
  return [attempt, detail].filter(Boolean).join(' · ');
}
