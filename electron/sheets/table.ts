// Makes a table of a file's cells. What could be read two ways is refused, with its row.
import {
  charactersIn,
  refuseLargeTable,
  refuseLongRows,
  type Sheet,
  sheetProblem,
  variablesFor,
} from '../../shared/model/sweep.ts';
import { plural } from '../../shared/format/words.ts';
import { doubtsAbout } from './doubts.ts';
import { layoutOf } from './layout.ts';
import { type Cells, filledIn, isFilled, isNumber, type Row, widthOf } from './rows.ts';

function refuseOddRow(row: Row, header: Row, letters: Cells['letters']): void {
  const width = widthOf(header);
  const ifTitle = `If row ${header.number} is a title, remove it.`;
  if (!letters && (row.cells.length < width || widthOf(row) > width))
    throw sheetProblem(
      `Row ${row.number} has ${plural(row.cells.length < width ? row.cells.length : widthOf(row), 'cell')}, but the header in row ${header.number} has ${width}.`,
      `Give every row one cell for each column, and put a cell that holds the separator in quotation marks. ${ifTitle}`,
    );
  const unnamed = row.cells.findIndex(
    (cell, column) => !isFilled(header.cells[column] ?? '') && isFilled(cell),
  );
  if (unnamed >= 0)
    throw sheetProblem(
      `Row ${header.number}: column ${letters?.[unnamed] ?? unnamed + 1} has no name, but row ${row.number} has a value in it.`,
      unnamed === 0
        ? `Name the column, or remove it. pandas and R write such row labels unless you give them index=False or row.names=FALSE. ${ifTitle}`
        : `Name the column, or remove the value. ${ifTitle}`,
    );
  if (header.cells.every((cell, column) => cell.trim() === (row.cells[column] ?? '').trim()))
    throw sheetProblem(`Row ${row.number} repeats the header.`, 'Remove it; it would run as a task.');
}

export function tableIn({ rows: filled, letters }: Cells): Sheet {
  if (filled[0]?.cells[0]!.startsWith('```'))
    throw sheetProblem(
      `Row ${filled[0].number} belongs to a Markdown code block.`,
      'Remove it, and the row that closes the block.',
    );
  const { header, body, setApart, warnings, notes } = layoutOf(filled);
  if (!header)
    throw sheetProblem('The sheet is empty.', 'Give it a row of column names, and a row for each task.');
  if (body.length === 0)
    throw sheetProblem(
      `There are no rows under the header in row ${header.number}.`,
      'Add a row for each task.',
    );
  refuseLargeTable(body.length, filledIn(header), charactersIn([header, ...body].map((row) => row.cells)));
  const place = `Row ${header.number}`;
  const kept = header.cells.flatMap((cell, column) => (isFilled(cell) ? column : []));
  const headers = kept.map((column) => header.cells[column]!.replace(/[\u200B\uFEFF]/g, '').trim());
  const number = headers.find(isNumber);
  if (number)
    throw sheetProblem(
      `${place} should name the columns, but holds the number ${number}.`,
      'Put a row of column names above the first task.',
    );
  body.forEach((row) => refuseOddRow(row, header, letters));

  const columns = variablesFor(headers, place);
  const rows = body.map((row) => kept.map((column) => row.cells[column]!));
  refuseLongRows({ columns, rows }, (position) => body[position]!.number);
  const padded = body[rows.findIndex((row) => row.some((cell) => cell !== cell.trim()))];
  return {
    columns,
    rows,
    warnings: [...warnings, ...doubtsAbout(header, body, setApart)],
    notes: [
      ...notes,
      ...columns.flatMap((name, at) => (name === headers[at] ? [] : `“${headers[at]}” becomes ${name}.`)),
      ...(padded ? [`Cells keep the spaces around them, as in row ${padded.number}.`] : []),
    ],
  };
}
