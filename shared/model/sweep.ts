// Tables of parameters: how headers become variables, and how a grid becomes rows.
import { type JobdeckError, problem } from './failure.ts';
import { MAX_SWEEP_ROWS, type Sweep } from './request.ts';
import { parseRanges, type Ranges } from '../format/ranges.ts';
import { quote } from '../format/shell.ts';
import { formatBytes } from '../format/size.ts';
import { isActiveVariable } from './variables.ts';

export const MAX_SHEET_BYTES = 50 * 1024 * 1024;
/** As many as a spreadsheet has. */
const MAX_COLUMNS = 16_384;
const MAX_CELLS = 20_000_000;
const MAX_CHARACTERS = 200_000_000;
/** Linux starts no program with a longer variable, counting its name, the `=` and a closing zero. */
const MAX_VARIABLE_BYTES = 128 * 1024;
/** Half of what Linux allows a program's variables and arguments together. */
const MAX_ROW_BYTES = 1024 * 1024;

export interface Sheet extends Pick<Sweep, 'columns' | 'rows'> {
  /** Where the tasks may not be those that the user meant. */
  warnings: string[];
  /** What is merely good to know, such as a renamed column. */
  notes: string[];
}

export interface WorksheetList {
  /** Those that have cells. */
  worksheets: { name: string; isHidden: boolean }[];
  /** The one that is read unless another is chosen. */
  usual?: string;
}

export const isWorkbook = (fileName: string): boolean => /\.(xls[xmb]?|ods|numbers)$/i.test(fileName);

const sumOf = (numbers: number[]): number => numbers.reduce((sum, number) => sum + number, 0);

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

/** A workbook or a grid can repeat one long value in every row, so a small file may describe a huge table. */
export function refuseLargeTable(rows: number, columns: number, characters: number): void {
  refuseManyRows(rows);
  const refuseAbove = (count: number, limit: number, unit: string): void => {
    if (count > limit)
      throw sheetProblem(
        `The table has more than the limit of ${limit.toLocaleString('en')} ${unit}.`,
        'Keep just the columns that the script needs, and put large values in files and list their paths.',
      );
  };
  refuseAbove(columns, MAX_COLUMNS, 'columns');
  refuseAbove(rows * columns, MAX_CELLS, 'cells');
  refuseAbove(characters, MAX_CHARACTERS, 'characters');
}

/** Such a row's task would fail with “Argument list too long”. */
export function refuseLongRows(
  { columns, rows }: Pick<Sweep, 'columns' | 'rows'>,
  numberOf: (position: number) => number = (position) => position + 1,
): void {
  const nextStep = 'Put large values in files, and list their paths.';
  const names = charactersIn([columns]) + 2 * columns.length;
  rows.forEach((row, position) => {
    // A character takes three bytes at the most, so few rows need measuring.
    if (names + 3 * charactersIn([row]) <= MAX_VARIABLE_BYTES) return;
    const sizes = row.map(
      (cell, column) => new TextEncoder().encode(`${columns[column]}=${cell}`).length + 1,
    );
    const long = columns.find((_, column) => sizes[column]! > MAX_VARIABLE_BYTES);
    if (long)
      throw sheetProblem(
        `Row ${numberOf(position)}: ${long} is longer than the limit of ${formatBytes(MAX_VARIABLE_BYTES)} for a variable.`,
        nextStep,
      );
    if (sumOf(sizes) > MAX_ROW_BYTES)
      throw sheetProblem(
        `Row ${numberOf(position)} is longer than the limit of ${formatBytes(MAX_ROW_BYTES)} for a task’s variables.`,
        nextStep,
      );
  });
}

export function charactersIn(rows: string[][]): number {
  return rows.reduce((total, row) => row.reduce((sum, cell) => sum + cell.length, total), 0);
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

/** Values that are counted and measured before any is made. */
interface Series {
  count: number;
  /** Of the longest value. */
  width: number;
  valueAt: (position: number) => string;
}

/** Null for what is not meant as a range. */
function rangeIn(text: string): Series | null {
  if (!/^[-+]?\d[\d.e+-]*\s*\.\.[\d.e+\s-]*\d$/i.test(text)) return null;
  const [, first = '', last] = /^([-+]?\d+)\s*\.\.\s*([-+]?\d+)$/.exec(text) ?? [];
  const [from, to] = [Number(first), Number(last)];
  if (!Number.isSafeInteger(from) || !Number.isSafeInteger(to))
    throw sheetProblem(
      `“${text}” is not a range from one whole number to another, of up to 15 digits.`,
      'List the values with commas, or put it in quotation marks if it is one value.',
    );
  const padding = /^[-+]?(0\d*)$/.exec(first)?.[1]!.length ?? 0;
  return {
    count: Math.abs(to - from) + 1,
    width: Math.max(first.length, String(to).length),
    valueAt: (position) => {
      const value = from + position * Math.sign(to - from);
      return `${value < 0 ? '-' : ''}${String(Math.abs(value)).padStart(padding, '0')}`;
    },
  };
}

/** Values are separated by commas, and quoted if they hold one. `1..10` stands for those whole numbers. */
function seriesIn(text: string): Series[] {
  const one = (value: string): Series => ({ count: 1, width: value.length, valueAt: () => value });
  const listed = Array.from(text.matchAll(/\s*(?:"((?:[^"]|"")*)"\s*|([^,]*))(?:,|$)/g));
  return listed.flatMap(([, quoted, bare = '']) => {
    if (quoted !== undefined) return one(quoted.replaceAll('""', '"'));
    return bare.trim() ? (rangeIn(bare.trim()) ?? one(bare.trim())) : [];
  });
}

/** From lines such as `rate = 0.1, 0.01`: every combination, or with `isPaired` the first values together, then the second. */
export function gridSheet(lines: string[], isPaired: boolean): Sheet {
  const parameters = lines.map((line) => {
    const [, name = '', text = ''] = /^([^=]*)=(.*)$/s.exec(line) ?? [];
    const series = seriesIn(text);
    if (series.length > 0)
      return { name: name.trim(), series, count: sumOf(series.map(({ count }) => count)) };
    throw sheetProblem(
      `“${line.trim()}” is not a parameter with values.`,
      'Write it like rate = 0.1, 0.01 or seed = 1..8.',
    );
  });
  const columns = variablesFor(
    parameters.map(({ name }) => name),
    'Parameters',
  );
  const counts = parameters.map(({ count }) => count);
  const length = counts.reduce((rows, count) => (isPaired ? Math.max(rows, count) : rows * count), 1);
  const meanWidths = parameters.map(
    ({ series, count }) => sumOf(series.map((one) => one.count * one.width)) / count,
  );
  refuseLargeTable(length, columns.length, length * sumOf(meanWidths));
  const short = isPaired && parameters.find(({ count }) => count !== length && count !== 1);
  if (short)
    throw sheetProblem(
      `${short.name} has ${short.count} values, where another has ${length}.`,
      'Give each parameter the same number of values, or just one.',
    );
  // The last parameter changes fastest, as in nested loops.
  const periods = counts.map((_, column) =>
    isPaired ? 1 : counts.slice(column + 1).reduce((product, count) => product * count, 1),
  );
  const valueLists = parameters.map(({ series }) =>
    series.flatMap(({ count, valueAt }) => Array.from({ length: count }, (_, position) => valueAt(position))),
  );
  const rows = Array.from({ length }, (_, row) =>
    valueLists.map((values, column) => values[Math.floor(row / periods[column]!) % values.length]!),
  );
  refuseLongRows({ columns, rows });
  return { columns, rows, warnings: [], notes: [] };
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

export function rowsToRun({ rows, only }: Pick<Sweep, 'rows' | 'only'>): Ranges {
  const chosen = parseRanges(only?.replaceAll(' ', '') ?? `1-${rows.length}`);
  if (chosen && chosen[0]![0] >= 1 && chosen.at(-1)![1] <= rows.length) return chosen;
  throw problem(
    'invalid',
    `“${only}” is not a choice among rows 1 to ${rows.length}.`,
    'Write it like 1-3 or 2,7,10-20.',
    'only',
  );
}
