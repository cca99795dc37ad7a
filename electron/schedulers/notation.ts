// Ways of writing that several schedulers have in common.
import { parseRanges, type Ranges } from '../../shared/format/ranges.ts';

/** `1-9:2%4`. As in Slurm, a range may stand in brackets, and a stray comma means nothing. */
export function arrayOf(text: string): { indexes: Ranges; throttle: number | null } | null {
  const [, list = '', throttle] = /^([^%]*)(?:%(\d+))?$/.exec(text) ?? [];
  const indexes = parseRanges(
    list
      .split(',')
      .filter(Boolean)
      .map((range) => range.replace(/^\[|\]$/g, ''))
      .join(),
  );
  return indexes && { indexes, throttle: Number(throttle) || null };
}

/** Text for a log pattern, in which `%` starts a placeholder. */
export function withoutPlaceholders(text: string): string {
  return text.replaceAll('%', '%%');
}

export const inWholeMinutes = (seconds: number): number => Math.ceil(seconds / 60) * 60;
