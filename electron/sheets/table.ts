// Finds the header and the rows among a file's cells. What could be read two ways is refused, with its row.
import { refuseManyRows, type Sheet, sheetProblem, variablesFor } from '../../shared/sweep.ts';
import { plural } from '../../shared/words.ts';

interface Row {
  /** As a spreadsheet shows it. */
  number: number;
  cells: string[];
}

const isFilled = (cell: string): boolean => /[^\s\u200B\uFEFF]/.test(cell);
const widthOf = ({ cells }: Row): number => cells.findLastIndex(isFilled) + 1;
const filledIn = ({ cells }: Row): number => cells.filter(isFilled).length;

/** A sequencer's sample sheet keeps its table under `[Data]`, between other sections. */
function dataSection(rows: Row[]): Row[] {
  const start = rows.findIndex(
    (row) => filledIn(row) === 1 && /^\[(BCLConvert_)?Data\]$/.test(row.cells[0]!),
  );
  const end = rows.findIndex(
    (row, position) => position > start && filledIn(row) === 1 && /^\[.+\]$/.test(row.cells[0]!),
  );
  return start < 0 ? rows : rows.slice(start + 1, end < 0 ? undefined : end);
}

/** How many rows above the header are titles: those that are narrower than the table, and stand alone, apart or as comments. */
function countTitles(rows: Row[]): number {
  const widest = Math.max(...rows.slice(0, 20).map(filledIn));
  const firstWide = rows.findIndex((row) => filledIn(row) === widest);
  const gap = rows.findLastIndex(
    (row, position) => position > 0 && position <= firstWide && row.number > rows[position - 1]!.number + 1,
  );
  // After a narrow header, one of the first rows may be blank too; only what looks like names can follow a title.
  const start = gap > 0 && !rows[gap]!.cells.some(isNumber) ? gap : 0;
  const isTitle = (row: Row): boolean =>
    (filledIn(row) === 1 && isFilled(row.cells[0]!) && widest > 1) ||
    (/^#(\s|#)/.test(row.cells[0]!) && (filledIn(row) < widest || widest === 1));
  return rows.findIndex((row, position) => position >= start && !isTitle(row));
}

function isNumber(cell: string): boolean {
  return /^\s*[-+]?[\d.,]+(e[-+]?\d+)?\s*$/i.test(cell);
}

function refuseOddRow(row: Row, header: Row): void {
  const width = widthOf(header);
  if (row.cells.length < width || widthOf(row) > width)
    throw sheetProblem(
      `Row ${row.number} has ${plural(row.cells.length < width ? row.cells.length : widthOf(row), 'cell')}, but the header in row ${header.number} has ${width}.`,
      'Give every row one cell for each column, and put a cell that holds the separator in quotation marks.',
    );
  if (header.cells.every((cell, column) => cell.trim() === (row.cells[column] ?? '').trim()))
    throw sheetProblem(`Row ${row.number} repeats the header.`, 'Remove it; it would run as a task.');
}

/** Rows that may not be tasks, but could be: a sample can be called Total. */
function doubtsAbout(header: Row, body: Row[]): string[] {
  const [first, last] = [body[0]!, body.at(-1)!];
  const below = body.slice(1, 20);
  const aboveNumbers = first.cells.filter((_, column) =>
    below.every(({ cells }) => isNumber(cells[column] ?? '')),
  );
  const isAllText = !first.cells.some(isNumber);
  const isTitled = isAllText && first.number > header.number + 1;
  const hasUnits = isAllText && !isTitled && below.length > 1 && aboveNumbers.some(isFilled);
  const hasTotals = /^\s*((grand |sub)?totals?|sum|mean|average)\s*:?\s*$/i.test(last.cells.find(isFilled)!);
  return [
    isTitled &&
      `Row ${header.number} is taken as the header, and row ${first.number} as the first task. If row ${header.number} is a title, remove it.`,
    hasUnits &&
      `Row ${first.number} has text where the rows below have numbers. If it holds units, remove it; it runs as a task.`,
    hasTotals && `Row ${last.number} looks like a row of totals. If so, remove it; it runs as a task.`,
  ].filter((doubt) => doubt !== false);
}

export function tableIn(cells: string[][]): Sheet {
  const filled = cells
    .map((row, position) => ({ number: position + 1, cells: row }))
    .filter((row) => row.cells.some(isFilled));
  const section = dataSection(filled);
  const [header, ...body] = section.slice(Math.max(0, countTitles(section)));
  if (!header)
    throw sheetProblem('The sheet is empty.', 'Give it a row of column names, and a row for each task.');
  if (body.length === 0)
    throw sheetProblem(
      `There are no rows under the header in row ${header.number}.`,
      'Add a row for each task.',
    );
  refuseManyRows(body.length);
  const place = `Row ${header.number}`;
  const headers = header.cells
    .slice(0, widthOf(header))
    .map((cell) => cell.replace(/[\u200B\uFEFF]/g, '').trim());
  const number = headers.find(isNumber);
  if (number)
    throw sheetProblem(
      `${place} should name the columns, but holds the number ${number}.`,
      'Put a row of column names above the first task.',
    );
  body.forEach((row) => refuseOddRow(row, header));

  const kept = headers.flatMap((name, column) => {
    const user = name === '' && body.find((row) => isFilled(row.cells[column]!));
    if (user)
      throw sheetProblem(
        `${place}: column ${column + 1} has no name, but row ${user.number} has a value in it.`,
        'Name the column, or remove it.',
      );
    return name === '' ? [] : [column];
  });
  const columns = variablesFor(
    kept.map((column) => headers[column]!),
    place,
  );
  const padded = body.find((row) => kept.some((column) => row.cells[column] !== row.cells[column]!.trim()));
  return {
    columns,
    rows: body.map((row) => kept.map((column) => row.cells[column]!)),
    notes: [
      ...(header === filled[0] ? [] : [`${place} is taken as the header; what stands above it is left out.`]),
      ...doubtsAbout(header, body),
      ...columns.flatMap((name, position) =>
        name === headers[kept[position]!] ? [] : `“${headers[kept[position]!]}” becomes ${name}.`,
      ),
      ...(padded ? [`Cells keep the spaces around them, as in row ${padded.number}.`] : []),
    ],
  };
}
