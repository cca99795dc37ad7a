// What schedulers measure of a job. Defaults, merging, arrays, history, CSV files and the details panel all follow this table.
import { formatDuration } from '../format/duration.ts';
import { formatMegabytes } from '../format/size.ts';
import type { Job } from './job.ts';
import { memoryEfficiencyOf } from './usage.ts';

/**
 * Each is known once a run has ended, and is null where the scheduler does not tell.
 * The names are stored, and are fields of a job's JSON, so they may be added but never changed.
 */
export interface Measurements {
  /** Over all of a job's processes. */
  cpuSeconds: number | null;
  /** On one node. */
  peakMemoryMb: number | null;
}

export type Measurement = keyof Measurements;

/** How much a job used of what it had, as a share of 1. */
interface Efficiency {
  of: (job: Job) => number | null;
  /** Follows the percentage on screen. */
  ofWhat: string;
  csvHeading: string;
  /** A column of the `history` table. A new one needs a migration. */
  historyColumn: string;
}

interface MeasurementFacts {
  label: string;
  format: (amount: number) => string;
  /** Names the unit, and holds a space, so that it cannot repeat the name of a sweep's parameter. */
  csvHeading: string;
  /** Makes one figure of two, for the tasks of an array or the components of a job. */
  combine: (a: number, b: number) => number;
  efficiency?: Efficiency;
}

export const MEASUREMENTS: Record<Measurement, MeasurementFacts> = {
  cpuSeconds: {
    label: 'CPU time',
    format: formatDuration,
    csvHeading: 'CPU seconds',
    combine: (a, b) => a + b,
    efficiency: {
      of: (job) => job.cpuEfficiency,
      ofWhat: 'of what it held',
      csvHeading: 'CPU efficiency',
      historyColumn: 'cpu_efficiency',
    },
  },
  peakMemoryMb: {
    label: 'Peak memory',
    format: formatMegabytes,
    csvHeading: 'peak memory MB',
    combine: Math.max,
    efficiency: {
      of: memoryEfficiencyOf,
      ofWhat: 'of what it asked for',
      csvHeading: 'memory efficiency',
      historyColumn: 'memory_efficiency',
    },
  },
};

export const MEASUREMENT_NAMES = Object.keys(MEASUREMENTS) as Measurement[];
export const EFFICIENCIES = MEASUREMENT_NAMES.flatMap((name) => MEASUREMENTS[name].efficiency ?? []);

function eachMeasurement(valueOf: (name: Measurement) => number | null): Measurements {
  const measurements = {} as Measurements;
  for (const name of MEASUREMENT_NAMES) measurements[name] = valueOf(name);
  return measurements;
}

export const NOT_MEASURED: Readonly<Measurements> = eachMeasurement(() => null);

/** The measurements of `source` alone, with its gaps filled from `fallback`. A stored record lacks those added since. */
export function measurementsOf(
  source: Partial<Measurements> | null,
  fallback?: Partial<Measurements> | null,
): Measurements {
  return eachMeasurement((name) => source?.[name] ?? fallback?.[name] ?? null);
}

/** The figures of a whole from those of its parts. Parts that were not measured are left out. */
export function combineMeasurements(parts: readonly Measurements[]): Measurements {
  return eachMeasurement((name) =>
    parts.reduce<number | null>(
      (sofar, { [name]: amount }) =>
        sofar === null || amount === null ? (sofar ?? amount) : MEASUREMENTS[name].combine(sofar, amount),
      null,
    ),
  );
}
