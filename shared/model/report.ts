// Hours that jobs held, booked when they were used. Instants are epoch milliseconds.

export const DIMENSIONS = ['cluster', 'account', 'queue', 'tag', 'name', 'month'] as const;
export type Dimension = (typeof DIMENSIONS)[number];

export const MAX_REPORT_ROWS = 20_000;
export const MAX_REPORT_MONTHS = 240;

/** A run is one attempt of a job, or of one task of an array. */
export interface Hours {
  cpuHours: number;
  gpuHours: number;
  /** Of the runs whose billing units the scheduler has told. */
  billingHours: number;
  /** The CPU hours of all other runs. Above 0, `billingHours` is too low. */
  unbilledCpuHours: number;
  /** Those that started in the period. */
  runs: number;
  /** Those of them that add no CPU hours, as their size or length is not known. */
  unmeasuredRuns: number;
}

export const NO_HOURS: Readonly<Hours> = {
  cpuHours: 0,
  gpuHours: 0,
  billingHours: 0,
  unbilledCpuHours: 0,
  runs: 0,
  unmeasuredRuns: 0,
};

export function addHours(sum: Hours, more: Hours): void {
  sum.cpuHours += more.cpuHours;
  sum.gpuHours += more.gpuHours;
  sum.billingHours += more.billingHours;
  sum.unbilledCpuHours += more.unbilledCpuHours;
  sum.runs += more.runs;
  sum.unmeasuredRuns += more.unmeasuredRuns;
}

/** The client cuts its dates into months, as only it knows the reader's time zone. */
export interface Span {
  from: number;
  below: number;
  month?: string;
}

/** Null is for jobs without one, and as a name for deleted jobs. */
export type Labels = Partial<Record<Dimension, string | null>>;

export interface ReportScope extends Omit<Labels, 'cluster' | 'month'> {
  cluster?: string;
}

/** Only the dimensions that were asked for are set. */
export type ReportRow = Labels & Hours;

/** Why a cluster's hours may be too low. */
export type Gap = { cluster: string } & (
  | /** Jobs that ended before `until` may be missing; null if accounting has never been read. An import of `days` mends that. */
    { kind: 'not-imported'; until: number | null; days: number; isImporting: boolean }
  /** Nothing is known of the time after `since`; null if the cluster has never answered. */
  | { kind: 'not-checked'; since: number | null }
  | { kind: 'no-accounting' }
  /** Stored jobs are still being booked, as after an update of Jobdeck. */
  | { kind: 'counting' }
);

/** Whose jobs are counted on a cluster, and its login node. Null where it has not told them. */
export interface ReportSource {
  cluster: string;
  user: string | null;
  host: string | null;
}

export interface Report {
  /** The clusters that its jobs ran on. Without any job, all that were looked at. */
  sources: ReportSource[];
  /** By month, and then the most CPU hours first. */
  rows: ReportRow[];
  /** Counts a job once, however many tags it has. */
  total: Hours;
  /** Empty where history is complete. */
  gaps: Gap[];
}
