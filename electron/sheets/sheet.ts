import { isUtf8 } from 'node:buffer';
import { refuseLargeSheet, type Sheet, sheetProblem } from '../../shared/sweep.ts';
import { delimitedCells } from './delimited.ts';
import { tableIn } from './table.ts';
import { workbookCells } from './workbook.ts';

/** Reads a CSV, TSV or xlsx file. */
export async function readSheet(bytes: Uint8Array, fileName: string): Promise<Sheet> {
  refuseLargeSheet(bytes.length);
  if (/\.(xls[xmb]?|ods|numbers)$/i.test(fileName)) {
    const { cells, notes } = await workbookCells(bytes, fileName);
    const sheet = tableIn(cells);
    const gap = sheet.rows.findIndex((row) => row.includes(''));
    const gaps =
      gap < 0
        ? []
        : [`Task ${gap + 1} is the first with an empty cell. A formula error such as #N/A reads as empty.`];
    return { ...sheet, notes: [...notes, ...sheet.notes, ...gaps] };
  }
  if (!isUtf8(bytes) || bytes.includes(0))
    throw sheetProblem(`${fileName} is not UTF-8 text.`, 'Save it as “CSV UTF-8”, or as an xlsx workbook.');
  return tableIn(delimitedCells(new TextDecoder().decode(bytes)));
}
