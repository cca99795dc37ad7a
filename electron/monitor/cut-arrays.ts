// Accounting is read by the time at which jobs ended, which may cut an array in two.
import type { SchedulerRow } from '../../shared/model/scheduler-status.ts';
import type { JobRecord } from '../store/records.ts';

/** The ids of the arrays among these rows that may have tasks which ended before `edge`. */
export function cutArraysIn(rows: SchedulerRow[], edge: number): string[] {
  const cut = rows.filter(({ indexes, status }) => indexes && (status.queuedAt ?? -Infinity) < edge);
  return [...new Set(cut.map(({ schedulerId }) => schedulerId))];
}

/** The same among jobs from a terminal. Of our own arrays, every task is expected from the start. */
export function cutArraysAmong(jobs: JobRecord[], edge: number): string[] {
  return jobs
    .flatMap((job) => (job.own || job.deletion ? [] : job.submissions))
    .filter(({ tasks, notBefore }) => tasks[0]?.indexes && (notBefore ?? -Infinity) < edge)
    .flatMap(({ schedulerId }) => schedulerId ?? []);
}
