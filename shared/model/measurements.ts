// What schedulers and our own sampler measure of a job. Defaults, merging, arrays, history, CSV files and the details panel all follow this table.
import { formatDuration } from '../format/duration.ts';
import { formatMegabytes } from '../format/size.ts';
import type { Job } from './job.ts';
import { formatShare, meanOf, memoryEfficiencyOf } from './usage.ts';

/**
 * Each is known once a run has ended, and is null where it was not measured.
 * The names are stored, and are fields of a job's JSON, so they may be added but never changed.
 */
export interface Measurements {
  /** Over all of a job's processes. */
  cpuSeconds: number | null;
  /** On one node. */
  peakMemoryMb: number | null;
  /** The share of the time that its GPUs were busy, as their mean. */
  gpuUse: number | null;
  /** On one GPU. */
  peakGpuMemoryMb: number | null;
  /** The most that it worked on at once. */
  gpusUsed: number | null;
}

export type Measurement = keyof Measurements;

/** How much a job used of what it had, as a share of 1. */
interface Efficiency {
  of: (job: Job) => number | null;
  /** These are absent where the measurement is that share itself. `ofWhat` follows the percentage on screen. */
  ofWhat?: string;
  csvHeading?: string;
  /** A column of the `history` table. A new one needs a migration. */
  historyColumn: string;
}

interface MeasurementFacts {
  label: string;
  format: (amount: number) => string;
  /** Names the unit, and holds a space, so that it cannot repeat the name of a sweep's parameter. */
  csvHeading: string;
  /** Makes one figure of several, for the tasks of an array or the components of a job. */
  combine: (amounts: number[]) => number | null;
  /** It means something only for a job with GPUs. */
  isOfGpus?: true;
  efficiency?: Efficiency;
}

const most = (amounts: number[]): number => amounts.reduce((a, b) => Math.max(a, b));

export const MEASUREMENTS: Record<Measurement, MeasurementFacts> = {
  cpuSeconds: {
    label: 'CPU time',
    format: formatDuration,
    csvHeading: 'CPU seconds',
    combine: (amounts) => amounts.reduce((a, b) => a + b),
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
    combine: most,
    efficiency: {
      of: memoryEfficiencyOf,
      ofWhat: 'of what it asked for',
      csvHeading: 'memory efficiency',
      historyColumn: 'memory_efficiency',
    },
  },
  gpuUse: {
    label: 'GPU use',
    format: formatShare,
    csvHeading: 'GPU use',
    combine: meanOf,
    isOfGpus: true,
    efficiency: { of: (job) => job.gpuUse, historyColumn: 'gpu_efficiency' },
  },
  peakGpuMemoryMb: {
    label: 'Peak GPU memory',
    format: formatMegabytes,
    csvHeading: 'peak GPU memory MB',
    combine: most,
    isOfGpus: true,
  },
  gpusUsed: { label: 'GPUs used', format: String, csvHeading: 'GPUs used', combine: most, isOfGpus: true },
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
  return eachMeasurement((name) => {
    const amounts = parts.map((part) => part[name]).filter((amount) => amount !== null);
    return amounts.length > 0 ? MEASUREMENTS[name].combine(amounts) : null;
  });
}

/** The scheduler and our sampler each look only now and then, and so can only miss something. */
export function higherOf(
  told: Partial<Measurements> | null,
  sampled: Partial<Measurements> | undefined,
): Measurements {
  return eachMeasurement((name) => {
    const [a = null, b = null] = [told?.[name], sampled?.[name]];
    return a === null || b === null ? (a ?? b) : Math.max(a, b);
  });
}
