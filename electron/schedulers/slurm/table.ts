import type { SchedulerRow } from '../../../shared/evidence.ts';
import { notAListing } from '../replies.ts';
import type { Listing } from '../scheduler.ts';

/** Ends every field. Unlike `|` it does not occur in names. */
export const SEPARATOR = '\x1f';

const ROW_START = new RegExp(`^\\d[^${SEPARATOR}]*${SEPARATOR}\\d+${SEPARATOR}`);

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

/** `toRow` gives null for a record it cannot read, and an empty list for one that adds nothing. */
export function readTable<Field extends string>(
  program: string,
  stdout: string,
  columns: readonly Field[],
  toRows: (record: Record<Field, string>) => SchedulerRow[] | null,
): Listing {
  const listing: Listing = { rows: [], unreadable: [] };
  for (const fields of splitRecords(stdout, columns.length)) {
    const rows = fields.length === columns.length + 1 ? toRows(recordOf(columns, fields)) : null;
    if (rows) listing.rows.push(...rows);
    else listing.unreadable.push(fields.join('|'));
  }
  if (listing.rows.length === 0 && listing.unreadable[0]) throw notAListing(program, listing.unreadable[0]);
  return listing;
}
