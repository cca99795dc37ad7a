// The values that people write in YAML files.
import { z } from 'zod';
import { parseDuration } from '../../shared/format/duration.ts';
import { parseMegabytes } from '../../shared/format/size.ts';
import {
  type ResourceField,
  type Resources,
  resourcesSchema,
  shellLines,
  singleLine,
} from '../../shared/model/request.ts';
import {
  parseInstant,
  RESOURCE_FIELDS,
  RESOURCE_NAMES,
  type ResourceKind,
} from '../../shared/model/resource-fields.ts';

export const mapOfKeys = { error: 'must be keys with values' };

/** YAML takes `7` and `true` for more than text. */
export const scalar = z
  .union(
    [z.string(), z.number(), z.boolean()],
    'must be text. Put it in quotes if it holds “: ” or starts with a bracket',
  )
  .transform(String);
export const line = scalar.pipe(singleLine);
export const lines = scalar.pipe(shellLines);

export function oneOrMany<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z
    .union([z.array(item), item], 'must be text, or a list of texts')
    .transform((value) => [value].flat() as z.output<Item>[]);
}

const READERS: Partial<Record<ResourceKind, [read: (text: string) => string | number | null, rule: string]>> =
  {
    duration: [parseDuration, 'must be a time such as 90m, 2h30 or 1-12:00:00'],
    size: [parseMegabytes, 'must be a size such as 4G or 500M'],
    instant: [parseInstant, 'must be a time such as 2030-01-31 18:00'],
    count: [(text) => (/^\d+$/.test(text) ? Number(text) : null), 'must be a whole number'],
  };

/** The file's key for each resource: its command-line flag, with `_` for `-`. */
export const RESOURCE_KEYS = new Map<ResourceField, string>(
  RESOURCE_NAMES.filter((field) => field !== 'options').map((field) => [
    field,
    RESOURCE_FIELDS[field].flag.replaceAll('-', '_'),
  ]),
);

function resource(field: ResourceField): z.ZodType {
  const { kind, help } = RESOURCE_FIELDS[field];
  const [read, rule] = READERS[kind] ?? [String, ''];
  return scalar
    .refine((text) => read(text) !== null, rule)
    .transform((text): unknown => read(text))
    .pipe(resourcesSchema.shape[field])
    .optional()
    .describe(help);
}

export const resourceShape = Object.fromEntries(
  Array.from(RESOURCE_KEYS, ([field, key]) => [key, resource(field)]),
);

/** From what `resourceShape` has read. */
export function resourcesIn(values: Record<string, unknown>): Resources {
  return Object.fromEntries(
    [...RESOURCE_KEYS].flatMap(([field, key]) => (values[key] === undefined ? [] : [[field, values[key]]])),
  );
}
