// A report's dates, such as 2026-03-31, as days in the reader's own time zone.
import { problem } from './failure.ts';
import { MAX_REPORT_MONTHS, type Span } from './report.ts';

/** Both days are included. */
export interface Dates {
  first: string;
  last: string;
}

/** Swedish writes a local date as 2026-03-31. */
export const dayOf = (instant: number | Date): string => new Date(instant).toLocaleDateString('sv');

const startOf = (day: string): Date => new Date(`${day}T00:00`);

export const timeZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** The calendar month of this day, or one so many months later. */
export function monthOf(day: string, later = 0): Dates {
  const [year, month] = [startOf(day).getFullYear(), startOf(day).getMonth() + later];
  return { first: dayOf(new Date(year, month, 1)), last: dayOf(new Date(year, month + 1, 0)) };
}

export function yearOf(day: string, later = 0): Dates {
  const year = startOf(day).getFullYear() + later;
  return { first: `${year}-01-01`, last: `${year}-12-31` };
}

/** Throws for dates that make no report. Not every day has 24 hours, so the calendar does the counting. */
export function spansOf({ first, last }: Dates, isByMonth: boolean): Span[] {
  if (![first, last].every((day) => /^[1-9]\d{3}-\d\d-\d\d$/.test(day)))
    throw problem(
      'invalid',
      'A report needs a first and a last day.',
      'Give both, with four digits for the year.',
    );
  if (first > last) throw problem('invalid', 'The first day is later than the last.', 'Swap them.');
  const end = startOf(last);
  const [from, below] = [startOf(first), new Date(end.getFullYear(), end.getMonth(), end.getDate() + 1)];
  if (!isByMonth) return [{ from: from.getTime(), below: below.getTime() }];
  const length = (end.getFullYear() - from.getFullYear()) * 12 + end.getMonth() - from.getMonth() + 1;
  if (length > MAX_REPORT_MONTHS)
    throw problem(
      'invalid',
      `A report by month covers at most ${MAX_REPORT_MONTHS} months.`,
      'Choose fewer days.',
    );
  const edge = (later: number): number => startOf(monthOf(first, later).first).getTime();
  return Array.from({ length }, (_, later) => ({
    from: Math.max(from.getTime(), edge(later)),
    below: Math.min(below.getTime(), edge(later + 1)),
    month: monthOf(first, later).first.slice(0, 7),
  }));
}
