// Reads what sampler.sh wrote. Queued jobs carry the sampler of the version that submitted them, so its fields must stay.
import type { Measurements } from '../../shared/model/measurements.ts';
import type { UsageSample } from '../../shared/model/usage.ts';

/** Stored as it is, so fields may be added but never changed. */
export interface Sampled {
  samples: UsageSample[];
  /** Of the sampled node, over the whole run. */
  totals: Measurements;
  gpuMemoryMb: number | null;
  /** As of the last sample: how long the job had run, and for how long one of its GPUs had been idle. */
  seconds: number;
  gpuIdleSeconds: number;
}

const numberOf = (field = ''): number | null => (/^\d/.test(field) ? Number(field) : null);
const rounded = (amount: number): number => Math.round(amount * 100) / 100;

/** The sum of what bash's `times` printed, in whichever locale. */
function secondsInTimes(lines: string[]): number {
  const amounts = lines
    .filter((line) => /^\d+m\S+s \d+m\S+s$/.test(line))
    .flatMap((line) => [...line.matchAll(/(\d+)m(\d+)\D(\d+)s/g)]);
  return amounts.reduce(
    (sum, [, minutes, whole, part]) => sum + 60 * Number(minutes) + Number(`${whole}.${part}`),
    0,
  );
}

/** Null without a sample of this attempt. */
export function parseSamples(text: string, restarts: number): Sampled | null {
  const all = text.split('\n');
  const lines = all.slice(
    Math.max(
      0,
      all.findLastIndex((line) => line.startsWith('sampling,')),
    ),
  );
  // The final dot tells a whole line from one still being written.
  const rows = lines.filter((line) => line.endsWith(' .')).map((line) => line.slice(0, -2).split(','));
  const { sampling: [header] = [], gpu = [], sample = [] } = Object.groupBy(rows, ([kind]) => kind!);
  const [, attempt, host = '', start] = header ?? [];
  const measured = sample.filter((fields) => fields.slice(1, 5).every((field) => numberOf(field) !== null));
  const last = measured.at(-1)?.map((field) => numberOf(field));
  if (!last || !numberOf(start) || Number(attempt) < restarts) return null;

  const uuids = new Map(gpu.map(([, key, uuid]) => [key, uuid]));
  const samples = measured.map((fields, at): UsageSample => {
    const [, seconds = 0, cpu = 0, memory = 0, peak = 0] = fields.map(Number);
    const [, secondsBefore = 0, cpuBefore = 0, , peakBefore = 0] = measured[at - 1]?.map(Number) ?? [];
    return {
      at: new Date(Math.round((Number(start) + seconds) * 1000)).toISOString(),
      host,
      cpuCores: seconds > secondsBefore ? rounded((cpu - cpuBefore) / (seconds - secondsBefore)) : null,
      // A new peak was reached in a sample that has since been dropped.
      memoryMb: peak > peakBefore ? peak : memory,
      gpus: fields.slice(9).map((field) => {
        const [key = '', percent, memoryMb] = field.split(':');
        return { uuid: uuids.get(key) ?? key, percent: numberOf(percent), memoryMb: numberOf(memoryMb) };
      }),
    };
  });
  const [, seconds, cpu, , peak, gpuPercent = null, gpuPeak = null, gpusUsed = null, idle] = last;
  const capacities = gpu.flatMap(([, , , total]) => numberOf(total) ?? []);
  return {
    samples,
    totals: {
      cpuSeconds: rounded(Math.max(cpu!, secondsInTimes(lines))),
      peakMemoryMb: peak || null,
      gpuUse: gpuPercent === null ? null : Math.round(gpuPercent * 10) / 1000,
      peakGpuMemoryMb: gpuPeak,
      gpusUsed,
    },
    gpuMemoryMb: capacities.length > 0 ? Math.max(...capacities) : null,
    seconds: seconds!,
    gpuIdleSeconds: idle ?? 0,
  };
}
