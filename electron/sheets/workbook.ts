// Gives the cells of an xlsx workbook's first filled sheet, other than a cover, as text.
import { unzipSync } from 'fflate';
import readWorkbook, { type CellValue, type Sheet } from 'read-excel-file/universal';
import { messageOf } from '../../shared/failure.ts';
import { formatBytes } from '../../shared/size.ts';
import { sheetProblem } from '../../shared/sweep.ts';

/** A time without a date is stored as a fraction of a day at the turn of 1900. */
const FIRST_REAL_DAY = Date.UTC(1900, 0, 1);

export const MAX_UNPACKED_BYTES = 200 * 1024 * 1024;

const COVER = /^\s*(read[ _-]?me|notes?|info(rmation)?|instructions?|about|cover|contents|legend)\s*$/i;

/** Whole numbers keep every digit. Others get the 15 that a spreadsheet shows, which hides binary rounding. */
function numberText(stored: string): string {
  return /^-?\d+$/.test(stored) ? stored : String(Number(Number(stored).toPrecision(15)));
}

function dateText(date: Date): string {
  const instant = Math.round(date.getTime() / 1000) * 1000;
  const [day = '', time = ''] = new Date(instant).toISOString().slice(0, 19).split('T');
  if (instant < FIRST_REAL_DAY) return time;
  return time === '00:00:00' ? day : `${day}T${time}`;
}

function cellText(cell: CellValue<string> | null): string {
  if (cell instanceof Date) return dateText(cell);
  return typeof cell === 'boolean' ? String(cell).toUpperCase() : typeof cell === 'string' ? cell : '';
}

/** From the archive's own table; nothing is unpacked. */
function unpackedSize(bytes: Uint8Array): number {
  let total = 0;
  unzipSync(bytes, {
    filter: ({ originalSize }) => {
      total += originalSize;
      return false;
    },
  });
  return total;
}

/** Null for a workbook that is too large. */
async function readSheets(bytes: Uint8Array): Promise<Sheet<string>[] | null> {
  if (unpackedSize(bytes) > MAX_UNPACKED_BYTES) return null;
  return readWorkbook(bytes, { trim: false, parseNumber: numberText });
}

export async function workbookCells(
  bytes: Uint8Array,
  fileName: string,
): Promise<{ cells: string[][]; notes: string[] }> {
  const sheets = await readSheets(bytes).catch((error: unknown) => {
    throw sheetProblem(
      `${fileName} could not be read as an xlsx workbook (${messageOf(error)}).`,
      'Save it as xlsx without a password, or as CSV UTF-8.',
    );
  });
  if (!sheets)
    throw sheetProblem(
      `${fileName} unpacks to more than the limit of ${formatBytes(MAX_UNPACKED_BYTES)}.`,
      'Save just the sheet that you need, or split it.',
    );
  const filled = sheets.filter(({ data }) => data.length > 0);
  const first = filled.find(({ sheet }) => !COVER.test(sheet)) ?? filled[0];
  const others = filled.filter((other) => other !== first);
  return {
    cells: first?.data.map((row) => row.map(cellText)) ?? [],
    notes:
      others.length > 0
        ? [
            `Only the sheet “${first?.sheet}” was read, not ${others.map(({ sheet }) => `“${sheet}”`).join(', ')}. To read another, save it as a file of its own.`,
          ]
        : [],
  };
}
