// Forms keep what was typed; these read it.
import { formatDuration, parseDuration } from '../../shared/format/duration.ts';
import { problem } from '../../shared/model/failure.ts';
import { formatMegabytes, parseMegabytes } from '../../shared/format/size.ts';

export interface ValueKind {
  parse: (text: string) => number | null;
  /** Says back how the text was understood. */
  echo?: (value: number) => string;
  help: string;
}

export const DURATION: ValueKind = {
  parse: parseDuration,
  echo: (seconds) => formatDuration(seconds, 4),
  help: 'Write it like 90m, 2h30 or 1-12:00:00.',
};
export const SIZE: ValueKind = {
  parse: parseMegabytes,
  echo: formatMegabytes,
  help: 'Write it like 4G or 500M.',
};
export const COUNT: ValueKind = {
  parse: (text) => (/^\d+$/.test(text.trim()) ? Number(text) : null),
  help: 'Give a whole number.',
};
export const FACTOR: ValueKind = {
  parse: (text) => Number(text) || null,
  help: 'Give a number such as 1.5.',
};

export function optionalText(text: string): string | undefined {
  return text.trim() || undefined;
}

/** Undefined for an empty field; throws a failure that names the field for an unreadable one. */
export function optionalValue(kind: ValueKind, text: string, field: string): number | undefined {
  if (text.trim() === '') return undefined;
  const value = kind.parse(text);
  if (value === null) throw problem('invalid', `“${text.trim()}” could not be read.`, kind.help, field);
  return value;
}

export function echoOf(kind: ValueKind | undefined, text: string): string | undefined {
  const value = kind?.parse(text) ?? null;
  return value !== null && kind?.echo ? `= ${kind.echo(value)}` : undefined;
}

export const durationText = (seconds: number | undefined): string =>
  seconds ? formatDuration(seconds, 4) : '';
export const sizeText = (megabytes: number | undefined): string =>
  megabytes ? (megabytes % 1024 === 0 ? `${megabytes / 1024}G` : `${megabytes}M`) : '';
export const numberText = (value: number | null | undefined): string => String(value ?? '');
