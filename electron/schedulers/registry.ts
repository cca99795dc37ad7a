import { problem } from '../../shared/failure.ts';
import { direct } from './direct/index.ts';
import type { Scheduler } from './scheduler.ts';
import { slurm } from './slurm/index.ts';

export const schedulers: readonly Scheduler[] = [slurm, direct];

/** What the built-in cluster uses. */
export const withoutScheduler: Scheduler = direct;

export function schedulerOfKind(kind: string): Scheduler {
  const found = schedulers.find(({ info }) => info.kind === kind);
  if (found) return found;
  const kinds = schedulers.map(({ info }) => info.kind).join(', ');
  throw problem(
    'invalid',
    `Jobdeck has no driver for the scheduler “${kind}”.`,
    `Choose one of: ${kinds}.`,
    'scheduler',
  );
}
