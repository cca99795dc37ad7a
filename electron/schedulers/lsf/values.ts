const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];
const WEEKDAYS = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];

/** `Fri Dec 25 15:56:38`, with a year where LSB_DISPLAY_YEAR is set. */
export const STAMP = /^(\w{3}) (\w{3}) +(\d+) (\d\d):(\d\d):(\d\d)(?: (\d{4}))?/;

/** A missing year is told by the weekday, which falls on the same date at most once in five years. */
export function readStamp(text: string, thisYear: number): number | null {
  const [, weekday = '', monthName = '', ...numbers] = STAMP.exec(text) ?? [];
  const [day, hours, minutes, seconds, year] = numbers.map(Number);
  const month = MONTHS.indexOf(monthName);
  if (month < 0) return null;
  const years = year ? [year] : [0, -1, 1, -2, -3].map((offset) => thisYear + offset);
  return (
    years
      .map((candidate) => Date.UTC(candidate, month, day, hours, minutes, seconds))
      .find((instant) => year || WEEKDAYS[new Date(instant).getUTCDay()] === weekday) ?? null
  );
}

/** The year, month, day, hour and minute in UTC, of which LSF's time options are made. */
export function calendarParts(instant: number): string[] {
  return new Date(instant).toISOString().split(/\D/).slice(0, 5);
}

/** `[hours:]minutes[/host]`, as -W takes it. */
export function readRunLimit(text: string): number | null {
  const match = /^(?:(\d+):)?(\d+)(?:\/\S+)?$/.exec(text);
  return (match && (Number(match[1] ?? 0) * 60 + Number(match[2])) * 60) || null;
}

export function writeRunLimit(seconds: number): string {
  const minutes = Math.ceil(seconds / 60);
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, '0')}`;
}
