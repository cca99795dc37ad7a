// Splits CSV and TSV text into cells, none of which is converted.
import Papa from 'papaparse';
import { refuseManyRows, sheetProblem } from '../../shared/model/sweep.ts';
import { type Cells, isFilled, type Row, SLACK_ROWS } from './rows.ts';

const DELIMITERS = ['\t', ';', ',', '|'];
const SAMPLED_ROWS = 100;

/** In how many rows the delimiter gives the commonest width, then that width. A header holds it too, but a title need not. */
function fitOf(text: string, delimiter: string): [rows: number, width: number] {
  const { data: sampled } = Papa.parse<string[]>(text, {
    delimiter,
    newline: '\n',
    preview: SAMPLED_ROWS,
    skipEmptyLines: true,
  });
  // Comments are prose, and may outnumber the rows.
  const uncommented = sampled.filter((row) => !/^\s*#/.test(row[0]!));
  const data = uncommented.length > 0 ? uncommented : sampled;
  const byWidth = Map.groupBy(
    data.filter((row) => row.length > 1),
    (row) => row.length,
  );
  const fits = Array.from(byWidth, ([width, rows]): [number, number] => [rows.length, width]);
  const [best = [0, 0]] = fits.toSorted((a, b) => b[0] - a[0] || b[1] - a[1]);
  // Under a lone name, bars belong to ids such as sp|P69905|HBA_HUMAN.
  if (delimiter === '|' && data[0]?.length === 1 && /^\w+$/.test(data[0][0]!)) return [0, 0];
  // In a file of one column, a few cells may hold a semicolon or a bar.
  return delimiter !== ',' && (data[0]?.length ?? 0) < 2 && best[0] * 2 <= data.length ? [0, 0] : best;
}

function delimiterOf(text: string): string {
  const fits = DELIMITERS.map((delimiter) => ({ delimiter, fit: fitOf(text, delimiter) })).filter(
    ({ fit }) => fit[0] > 0,
  );
  return fits.toSorted((a, b) => b.fit[0] - a.fit[0] || b.fit[1] - a.fit[1])[0]?.delimiter ?? ',';
}

/** Passes on each row, empty ones too, until `take` returns false. A broken row has a stray quotation mark. */
export function eachRow(original: string, take: (row: Row, isBroken: boolean) => boolean): void {
  const unixText = original.replace(/\r+\n?/g, '\n');
  // Excel's way to name the delimiter. The line is blanked, so that rows keep their numbers.
  const [hint = '', named] = /^sep=(.)(?=\n)/i.exec(unixText) ?? [];
  const text = unixText.slice(hint.length);
  let number = 0;
  Papa.parse<string[]>(text, {
    delimiter: named ?? delimiterOf(text),
    newline: '\n',
    step: ({ data, errors }, parser) => {
      if (!take({ number: ++number, cells: data }, errors.length > 0)) parser.abort();
    },
  });
}

export function delimitedCells(text: string): Cells {
  const rows: Row[] = [];
  eachRow(text, (row, isBroken) => {
    if (isBroken)
      throw sheetProblem(
        `Row ${row.number} has a quotation mark that is not closed, or text after a closing one.`,
        'Put the whole cell in quotation marks, and double those inside it.',
      );
    if (row.cells.some(isFilled)) refuseManyRows(rows.push(row) - SLACK_ROWS);
    return true;
  });
  return { rows };
}
