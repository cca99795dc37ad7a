import { z } from 'zod';

export const MAX_SCRIPT_BYTES = 1024 * 1024;

// oxlint-disable-next-line no-control-regex
const CONTROL_CHARACTER = /[\x00-\x1f\x7f]/;

export const singleLine = z
  .string()
  .trim()
  .min(1, 'must not be empty')
  .max(1024, 'must be at most 1,024 characters')
  .refine((text) => !CONTROL_CHARACTER.test(text), 'must be a single line of text');

export function wholeNumber(least: number, most: number): z.ZodInt {
  const rule = `must be a whole number from ${least} to ${most.toLocaleString('en')}`;
  return z.int(rule).min(least, rule).max(most, rule);
}

const seconds = z
  .int()
  .min(1, 'must be at least one second')
  .max(366 * 86_400, 'must be at most a year');
const megabytes = z
  .int()
  .min(1, 'must be at least 1 MB')
  .max(2 ** 30, 'must be at most 1,024 TB');
const factor = z.number('must be a number').min(1, 'must be at least 1').max(10, 'must be at most 10');

export const resourcesSchema = z.strictObject({
  queue: singleLine.optional(),
  account: singleLine.optional(),
  walltimeSeconds: seconds.optional(),
  cpus: wholeNumber(1, 100_000).optional(),
  memoryMb: megabytes.optional(),
  gpus: wholeNumber(1, 1000).optional(),
});

export const guardsSchema = z.strictObject({
  maxRunSeconds: seconds.optional(),
  maxOutputMb: megabytes.optional(),
});

export const RETRY_CAUSES = ['exit', 'node', 'timed_out', 'out_of_memory'] as const;

const retrySchema = z.strictObject({
  times: wholeNumber(1, 20),
  on: z.array(z.enum(RETRY_CAUSES)).min(1, 'must name at least one cause'),
  /** Applied after a run that ran out of time. */
  timeFactor: factor.default(1),
  /** Applied after a run that ran out of memory. */
  memoryFactor: factor.default(1),
});

/** What the user asks for, in no scheduler's words. It is stored, so fields may be added but never changed. */
export const requestSchema = z.strictObject({
  script: z.string(),
  args: z
    .array(z.string().refine((text) => !text.includes('\0'), 'must not hold a NUL character'))
    .default([]),
  /** Names the job when neither `name` nor the script's own directives do. */
  fileName: z.string().max(255).optional(),
  name: singleLine.optional(),
  /** Overrides the script's own choice of folder. */
  workdir: singleLine.optional(),
  /** Where the script came from, which decides the default working folder. */
  source: z.strictObject({ side: z.enum(['computer', 'cluster']), folder: z.string() }).optional(),
  createWorkdir: z.boolean().default(false),
  resources: resourcesSchema.default({}),
  /** Files or folders the job should leave, relative to its working folder. */
  outputs: z.array(singleLine).max(100, 'must be at most 100 paths').default([]),
  guards: guardsSchema.default({}),
  retry: retrySchema.optional(),
});

export type Resources = z.output<typeof resourcesSchema>;
export type ResourceField = keyof Resources;
export type Guards = z.output<typeof guardsSchema>;
export type RetryCause = (typeof RETRY_CAUSES)[number];
export type JobRequest = z.output<typeof requestSchema>;
export type JobRequestInput = z.input<typeof requestSchema>;

/** Identifies one intent to submit: sending the same key again returns the same job. */
export const keySchema = z.string().regex(/^[0-9a-f]{16}$/, 'must be 16 hexadecimal digits');

export function randomKey(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) =>
    byte.toString(16).padStart(2, '0'),
  ).join('');
}

/** Exactly what a submission writes and runs. */
export interface SubmissionPreview {
  name: string;
  workdir: string;
  folder: string;
  command: string;
  wrapper: string;
  script: string;
  /** How the submitted copy differs from the original. */
  notes: string[];
}
