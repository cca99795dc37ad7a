// Tables of parameters: how headers become variables, and how a grid becomes rows.
import { type JobdeckError, problem } from './failure.ts';
import { MAX_SWEEP_ROWS, type Sweep } from './request.ts';
import { quote } from './shell.ts';
import { formatBytes } from './size.ts';
import { isActiveVariable } from './variables.ts';

export const MAX_SHEET_BYTES = 50 * 1024 * 1024;

export interface Sheet extends Pick<Sweep, 'columns' | 'rows'> {
  /** What was left out or renamed. */
  notes: string[];
}

export function sheetProblem(message: string, nextStep: string): JobdeckError {
  return problem('invalid', message, nextStep, 'sweep');
}

export function refuseLargeSheet(bytes: number): void {
  if (bytes > MAX_SHEET_BYTES)
    throw sheetProblem(
      `The sheet is larger than the limit of ${formatBytes(MAX_SHEET_BYTES)}.`,
      'Split it, or keep large values in files and list their paths.',
    );
}

export function refuseManyRows(count: number): void {
  if (count > MAX_SWEEP_ROWS)
    throw sheetProblem(
      `There are more than the limit of ${MAX_SWEEP_ROWS.toLocaleString('en')} rows.`,
      'Split them into several jobs, or let each task do more.',
    );
}

/** `Sample ID` gives `Sample_ID`, and `Größe (mm)` gives `Grosse_mm`: what a shell takes for a name. */
function variableFor(header: string): string {
  if (/^[A-Za-z_]\w*$/.test(header)) return header;
  const words = header.normalize('NFKD').replace(/\p{M}/gu, '').replaceAll('ß', 'ss').match(/\w+/g) ?? [];
  return words.join('_').replace(/^\d/, '_$&');
}

/** `place` says where the headers stand, such as `Row 3`. */
export function variablesFor(headers: string[], place: string): string[] {
  const taken = new Map<string, string>();
  for (const header of headers) {
    const name = variableFor(header);
    if (name === '')
      throw sheetProblem(
        `${place}: “${header}” has no Latin letters or digits to name a variable with.`,
        'Rename it.',
      );
    if (isActiveVariable(name))
      throw sheetProblem(
        `${place}: “${header}” would set the variable ${name}, which the shell, the loader or the scheduler acts on.`,
        `Rename it, for instance to my_${name.toLowerCase()}.`,
      );
    if (taken.has(name)) {
      const clash =
        taken.get(name) === header
          ? `“${header}” is repeated`
          : `“${taken.get(name)}” and “${header}” would both become ${name}`;
      throw sheetProblem(`${place}: ${clash}.`, 'Give each a name of its own.');
    }
    taken.set(name, header);
  }
  return [...taken.keys()];
}

/** Values are separated by commas, and quoted if they hold one. `1..10` stands for those whole numbers. */
function valuesIn(text: string): string[] {
  const listed = Array.from(text.matchAll(/\s*(?:"((?:[^"]|"")*)"\s*|([^,]*))(?:,|$)/g));
  return listed.flatMap(([, quoted, bare = '']) => {
    if (quoted !== undefined) return quoted.replaceAll('""', '"');
    const [, first = '', last] = /^(\d+)\.\.(\d+)$/.exec(bare.trim()) ?? [];
    if (last === undefined) return bare.trim() || [];
    const length = Math.abs(Number(last) - Number(first)) + 1;
    const step = Math.sign(Number(last) - Number(first));
    refuseManyRows(length);
    const width = first.startsWith('0') ? first.length : 0;
    return Array.from({ length }, (_, count) => String(Number(first) + count * step).padStart(width, '0'));
  });
}

/** From lines such as `rate = 0.1, 0.01`: every combination, or with `isPaired` the first values together, then the second. */
export function gridSheet(lines: string[], isPaired: boolean): Sheet {
  const parameters = lines.map((line) => {
    const [, name = '', text = ''] = /^([^=]*)=(.*)$/s.exec(line) ?? [];
    const values = valuesIn(text);
    if (values.length > 0) return { name: name.trim(), values };
    throw sheetProblem(
      `“${line.trim()}” is not a parameter with values.`,
      'Write it like rate = 0.1, 0.01 or seed = 1..8.',
    );
  });
  const columns = variablesFor(
    parameters.map(({ name }) => name),
    'Parameters',
  );
  const counts = parameters.map(({ values }) => values.length);
  const length = isPaired ? Math.max(...counts) : counts.reduce((product, count) => product * count, 1);
  refuseManyRows(length);
  const short = isPaired && parameters.find(({ values }) => values.length !== length && values.length !== 1);
  if (short)
    throw sheetProblem(
      `${short.name} has ${short.values.length} values, where another has ${length}.`,
      'Give each parameter the same number of values, or just one.',
    );
  // The last parameter changes fastest, as in nested loops.
  const periods = counts.map((_, column) =>
    isPaired ? 1 : counts.slice(column + 1).reduce((product, count) => product * count, 1),
  );
  const rows = Array.from({ length }, (_, row) =>
    parameters.map(({ values }, column) => values[Math.floor(row / periods[column]!) % values.length]!),
  );
  return { columns, rows, notes: [] };
}

/** What a row's task runs, as it could be typed in a terminal. Rows count from 1. */
export function rowCommand(
  { columns, rows }: Pick<Sweep, 'columns' | 'rows'>,
  row: number,
  command: string[],
): string {
  const cells = rows[row - 1] ?? [];
  return [
    ...columns.map((name, column) => `${name}=${quote(cells[column] ?? '')}`),
    ...command.map(quote),
  ].join(' ');
}
