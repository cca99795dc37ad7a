// The attempts before a task's current one.
import type { Report } from '../../shared/model/scheduler-status.ts';
import type { AttemptRecord, TaskRecord } from '../store/records.ts';
import { currentReport } from './task-facts.ts';

const countTimed = (attempts: AttemptRecord[]): number => attempts.filter(({ endedAt }) => endedAt).length;

function attemptIn({ startedAt, end, host }: Report): AttemptRecord {
  return { startedAt, endedAt: end?.at ?? null, hosts: host, outcome: 'Requeued' };
}

/** As the scheduler tells them, unless our wrapper knows more: some schedulers keep only the last attempt. */
export function earlierAttemptsOf(task: TaskRecord): AttemptRecord[] {
  const { earlierAttempts: told, earlierReports = [], report } = task;
  if (!report || (earlierReports.length === 0 && currentReport(task))) return told;
  const recorded = [...earlierReports, ...(currentReport(task) ? [] : [report])].map(attemptIn);
  return countTimed(recorded) > countTimed(told) ? recorded : told;
}

export function lacksAttemptTimes(task: TaskRecord): boolean {
  return (task.sighting?.restarts ?? 0) > countTimed(earlierAttemptsOf(task));
}
