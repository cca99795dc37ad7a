// Faults of a step that show only beside its group, or in its rows.
import { problem } from '../../shared/failure.ts';
import { pathsFor, type RowSet, rowsOf, type Step } from './model.ts';

/** `steps` are those before it. */
export function refuseMisfit(steps: Step[], step: Step): void {
  if (step.group === null) return;
  const isMember = ({ group }: Step): boolean => group === step.group;
  const first = steps.find(isMember) ?? step;
  const difference =
    first.set !== step.set ||
    step.parents.some((edge) => isMember(steps[edge.step]!) && step.set !== null && !edge.isPerRow)
      ? 'fan out over the same rows'
      : first.where !== step.where
        ? 'run in the same place'
        : (['queue', 'account', 'apptainerImage', 'shifterImage'] as const).some(
              (field) => first.resources[field] !== step.resources[field],
            )
          ? 'have the same queue, account and container'
          : null;
  if (difference)
    throw problem(
      'invalid',
      `${step.name} and ${first.name} share a job, so they must ${difference}.`,
      'Change one, or take it out of the group.',
    );
}

export function refuseOddPaths(sets: RowSet[], step: Step, key: 'inputs' | 'outputs'): void {
  const owners = new Map<string, number>();
  // A folder that all rows write into is a fair output.
  const perRow = step[key].filter((pieces) => pieces.some((piece) => typeof piece === 'number'));
  if (step.set === null || perRow.length === 0 || !sets[step.set]!.rows) return;
  for (const [row, cells] of rowsOf(sets, step).entries()) {
    const paths = pathsFor(perRow, cells);
    if (paths.some((path) => path === '' || path.includes('\n')))
      throw problem(
        'invalid',
        `In row ${row + 1}, one of the ${key} is empty or holds a line break.`,
        'Correct that row.',
      );
    const twin = owners.get(paths.join('\n'));
    if (twin !== undefined)
      throw problem(
        'invalid',
        `Rows ${twin + 1} and ${row + 1} would both write ${paths[0]}.`,
        'Remove one, or put another column in the name.',
      );
    if (key === 'outputs') owners.set(paths.join('\n'), row);
  }
}
