// How a sweep's sheet has changed, and which of its rows a rerun can take. No I/O.
import { isDeepStrictEqual } from 'node:util';
import { formatRanges, includesIndex, type Ranges, unionOf } from '../../shared/format/ranges.ts';
import type { Sweep } from '../../shared/model/request.ts';

const MAX_ROWS_TOLD = 10;
const MAX_CELL_CHARACTERS = 60;

type Table = Pick<Sweep, 'columns' | 'rows'>;

export interface SheetChange {
  /** The rows that are run again have their current cells, and the others those that they ran with. */
  sweep: Sweep;
  differences: string[];
  notes: string[];
  obstacle: string | null;
}

const rangesOf = (rows: number[]): string => formatRanges(unionOf(rows.map((row) => [row + 1, row + 1])));
const shown = (cell: string): string =>
  `“${cell.length > MAX_CELL_CHARACTERS ? `…${cell.slice(-MAX_CELL_CHARACTERS)}` : cell}”`;

function describeRow({ columns, rows }: Table, now: Table, row: number): string {
  const cells = columns.flatMap((name, column) => {
    const [before, after] = [rows[row]![column]!, now.rows[row]![column]!];
    return before === after ? [] : `${name} was ${shown(before)} and is ${shown(after)}`;
  });
  return `Row ${row + 1}: ${cells.join('; ')}.`;
}

/** A task is known by its row's number, so that must still mean the same row. */
function whyRowsDoNotMatch(sweep: Sweep, now: Table, changed: number[]): string | null {
  if (now.rows.length < sweep.rows.length) return 'Rows were removed from the sheet';
  const former = new Set(changed.map((row) => JSON.stringify(sweep.rows[row])));
  const moved = [...changed.map((row) => now.rows[row]), ...now.rows.slice(sweep.rows.length)];
  return moved.some((cells) => former.has(JSON.stringify(cells))) ? 'The sheet’s rows have moved' : null;
}

/** `chosen` are the rows to run again, and `isWhole` says that the job has no others. */
export function compareSheet(sweep: Sweep, now: Table, chosen: Ranges, isWhole: boolean): SheetChange {
  const hasSameColumns = isDeepStrictEqual(sweep.columns, now.columns);
  const changed = [...sweep.rows.keys()].filter(
    (row) => now.rows[row] && !isDeepStrictEqual(sweep.rows[row], now.rows[row]),
  );
  const cause =
    !hasSameColumns && !isWhole ? 'The sheet’s columns have changed' : whyRowsDoNotMatch(sweep, now, changed);
  if (cause)
    return {
      sweep,
      differences: [`${cause}.`],
      notes: [],
      obstacle: `${cause}, so it no longer fits this job’s tasks. Submit it as a new job, and choose the rows to run there.`,
    };
  const { taken = [], left = [] } = Object.groupBy(changed, (row) =>
    includesIndex(chosen, row + 1) ? 'taken' : 'left',
  );
  const added = [...now.rows.keys()].slice(sweep.rows.length);
  const notes = [
    ...(left.length > 0 && hasSameColumns
      ? [`These rows of the sheet have changed, but are not run again: ${rangesOf(left)}.`]
      : []),
    ...(added.length > 0
      ? [`These rows of the sheet are new, and no part of this job: ${rangesOf(added)}.`]
      : []),
  ];
  if (!hasSameColumns)
    return {
      sweep: { ...sweep, columns: now.columns, rows: now.rows.slice(0, sweep.rows.length) },
      differences: [`The columns were ${sweep.columns.join(', ')} and are ${now.columns.join(', ')}.`],
      notes,
      obstacle: null,
    };
  const more = taken.slice(MAX_ROWS_TOLD);
  return {
    sweep: {
      ...sweep,
      rows: sweep.rows.map((cells, row) => (includesIndex(chosen, row + 1) ? now.rows[row]! : cells)),
    },
    differences: [
      ...taken.slice(0, MAX_ROWS_TOLD).map((row) => describeRow(sweep, now, row)),
      ...(more.length > 0 ? [`These rows have changed too: ${rangesOf(more)}.`] : []),
    ],
    notes,
    obstacle: null,
  };
}
