// Spans of whole days, in the reader's own time zone.

export const PERIODS = [
  { value: '7', label: '7 days' },
  { value: '30', label: '30 days' },
  { value: '90', label: '90 days' },
  { value: '365', label: 'Year' },
];

/** Midnight, this many days ago. Not every day has 24 hours, so the calendar does the counting. */
export function midnight(daysAgo: number, now = Date.now()): number {
  const today = new Date(now);
  return new Date(today.getFullYear(), today.getMonth(), today.getDate() - daysAgo).getTime();
}

/** The edges of the last `days` days, today included: a day apart, or for long periods a week. */
export function edgesOf(days: number, now = Date.now()): number[] {
  const step = days > 100 ? 7 : 1;
  const spans = Math.round(days / step);
  return Array.from({ length: spans + 1 }, (_, position) => midnight((spans - position) * step - 1, now));
}

const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });

export const dayText = (instant: number): string => DAY.format(instant);
export const dateText = (instant: number): string => DATE.format(instant);
export const daysText = (from: number, below: number): string => DAY.formatRange(from, below - 1);
