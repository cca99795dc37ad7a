import { z } from 'zod';
import { problem } from './failure.ts';
import { type JobRequest, requestSchema, singleLine, variableName } from './request.ts';
import { formatBytes } from '../format/size.ts';
import { isActiveVariable } from './variables.ts';

const FORMAT = 'jobdeck-template';
const VERSION = 1;
export const MAX_TEMPLATE_BYTES = 4 * 1024 * 1024;

/** Becomes a field of the form. The script gets its value as the environment variable `name`. */
const parameterSchema = z.strictObject({
  name: variableName.refine(
    (name) => !isActiveVariable(name),
    'must not be a variable that the shell acts on',
  ),
  label: singleLine.optional(),
  help: singleLine.optional(),
  default: z.string().max(1024).default(''),
  /** Offered as a list, outside which nothing is taken. */
  choices: z.array(singleLine).max(100).default([]),
  required: z.boolean().default(false),
});

/** Stored and exported, so fields may be added, with a default, but never changed. */
export const templateSchema = z.strictObject({
  name: singleLine.max(60, 'must be at most 60 characters'),
  description: singleLine.optional(),
  parameters: z
    .array(parameterSchema)
    .max(50, 'must be at most 50')
    .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'must have different names')
    .default([]),
  request: requestSchema,
});

export type Parameter = z.output<typeof parameterSchema>;
export type Template = z.output<typeof templateSchema>;
export type TemplateInput = z.input<typeof templateSchema>;
export type ListedTemplate = Template & { isShipped: boolean; isInGallery: boolean };

/** Throws for a value that its parameter does not take. */
export function parameterVariables(
  parameters: Parameter[],
  values: Record<string, string>,
): JobRequest['environment'] {
  return parameters.map(({ name, label = name, choices, required, default: fallback }) => {
    const value = Object.hasOwn(values, name) ? values[name]! : fallback;
    const field = `parameter:${name}`;
    if (required && value.trim() === '')
      throw problem('invalid', `${label} is empty.`, 'Give it a value.', field);
    if (value !== '' && choices.length > 0 && !choices.includes(value))
      throw problem(
        'invalid',
        `${label} cannot be “${value}”.`,
        `Choose one of: ${choices.join(', ')}.`,
        field,
      );
    return { name, value, prepend: false };
  });
}

/** Without what belongs to one submission. Nor may somebody else's file choose what is read from or written to this computer. */
export function portable(request: JobRequest): JobRequest {
  const {
    source: _source,
    code: _code,
    files: _files,
    afterEnded: _afterEnded,
    partOf: _partOf,
    ...kept
  } = request;
  const { startAt: _startAt, ...resources } = request.resources;
  return { ...kept, resources, after: [], sweep: request.sweep && { ...request.sweep, source: undefined } };
}

export function templateFileText({ name, description, parameters, request }: Template): string {
  return `${JSON.stringify({ format: FORMAT, version: VERSION, name, description, parameters, request }, null, 2)}\n`;
}

export function refuseLargeTemplate(bytes: number): void {
  if (bytes <= MAX_TEMPLATE_BYTES) return;
  throw problem(
    'invalid',
    `The template is larger than the limit of ${formatBytes(MAX_TEMPLATE_BYTES)}.`,
    'Keep data and long sheets in files of their own.',
  );
}

const envelopeSchema = z.looseObject({ format: z.literal(FORMAT), version: z.int().min(1) });

function envelopeOf(bytes: Uint8Array, fileName: string): z.output<typeof envelopeSchema> {
  try {
    return envelopeSchema.parse(JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes)));
  } catch (error) {
    const cause = error instanceof z.ZodError ? 'it names no format and version' : 'it is not JSON in UTF-8';
    throw problem(
      'invalid',
      `${fileName} is not a Jobdeck template: ${cause}.`,
      'Choose a file that Jobdeck exported. A script is opened, not imported.',
    );
  }
}

export function readTemplateFile(bytes: Uint8Array, fileName: string): Template {
  refuseLargeTemplate(bytes.length);
  const { format: _format, version, ...content } = envelopeOf(bytes, fileName);
  if (version > VERSION)
    throw problem(
      'invalid',
      `${fileName} is from a newer Jobdeck (template version ${version}; this one reads up to ${VERSION}).`,
      'Update Jobdeck.',
    );
  const { data, error } = templateSchema.safeParse(content);
  if (data) return data;
  const { path, message } = error.issues[0]!;
  throw problem(
    'invalid',
    `${fileName} has a fault at ${path.join('.') || 'its top level'}: ${message}.`,
    'Correct the file, or export it again.',
  );
}

export function findTemplate<Found extends Template>(templates: Found[], name: string): Found | undefined {
  return templates.find((template) => template.name.toLowerCase() === name.trim().toLowerCase());
}

export function requireTemplate<Found extends Template>(templates: Found[], name: string): Found {
  // A command line has `vscode` for “VS Code”.
  const template =
    findTemplate(templates, name) ??
    templates.find((other) => other.name.replaceAll(' ', '').toLowerCase() === name.toLowerCase());
  if (template) return template;
  const names = templates.map((other) => other.name).join(', ');
  throw problem('not-found', `There is no template “${name}”.`, `Choose one of: ${names}.`);
}
