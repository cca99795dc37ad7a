// How a field's text and its value in a request turn into each other.
import { formatDuration } from '../../shared/format/duration.ts';
import type { ResourceField } from '../../shared/model/request.ts';
import { parseInstant, RESOURCE_FIELDS, type ResourceKind } from '../../shared/model/resource-fields.ts';
import {
  COUNT,
  DURATION,
  durationText,
  echoOf,
  optionalText,
  optionalValue,
  SIZE,
  sizeText,
  type ValueKind,
} from '../ui/typed-values.ts';

type Field = ResourceField | 'name' | 'workdir';

const INSTANT: ValueKind = {
  parse: (text) => Date.parse(parseInstant(text) ?? '') || null,
  echo: (instant) =>
    instant > Date.now()
      ? `in ${formatDuration((instant - Date.now()) / 1000)}`
      : 'at once, as that has passed',
  help: 'Write it like 2030-01-31 18:00.',
};

const KINDS: Partial<Record<ResourceKind, ValueKind>> = {
  count: COUNT,
  duration: DURATION,
  size: SIZE,
  instant: INSTANT,
};
const BARE_UNITS: Partial<Record<ResourceKind, string>> = { duration: 'minutes', size: 'MB' };

export function kindOf(field: Field): ResourceKind {
  return field === 'name' || field === 'workdir' ? 'text' : RESOURCE_FIELDS[field].kind;
}

function localTime(instant: Date): string {
  const shifted = new Date(instant.getTime() - instant.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace('T', ' ').replace(/:00$/, '');
}

export function textOf(field: Field, value: string | number): string {
  const kind = kindOf(field);
  if (kind === 'duration') return durationText(Number(value));
  if (kind === 'size') return sizeText(Number(value));
  return kind === 'instant' ? localTime(new Date(value)) : String(value);
}

/** Throws for text that cannot be read. */
export function valueOf(field: Field, text: string): string | number | undefined {
  const kind = KINDS[kindOf(field)];
  if (!kind) return optionalText(text);
  const value = optionalValue(kind, text, field);
  return kind === INSTANT && value ? new Date(value).toISOString() : value;
}

/** Says back how the text was understood, or how to write it. */
export function echoFor(field: Field, text: string): string | undefined {
  const kind = KINDS[kindOf(field)];
  if (!kind || text.trim() === '') return undefined;
  if (kind.parse(text) === null) return kind.help;
  const unit = /^[\d.\s]+$/.test(text) && BARE_UNITS[kindOf(field)];
  return unit ? `${echoOf(kind, text)} (read as ${unit})` : echoOf(kind, text);
}
