// Grid Engine's ways of writing times, sizes and lists; see sge_types(5).
import { lookUp } from '../rows.ts';

export type Settings = Partial<Record<string, string>>;

const MONTHS = 'JanFebMarAprMayJunJulAugSepOctNovDec';
// oxfmt-ignore
const BYTES = { '': 1, k: 1e3, m: 1e6, g: 1e9, t: 1e12, K: 2 ** 10, M: 2 ** 20, G: 2 ** 30, T: 2 ** 40 };

/** `90` or `H:M:S`, in which a part may be empty. Null also for INFINITY. */
export function secondsOf(text = ''): number | null {
  if (!/^(\d+(\.\d+)?s?|\d*:\d*:\d*)$/.test(text)) return null;
  return text.split(':').reduce((total, part) => total * 60 + Number.parseFloat(part || '0'), 0);
}

/** A bare number is bytes, and small letters count in thousands. */
export function megabytesOf(text = ''): number | null {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)([kmgtKMGT]?)B?$/.exec(text) ?? [];
  return Math.ceil((Number(amount) * (lookUp(BYTES, unit) ?? 1)) / 2 ** 20) || null;
}

/** `Fri Dec 25 20:18:21 2026`, `12/25/2026 20:18:21.123` or ISO 8601, in UTC. Null for `-/-` and for 1970. */
export function timeOf(text = ''): number | null {
  const iso = text
    .replace(
      /^\w{3} (\w{3}) +(\d+) (\S+) (\d{4})$/,
      (_, month: string, day: string, clock: string, year: string) =>
        `${year}-${String(MONTHS.indexOf(month) / 3 + 1).padStart(2, '0')}-${day.padStart(2, '0')} ${clock}`,
    )
    .replace(/^(\d\d)\/(\d\d)\/(\d{4})/, '$3-$1-$2');
  const [, day, clock] = /^(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d)(\.\d+)?$/.exec(iso) ?? [];
  return (day && Date.parse(`${day}T${clock}Z`)) || null;
}

/** `h_rt=60,gpu=1,exclusive`, as after -l. */
export function requestsIn(list = ''): Settings {
  return Object.fromEntries(
    list
      .split(/[,\s]+/)
      .filter(Boolean)
      .map((request) => [request.replace(/=.*/, ''), /=(.*)/.exec(request)?.[1] ?? 'true']),
  );
}

/** Lines of `name value`, as qconf and qacct print them. */
export function settingsIn(text: string): Settings {
  const lines = text.replace(/\\\n\s*/g, '').matchAll(/^(\w+) +(.*)$/gm);
  return Object.fromEntries(Array.from(lines, ([, name, value = '']) => [name, value.trim()]));
}

export function named(text: string | undefined): string | null {
  return text && text !== 'NONE' ? text : null;
}
