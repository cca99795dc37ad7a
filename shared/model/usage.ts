import type { Job } from './job.ts';

/** From this share of its time limit on, a job is in danger. */
export const WARNING_SHARE = 0.9;

/** The peak on one node over the memory asked for on each; null if either is missing. */
export function memoryEfficiencyOf({ peakMemoryMb, memoryMb }: Job): number | null {
  return peakMemoryMb !== null && memoryMb ? peakMemoryMb / memoryMb : null;
}

export function formatShare(share: number): string {
  return share > 0 && share < 0.005 ? '<1%' : `${Math.round(share * 100)}%`;
}

export interface GpuSample {
  /** A scheduler knows no UUID, and gives a GPU's number, or `all` for their sum. */
  uuid: string;
  percent: number | null;
  memoryMb: number | null;
}

/** Scripts read this as JSON. Null is what was not measured. */
export interface UsageSample {
  at: string;
  host: string;
  /** The mean since the sample before. */
  cpuCores: number | null;
  memoryMb: number | null;
  gpus: GpuSample[];
}

export interface JobUsage {
  /** The task that this is about; null outside arrays. */
  task: number | null;
  startedAt: string | null;
  /** Oldest first. */
  samples: UsageSample[];
  /** `Jobdeck`, or the scheduler's program that measured the samples. Null without any. */
  source: string | null;
  /** Whether each sample sums up the whole run so far, so that they make no curve. */
  isSummary: boolean;
  /** Where Jobdeck has sampled one node of several: what the scheduler says of all of them. */
  allNodes: { source: string; samples: UsageSample[] } | null;
  /** The most memory that one of its GPUs has. */
  gpuMemoryMb: number | null;
  /** What is missing, and why. */
  notice: string | null;
}

/** Something that a running job wastes, or is about to run out of. */
export interface UsageAlert {
  kind: 'idle-gpu' | 'idle-session' | 'memory' | 'one-core';
  message: string;
}

export function formatCores(cores: number): string {
  return `${Number(cores.toFixed(cores < 10 ? 2 : 1))}`;
}

export function meanOf(amounts: readonly number[]): number | null {
  return amounts.length > 0 ? amounts.reduce((sum, amount) => sum + amount) / amounts.length : null;
}
