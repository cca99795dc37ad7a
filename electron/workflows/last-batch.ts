import { countOf } from '../../shared/format/ranges.ts';
import { hasWork } from './detach.ts';
import type { Batch } from './journal.ts';
import { type Plan, type RowSet, rowsOf } from './model.ts';
import { isRetriedByUs } from './progress.ts';

/** The run ends when this batch does, and has succeeded if the batch has. Its job can then send the run's alert. */
export function isLastBatch(plan: Plan, sets: RowSet[], batch: Batch): boolean {
  const step = plan.steps[batch.steps.at(-1)!]!;
  if (step.retries > 0 && isRetriedByUs(step)) return false;
  if (countOf(batch.rows) + countOf(step.reused) !== rowsOf(sets, step).length) return false;
  const hasWorkAt = (number: number): boolean => hasWork({ sets }, plan.steps[number]!);
  const covered = new Set(batch.steps);
  for (const number of covered)
    for (const { step: parent } of plan.steps[number]!.parents) if (hasWorkAt(parent)) covered.add(parent);
  return plan.steps.every((_, number) => covered.has(number) || !hasWorkAt(number));
}
