import Papa from 'papaparse';

/** A spreadsheet would run a cell that starts like a formula, so it gets a `'` in front. Signed numbers are left alone. */
const FORMULA = /^(?![-+]?\d*\.?\d+(e[-+]?\d+)?$)\s*[=+\-@\t\r]/i;

export function csvText(rows: (string | number | null)[][]): string {
  return `${Papa.unparse(rows, { escapeFormulae: FORMULA })}\r\n`;
}
