import { notAListing } from '../command-errors.ts';

/** Ends every field. Unlike `|` it does not occur in names. */
export const SEPARATOR = '\x1f';

/** An id, then a job's or a step's raw id. */
export const ROW_START = new RegExp(`^\\d[^${SEPARATOR}]*${SEPARATOR}\\d+(\\.[\\w+]+)?${SEPARATOR}`);

/** Names and command lines may hold newlines, so a record runs until it has all its fields. */
function splitRecords(stdout: string, width: number): string[][] {
  const records: string[][] = [];
  let open: string[] | null = null;
  for (const line of stdout.split('\n')) {
    const fields = line.split(SEPARATOR);
    const startsRow = ROW_START.test(line);
    if (open && !startsRow) open.push(`${open.pop()}\n${fields[0]}`, ...fields.slice(1));
    else if (line.trim() === '' || /^CLUSTER: [\w.-]+$/.test(line)) continue;
    else {
      records.push(fields);
      open = startsRow ? fields : null;
    }
    if (open && open.length > width) open = null;
  }
  return records;
}

export function recordOf<Field extends string>(
  columns: readonly Field[],
  fields: string[],
): Record<Field, string> {
  const record = {} as Record<Field, string>;
  columns.forEach((column, position) => (record[column] = fields[position] ?? ''));
  return record;
}

/** `toRow` gives null for a record that it cannot read. */
export function readTable<Field extends string, Row>(
  program: string,
  stdout: string,
  columns: readonly Field[],
  toRow: (record: Record<Field, string>) => Row | null,
): { rows: Row[]; unreadable: string[] } {
  const rows: Row[] = [];
  const unreadable: string[] = [];
  for (const fields of splitRecords(stdout, columns.length)) {
    const row = fields.length === columns.length + 1 ? toRow(recordOf(columns, fields)) : null;
    if (row) rows.push(row);
    else unreadable.push(fields.join('|'));
  }
  if (rows.length === 0 && unreadable[0]) throw notAListing(program, unreadable[0]);
  return { rows, unreadable };
}
