// Faults of a step that show only beside its group, or in its rows.
import { problem } from '../../shared/model/failure.ts';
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
  const perRow = step[key].filter((parts) => parts.some((part) => typeof part === 'number'));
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

/** What is allowed but will hardly do what was meant, by the key to blame. `steps` are those before it. */
export function doubtsAbout(steps: Step[], step: Step): [key: string, message: string][] {
  const doubts = Object.entries(step.env)
    .filter(([, value]) => /^~\/|\$\{?[A-Za-z_]/.test(value))
    .map(([name]): [string, string] => [
      'env',
      `${name} is set as written, with no ~ or $ filled in. To have that done, export it under setup.`,
    ]);
  const hasTime = ({ resources }: Step): boolean => resources.walltimeSeconds !== undefined;
  const first = step.group === null ? undefined : steps.find(({ group }) => group === step.group);
  if (first && hasTime(first) !== hasTime(step))
    doubts.push([
      'group',
      `${(hasTime(step) ? first : step).name} has no time, so its group’s time limit leaves none for it. Give it one.`,
    ]);
  if (
    [...step.header, ...step.options.map(({ text }) => text)].some((line) =>
      /--signal[= ]\w*B\w*:/.test(line),
    )
  )
    doubts.push([
      'options',
      'A signal with B: reaches the job’s shell, not the step’s command. Leave out B: and start the command with srun.',
    ]);
  return doubts;
}
