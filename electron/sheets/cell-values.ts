// A workbook stores dates, times and durations as numbers of days. Only a cell's format tells them from other numbers.
import { DAY_MS } from '../../shared/format/duration.ts';

export interface NumberFormat {
  kind: 'number' | 'date' | 'time' | 'duration';
  showsFractions: boolean;
}

const DAYS_TO_1970 = { 1900: 25_569, 1904: 24_107 };
export type Epoch = keyof typeof DAYS_TO_1970;
/** The year 10000, where spreadsheets stop. */
const LAST_DAY = 2_958_466;
/** Under a format that shows only the time, more days than this are a date, and fewer are a duration. */
const MOST_DURATION_DAYS = 1000;

/** Formats that a workbook names by number alone (ECMA-376, 18.8.30), each with a code of its kind. */
const BUILT_IN: [first: number, last: number, code: string][] = [
  [18, 21, 'h:mm'],
  [32, 33, 'h:mm'],
  [45, 45, 'mm:ss'],
  [46, 46, '[h]:mm:ss'],
  [47, 47, 'mm:ss.0'],
  [14, 22, 'yy'],
  [27, 36, 'yy'],
  [50, 58, 'yy'],
  [71, 81, 'yy'],
];

export function numberFormat(id: number, ownCode: string | undefined): NumberFormat {
  const code = ownCode ?? BUILT_IN.find(([first, last]) => id >= first && id <= last)?.[2] ?? '';
  // Without literal text, padding, colours and locales.
  const signs = code.replace(/"[^"]*"|[\\_*].|\[(?!(h+|m+|s+)\])[^\]]*\]|General|AM\/PM/gi, '');
  const showsFractions = /s\]?\.0/i.test(signs);
  if (signs.includes('[')) return { kind: 'duration', showsFractions };
  if (/[yd]|mmm/i.test(signs)) return { kind: 'date', showsFractions };
  if (/[hs]/i.test(signs)) return { kind: 'time', showsFractions };
  return { kind: /m/i.test(signs) ? 'date' : 'number', showsFractions };
}

/** Whole numbers keep every digit. Others get the 15 that a spreadsheet shows, which hides binary rounding. */
function plainText(stored: string): string {
  return /^-?\d+$/.test(stored) ? stored : String(Number(Number(stored).toPrecision(15)));
}

/** The hours go on past 24. */
function clockText(ms: number): string {
  const hours = String(Math.floor(Math.abs(ms) / 3_600_000)).padStart(2, '0');
  const rest = new Date(Math.abs(ms)).toISOString().slice(13, 23).replace('.000', '');
  return `${ms < 0 ? '-' : ''}${hours}${rest}`;
}

/** Of an ISO 8601 instant, without a midnight or a zone. */
export function instantText(iso: string): string {
  return iso.replace(/(\.0+)?Z?$/, '').replace('T00:00:00', '');
}

export function numberText(stored: string, format: NumberFormat | undefined, epoch: Epoch): string {
  const days = Number(stored);
  if (Number.isNaN(days)) return stored;
  if (!format || format.kind === 'number' || Math.abs(days) >= LAST_DAY) return plainText(stored);
  const unit = format.showsFractions ? 1 : 1000;
  const ms = Math.round((days * DAY_MS) / unit) * unit;
  const isClock =
    format.kind === 'duration' ||
    (format.kind === 'time' ? Math.abs(days) < MOST_DURATION_DAYS : days >= 0 && days < 1);
  return isClock ? clockText(ms) : instantText(new Date(ms - DAYS_TO_1970[epoch] * DAY_MS).toISOString());
}
