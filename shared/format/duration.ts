export const HOUR_MS = 3_600_000;
export const DAY_MS = 86_400_000;

const UNIT_SECONDS: readonly [RegExp, number][] = [
  [/^(d|days?)$/, 86_400],
  [/^(h|hrs?|hours?)$/, 3600],
  [/^(m|mins?|minutes?)$/, 60],
  [/^(s|secs?|seconds?)$/, 1],
];

/** Reads the schedulers' clock forms: `M:S`, `H:M:S`, `D-H`, `D-H:M` and `D-H:M:S`. */
export function parseClock(text: string): number | null {
  const match = /^(?:(\d+)-)?(\d+(?::\d+){0,2}(?:\.\d+)?)$/.exec(text);
  if (!match?.[2]) return null;
  const parts = match[2].split(':').map(Number);
  if (match[1] === undefined && parts.length === 1) return null;
  const [hours = 0, minutes = 0, seconds = 0] =
    match[1] === undefined && parts.length === 2 ? [0, ...parts] : parts;
  return Number(match[1] ?? 0) * 86_400 + hours * 3600 + minutes * 60 + seconds;
}

/** Reads a time as people type it: `90m`, `2h30`, `1.5 hours`, `1-12:00:00`. A bare number is minutes. */
export function parseDuration(input: string): number | null {
  const text = input.trim().toLowerCase();
  const clock = parseClock(text);
  if (clock !== null) return Math.round(clock);
  if (!/^(\d+(\.\d+)?\s*[a-z]+\s*)*(\d+(\.\d+)?)?$/.test(text) || text === '') return null;

  let total = 0;
  let impliedUnit = 2;
  for (const [, amount, word] of text.matchAll(/([\d.]+)\s*([a-z]*)/g)) {
    const unit = word ? UNIT_SECONDS.findIndex(([pattern]) => pattern.test(word)) : impliedUnit;
    const seconds = UNIT_SECONDS[unit]?.[1];
    if (seconds === undefined) return null;
    total += Number(amount) * seconds;
    impliedUnit = unit + 1;
  }
  return Math.round(total);
}

function split(totalSeconds: number): [days: number, hours: number, minutes: number, seconds: number] {
  const whole = Math.max(0, Math.floor(totalSeconds));
  return [Math.floor(whole / 86_400), Math.floor(whole / 3600) % 24, Math.floor(whole / 60) % 60, whole % 60];
}

/** `1d 12h`, `5m 3s`: at most `precision` neighbouring units. */
export function formatDuration(totalSeconds: number, precision = 2): string {
  const amounts = split(totalSeconds);
  const first = amounts.findIndex((amount) => amount > 0);
  if (first < 0) return '0s';
  return amounts
    .map((amount, unit) => (amount > 0 && unit < first + precision ? `${amount}${'dhms'[unit]}` : ''))
    .filter(Boolean)
    .join(' ');
}

/** `1-12:00:00` or `00:05:03`. */
export function formatClock(totalSeconds: number): string {
  const [days, ...rest] = split(totalSeconds);
  return (days > 0 ? `${days}-` : '') + rest.map((amount) => String(amount).padStart(2, '0')).join(':');
}
