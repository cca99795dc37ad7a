// The start of a CSV or TSV file, for looking at. Unlike a sheet, it is shown as it stands and nothing is tidied.
import { type FileTable, TABLE_COLUMNS, TABLE_ROWS } from '../../shared/api/file-actions.ts';
import { formatBytes } from '../../shared/format/size.ts';
import { plural } from '../../shared/format/words.ts';
import { problem } from '../../shared/model/failure.ts';
import { eachRow } from './delimited.ts';
import { filledIn, isFilled, numbered, type Row, SLACK_ROWS, widthOf } from './rows.ts';

/** Titles and comments are rows of one cell, or start with `#` and do not fit the table, as `#CHROM` does. */
function headerAmong(rows: Row[]): number {
  const widths = rows.filter(({ cells }) => !cells[0]!.startsWith('#')).map(({ cells }) => cells.length);
  const width = widths.toSorted((a, b) => a - b)[Math.floor(widths.length / 2)];
  const isAbove = (row: Row): boolean =>
    row.cells[0]!.startsWith('#')
      ? row.cells.length !== width || (width !== 1 && filledIn(row) === 1)
      : width !== 1 && widthOf(row) === 1;
  return Math.max(
    0,
    rows.slice(0, SLACK_ROWS).findIndex((row) => !isAbove(row)),
  );
}

/** R's write.table gives the column of row names no title, which would put every title over the wrong column. */
function lacksFirstTitle([header, ...rows]: Row[]): boolean {
  const width = (header?.cells.length ?? 0) + 1;
  return rows.every(({ cells }) => cells.length === width) && rows.some((row) => widthOf(row) === width);
}

export function parsePreview(bytes: Uint8Array, path: string, size: number): FileTable {
  if (bytes.includes(0))
    throw problem(
      'invalid',
      `${path} holds zero bytes, so it is not UTF-8 text.`,
      'Download it, or save it as “CSV UTF-8”.',
    );
  const text = new TextDecoder().decode(bytes);
  const read: Row[] = [];
  const broken: number[] = [];
  eachRow(text, (row, isBroken) => {
    if (row.cells.some(isFilled)) read.push(row);
    if (isBroken) broken.push(row.number);
    return read.length <= TABLE_ROWS + SLACK_ROWS + 1;
  });
  const isCut = bytes.length < size;
  // The bytes may end inside a row, and half a number would look like a whole one.
  if (isCut) read.pop();
  const header = headerAmong(read);
  const shown = read.slice(header, header + TABLE_ROWS + 1);
  const isShifted = lacksFirstTitle(shown);
  if (isShifted) shown[0]!.cells.unshift('');
  const width = Math.max(0, ...shown.map(widthOf));
  const [columns = [], ...rows] = shown.map(({ cells }) =>
    Array.from({ length: Math.min(width, TABLE_COLUMNS) }, (_, at) => cells[at] ?? ''),
  );
  const strays = broken.filter((number) => number <= (shown.at(-1)?.number ?? 0));
  const notes = [
    (isCut || header + shown.length < read.length) &&
      `Only the first ${plural(rows.length, 'row')} of its ${formatBytes(size)} are shown.`,
    isShifted && 'The header is one cell short, so the first column is taken to be row names.',
    width > TABLE_COLUMNS && `Only the first ${TABLE_COLUMNS} of its ${plural(width, 'column')} are shown.`,
    strays.length > 0 &&
      `A stray quotation mark in ${numbered('row', strays)} may have joined cells or rows.`,
    shown.some(({ cells }) => cells.some((cell) => cell.includes('\uFFFD'))) &&
      'Some characters are not UTF-8, and are shown as \uFFFD.',
  ];
  return {
    path,
    above: read.slice(0, header).map(({ cells }) => cells.filter(isFilled).join(' ')),
    columns,
    rows,
    notes: notes.filter((note) => note !== false),
  };
}
