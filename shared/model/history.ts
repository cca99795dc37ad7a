// Ended jobs as SQLite keeps them: what can be asked of them, and the answers. Instants are epoch milliseconds.
import { z } from 'zod';
import type { Failure } from './failure.ts';
import type { JobState } from './job.ts';

export const OUTCOMES = ['succeeded', 'problems', 'cancelled'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export const OUTCOME_STATES: Record<Outcome, JobState[]> = {
  succeeded: ['succeeded'],
  problems: ['failed', 'timed_out', 'out_of_memory', 'unknown'],
  cancelled: ['cancelled', 'skipped'],
};

/** The first is an instant, the next two are seconds, and the rest whole percentages. */
export const MEASURES = [
  'ended',
  'elapsed',
  'limit',
  'walltimeShare',
  'cpuEfficiency',
  'memoryEfficiency',
  'gpuEfficiency',
] as const;
export type Measure = (typeof MEASURES)[number];

// oxfmt-ignore
export const HISTORY_SORTS = [
  'name', 'state', 'cluster', 'schedulerId', 'queue', 'account', 'workflow', 'cpus', 'memory', 'gpus', 'elapsed',
  'wait', 'cpuEfficiency', 'memoryEfficiency', 'gpuEfficiency', 'exitCode', 'submitted', 'started', 'ended',
] as const;
export type HistorySort = (typeof HISTORY_SORTS)[number];

const rangeSchema = z.strictObject({ from: z.number().optional(), below: z.number().optional() });
export type Range = z.output<typeof rangeSchema>;

export const historyFilterSchema = z.strictObject({
  cluster: z.string().optional(),
  search: z.string().max(1000, 'must be at most 1,000 characters').optional(),
  outcome: z.enum(OUTCOMES).optional(),
  name: z.string().optional(),
  /** Null finds the jobs without one, here and in `ranges`. */
  queue: z.string().nullable().optional(),
  account: z.string().nullable().optional(),
  started: z.literal(true).optional(),
  hasGpus: z.literal(true).optional(),
  ranges: z.partialRecord(z.enum(MEASURES), rangeSchema.nullable()).optional(),
});
export type HistoryFilter = z.output<typeof historyFilterSchema>;

export const MAX_PAGE_JOBS = 1000;
export const FIRST_IMPORT_DAYS = 30;
export const MAX_IMPORT_DAYS = 3660;

export type OutcomeCounts = Record<Outcome, number>;

export interface AccountHours {
  cluster: string;
  account: string | null;
  /** Runs whose size or length is not known. */
  unmeasured: number;
  cpuHours: number | null;
  gpuHours: number | null;
}

export interface HistoryTotals {
  /** One for each span asked about. */
  overTime: OutcomeCounts[];
  accounts: AccountHours[];
  /** Stored jobs are still being booked, so `accounts` is too low. */
  isCounting: boolean;
}

/** Jobs that a chart draws as one mark. `id` is the newest of them. */
export interface Bin {
  range: Range;
  count: number;
  id: string | null;
}

export interface WalltimePoint extends Bin {
  limitSeconds: number;
  outcome: Outcome;
}

export interface QueueWait {
  cluster: string;
  queue: string | null;
  count: number;
  medianSeconds: number;
  p90Seconds: number;
}

export interface Efficiency {
  bins: Bin[];
  missing: number;
}

/** All of it is about jobs that started. */
export interface HistoryCharts {
  started: number;
  walltime: WalltimePoint[];
  waits: QueueWait[];
  cpu: Efficiency;
  memory: Efficiency;
  /** Of the jobs that had GPUs. */
  gpu: Efficiency;
  /** The commonest names and the latest arrays, to choose a spread of run times from. */
  names: { name: string; count: number }[];
  arrays: { id: string; name: string }[];
}

export interface RunTimes {
  bins: Bin[];
  medianSeconds: number | null;
  /** Runs that were stopped for time or memory, so that they would have taken longer. */
  cutOff: number;
  /** Jobs or tasks with no run time, as they have not run to an end. */
  missing: number;
}

export interface ImportStatus {
  cluster: string;
  /** `paused`: until the cluster answers again. `idle`: nothing is left to import. */
  state: 'importing' | 'paused' | 'idle' | 'unavailable';
  /** Accounting has been read back to here; null before the first look. */
  since: number | null;
  wantedSince: number | null;
  failure: Failure | null;
}
