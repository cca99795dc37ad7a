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
