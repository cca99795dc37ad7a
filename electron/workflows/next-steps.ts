// What a run should do next. No I/O.
import { includesIndex, type Ranges, subtract } from '../../shared/format/ranges.ts';
import { type Batch, type Journal, rowsIn } from './journal.ts';
import { awaitsRows, type Plan, unitsOf } from './model.ts';
import { type StepProgress, sumOf } from './progress.ts';
import { rangesOf } from './reuse.ts';

/** What a scheduler without arrays takes as one job. */
const MAX_ROWS_PER_BATCH = 10_000;

/** The ready rows of a unit, apart by which of its steps they need. */
function readyRows(unit: number[], progress: StepProgress[]): { steps: number[]; rows: number[] }[] {
  const found = new Map<string, { steps: number[]; rows: number[] }>();
  if (unit.every((number) => progress[number]!.counts.ready === 0)) return [];
  for (const row of progress[unit[0]!]!.states.keys()) {
    const steps = unit.filter((number) => progress[number]!.states[row] === 'ready');
    if (steps.length === 0) continue;
    const key = steps.join();
    if (!found.has(key)) found.set(key, { steps, rows: [] });
    found.get(key)!.rows.push(row);
  }
  return [...found.values()];
}

/**
 * A scheduler can only make all of a job wait for all of another. Where a row or a group's step is meant,
 * the child waits for the parent's end, and then looks at its records.
 */
function dependencies(
  plan: Plan,
  progress: StepProgress[],
  batchOf: Int32Array[],
  steps: number[],
  rows: number[],
): Pick<Batch, 'after' | 'afterEnded' | 'unsure'> {
  const [after, afterEnded] = [new Set<number>(), new Set<number>()];
  const unsure = new Map<number, Ranges>();
  for (const { step: number, isPerRow } of steps.flatMap((member) => plan.steps[member]!.parents)) {
    const { states } = progress[number]!;
    const open = (isPerRow ? rows : [...states.keys()]).filter((row) => states[row] !== 'succeeded');
    if (open.length === 0) continue;
    const isChecked = isPerRow || plan.steps[number]!.group !== null || steps.length > 1;
    if (isChecked) unsure.set(number, rangesOf(isPerRow ? open : rows));
    if (!steps.includes(number))
      for (const row of open) (isChecked ? afterEnded : after).add(batchOf[number]![row]!);
  }
  return {
    after: [...after],
    afterEnded: [...afterEnded.difference(after)],
    unsure: Array.from(unsure, ([step, unsureRows]) => ({ step, rows: unsureRows })),
  };
}

/** The batch of each task that is queued or running. The steps of a group count once for a row. */
function inFlight(journal: Journal, progress: StepProgress[]): Batch[] {
  return journal.batches.flatMap((batch) =>
    rowsIn(batch)
      .filter((row) =>
        batch.steps.some((number) => {
          const { states, batches } = progress[number]!;
          return batches[row] === batch.number && (states[row] === 'queued' || states[row] === 'running');
        }),
      )
      .map(() => batch),
  );
}

/** Rows that are ready together go in as one job. */
export function nextBatches(plan: Plan, journal: Journal, progress: StepProgress[], now: number): Batch[] {
  if (journal.isPaused || journal.stop || sumOf(progress).ready === 0) return [];
  const flying = inFlight(journal, progress).map(({ steps }) => plan.steps[steps[0]!]!);
  let room = plan.maxJobs - flying.filter(({ isHandedOver }) => !isHandedOver).length;
  let isLoginFree = !flying.some(({ where }) => where === 'login');
  const batchOf = progress.map(({ batches }) => batches.slice());
  const batches: Batch[] = [];
  const { detached = [], driven = [] } = Object.groupBy(unitsOf(plan.steps), ([first]) =>
    plan.steps[first!]!.isHandedOver ? 'detached' : 'driven',
  );
  const depths = plan.steps.map(() => 0);
  for (const [number, { parents }] of plan.steps.entries())
    depths[number] = Math.max(0, ...parents.map(({ step }) => depths[step]! + 1));

  // Later steps come first, so that under the cap some rows finish early instead of all late.
  for (const unit of [...detached, ...driven.toSorted(([a], [b]) => depths[b!]! - depths[a!]!)]) {
    const step = plan.steps[unit[0]!]!;
    if (awaitsRows(journal.sets, step)) continue;
    for (const { steps, rows: ready } of readyRows(unit, progress)) {
      const most = step.where === 'login' ? Number(isLoginFree) : MAX_ROWS_PER_BATCH;
      const rows = step.isHandedOver ? ready : ready.slice(0, Math.max(0, Math.min(room, most)));
      if (rows.length === 0) continue;
      if (!step.isHandedOver) room -= rows.length;
      if (step.where === 'login') isLoginFree = false;
      const number = journal.batches.length + batches.length + 1;
      batches.push({
        number,
        at: now,
        steps,
        rows: rangesOf(rows),
        ...dependencies(plan, progress, batchOf, steps, rows),
      });
      for (const member of steps) for (const row of rows) batchOf[member]![row] = number;
    }
  }
  return batches;
}

/** The steps whose files can now be listed. */
export function dueListings(journal: Journal, progress: StepProgress[]): number[] {
  return journal.sets.flatMap(({ rows, files }) =>
    files && !rows && progress[files.step]!.states[0] === 'ready' ? files.step : [],
  );
}

/** The rows whose scratch folder nothing needs any more. */
export function dueCleaning(
  plan: Plan,
  journal: Journal,
  progress: StepProgress[],
): { step: number; rows: Ranges }[] {
  return plan.steps.flatMap((step, number) => {
    if (!step.hasScratch || step.command === null) return [];
    const users = plan.steps.flatMap(({ parents }, child) =>
      parents
        .filter((edge) => edge.step === number)
        .map(({ isPerRow }) => ({ ...progress[child]!, isPerRow })),
    );
    const { states } = progress[number]!;
    const isSpent = (row: number): boolean =>
      states[row] === 'succeeded' &&
      users.every((user) =>
        user.isPerRow ? user.states[row] === 'succeeded' : user.counts.succeeded === user.states.length,
      ) &&
      // What an earlier run has used up, it has removed.
      !(
        includesIndex(step.reused, row + 1) && users.every((user) => user.isPerRow && user.batches[row] === 0)
      );
    const rows = subtract(rangesOf([...states.keys()].filter(isSpent)), journal.cleaned.get(number) ?? []);
    return rows.length > 0 ? [{ step: number, rows }] : [];
  });
}
