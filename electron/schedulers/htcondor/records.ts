// Asks HTCondor's tools for named attributes, and reads what they print.
import { commandLine, nonEmptyLines, type Output } from '../../../shared/format/shell.ts';
import { notAListing, requireSuccess } from '../command-errors.ts';
import { LABEL } from './commands.ts';

/** Ends every field. Unlike a tab it does not occur in names. */
export const SEPARATOR = '\x1f';

const RECORD_START = new RegExp(`^(job|event|slot|other)${SEPARATOR}`);

/** Our name for each field, and the ClassAd expression that gives it. */
export type Columns = Record<string, string>;

/** An attribute that is not set is left out. */
export type Ad<Table extends Columns> = Partial<Record<keyof Table, string>>;

/** Not -json, which leaves expressions such as MemoryUsage unevaluated. */
export function printing(tag: string, columns: Columns): string {
  const formats = [`"${tag}"`, ...Object.values(columns)].map(
    (expression) => `-format "%v$s" ${commandLine([expression])}`,
  );
  return `${formats.join(' ')} -format '%v\\n' '"."'`;
}

/** Goes before any command that uses `printing`. */
export const SET_SEPARATOR = "s=$'\\037'";

/** Null for a line with another tag, or one that is cut short. */
export function adIn<Table extends Columns>(line: string, tag: string, columns: Table): Ad<Table> | null {
  const [first, ...fields] = line.split(SEPARATOR);
  const names = Object.keys(columns) as (keyof Table)[];
  if (first !== tag || fields.length !== names.length + 1 || fields.at(-1) !== '.') return null;
  const ad: Ad<Table> = {};
  names.forEach((name, position) => {
    const field = fields[position]!;
    if (field !== '' && field !== 'undefined' && field !== 'error') ad[name] = field;
  });
  return ad;
}

/** A value may hold newlines, so a record runs until its last field, or the start of the next. */
function recordsIn(stdout: string): string[] {
  const records: string[] = [];
  let isOpen = false;
  for (const line of nonEmptyLines(stdout)) {
    const starts = RECORD_START.test(line);
    records.push(isOpen && !starts ? `${records.pop()} ${line.trim()}` : line);
    isOpen = (isOpen || starts) && !line.endsWith(`${SEPARATOR}.`);
  }
  return records;
}

/** `read` gives null for a line that it cannot read. */
export function readLines<Row>(
  program: string,
  output: Output,
  read: (line: string) => Row | null,
): { rows: Row[]; unreadable: string[] } {
  const rows: Row[] = [];
  const unreadable: string[] = [];
  for (const line of recordsIn(requireSuccess(LABEL, program, output))) {
    const row = read(line);
    if (row) rows.push(row);
    else unreadable.push(line.replaceAll(SEPARATOR, '|'));
  }
  if (rows.length === 0 && unreadable[0]) throw notAListing(program, unreadable[0]);
  return { rows, unreadable };
}
