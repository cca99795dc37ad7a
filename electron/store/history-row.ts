import { searchTextOf } from '../../shared/model/job-search.ts';
import type { Job } from '../../shared/model/job.ts';
import { EFFICIENCIES } from '../../shared/model/measurements.ts';

const instant = (time: string | null): number | null => (time === null ? null : Date.parse(time));

/** The columns of `history` that come from a job's summary. Those of hours are no longer filled, as `bookings` has them. */
const COLUMNS: Record<string, (job: Job) => string | number | null> = {
  cluster: (job) => job.cluster,
  name: (job) => job.name,
  state: (job) => job.state,
  queue: (job) => job.queue,
  account: (job) => job.account,
  workflow: (job) => job.partOf?.workflow ?? null,
  scheduler_number: (job) => Number.parseInt(job.schedulerIds.at(-1) ?? '') || null,
  is_array: (job) => Number(job.taskCounts !== null),
  exit_code: (job) => job.exitCode,
  submitted_at: (job) => instant(job.submittedAt),
  started_at: (job) => instant(job.startedAt),
  wait_seconds: (job) => job.waitSeconds,
  elapsed_seconds: (job) => (job.startedAt === null ? null : job.elapsedSeconds),
  limit_seconds: (job) => job.limitSeconds,
  cpus: (job) => job.cpus,
  memory_mb: (job) => job.memoryMb,
  gpus: (job) => job.gpus,
  ...Object.fromEntries(EFFICIENCIES.map(({ historyColumn, of }) => [historyColumn, of])),
  search: searchTextOf,
};

const names = ['ended_at', 'job', ...Object.keys(COLUMNS)];

export const ADD_HISTORY_ROW = `INSERT INTO history (${names.join(', ')}) VALUES (${names.map(() => '?').join(', ')})`;

export function historyRow(id: number, endedAt: number, job: Job): unknown[] {
  return [Math.round(endedAt), id, ...Object.values(COLUMNS).map((valueOf) => valueOf(job))];
}
