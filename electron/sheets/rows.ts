// A file's cells, before it is known which of them are the table.
import { formatRanges, unionOf } from '../../shared/format/ranges.ts';

export interface Row {
  /** As a spreadsheet shows it. */
  number: number;
  cells: string[];
  isHidden?: boolean;
}

export interface Cells {
  /** Only those that hold something. */
  rows: Row[];
  /** A worksheet's empty columns are left out, so it gives the letters of the others. */
  letters?: string[];
}

/** Leaves room for titles and headers, above the limit of rows. */
export const SLACK_ROWS = 100;
const LISTED_SPANS = 8;

export const isFilled = (cell: string): boolean => /[^\s\u200B\uFEFF]/.test(cell);
export const widthOf = ({ cells }: Row): number => cells.findLastIndex(isFilled) + 1;
export const filledIn = ({ cells }: Row): number => cells.filter(isFilled).length;
export const isNumber = (cell: string): boolean => /^\s*[-+]?[\d.,]+(e[-+]?\d+)?\s*$/i.test(cell);

/** Such as `row 4` or `rows 4-6, 9`. */
export function numbered(noun: string, numbers: number[]): string {
  const spans = unionOf(numbers.map((number) => [number, number]));
  const listed = formatRanges(spans.slice(0, LISTED_SPANS)).replaceAll(',', ', ');
  const more = spans.length > LISTED_SPANS ? `, … (${numbers.length.toLocaleString('en')} in all)` : '';
  return `${noun}${numbers.length > 1 ? 's' : ''} ${listed}${more}`;
}

/** Where the rows are, and how the first begins. */
export function cited(rows: Row[]): string {
  const text = rows[0]!.cells.filter(isFilled).join(', ').replace(/\s+/g, ' ');
  const numbers = rows.map(({ number }) => number);
  return `${numbered('row', numbers)} (“${text.length > 40 ? `${text.slice(0, 40)}…` : text}”)`;
}
