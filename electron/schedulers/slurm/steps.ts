// Accounting measures steps, not jobs: the script itself, and each srun in it.
import { parseClock } from '../../../shared/format/duration.ts';
import { type Measurements, NOT_MEASURED } from '../../../shared/model/measurements.ts';
import { parseMegabytes } from '../../../shared/format/size.ts';
import { instantOf } from '../rows.ts';

export type Step = Record<'End' | 'TotalCPU' | 'MaxRSS' | 'NNodes' | 'TRESUsageInTot', string>;

/** With --noconvert, some versions print bytes and others kilobytes with a K. */
export function megabytesOf(field = ''): number {
  return /^\d+$/.test(field) ? Number(field) / 1024 ** 2 : (parseMegabytes(field) ?? 0);
}

/** One entry of a list such as `cpu=00:00:02,mem=2824K`. */
export function tresIn(list: string, name: string): string | undefined {
  return new RegExp(`(?:^|,)${name}=([^,]+)`).exec(list)?.[1];
}

/** MaxRSS is the largest single task, and a node may hold many. */
function memoryPerNode({ MaxRSS, NNodes, TRESUsageInTot }: Step): number {
  const allTasks = megabytesOf(tresIn(TRESUsageInTot, 'mem'));
  return Math.max(megabytesOf(MaxRSS), allTasks / (Number(NNodes) || 1));
}

export function usageOf(steps: Step[]): Partial<Measurements> {
  // A step's figures are filed when it ends, which may be after the job has.
  if (steps.some(({ End }) => instantOf(End) === null)) return NOT_MEASURED;
  const cpuSeconds = steps.reduce((sum, { TotalCPU }) => sum + (parseClock(TotalCPU) ?? 0), 0);
  const peak = steps.reduce((most, step) => Math.max(most, memoryPerNode(step)), 0);
  // Even `true` takes a millisecond, so zero means that nothing was measured.
  return { cpuSeconds: Math.round(cpuSeconds * 1000) / 1000 || null, peakMemoryMb: Math.ceil(peak) || null };
}
