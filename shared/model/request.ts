import { z } from 'zod';
import { codeSchema } from './code-request.ts';
import { computerPathSchema, jobFilesSchema } from './files.ts';
import { resourcesSchema } from './resource-fields.ts';
import { sessionSchema } from './session.ts';
import { anyText, megabytes, seconds, singleLine, wholeNumber } from './value-schemas.ts';
import { isActiveVariable } from './variables.ts';

export { type ResourceField, type Resources, resourcesSchema } from './resource-fields.ts';
export { shellLines, singleLine, wholeNumber } from './value-schemas.ts';

export const MAX_SCRIPT_BYTES = 1024 * 1024;

const factor = z.number('must be a number').min(1, 'must be at least 1').max(10, 'must be at most 10');

const paths = z.array(singleLine).max(100, 'must be at most 100 paths').default([]);

/** Copying by the scheduler itself, for nodes that do not share the login node's disk. */
const stagingSchema = z.strictObject({
  /** Copied to the node before the job starts, and `outputs` back when it has ended. */
  inputs: paths,
  outputs: paths,
  /** The host that holds the files and receives the logs. */
  host: singleLine.regex(/^\w[\w.@-]*$/, 'must be a host name').optional(),
  /** A folder on the node that receives the inputs, which are then linked to their original paths. */
  folder: singleLine.optional(),
});

export const variableName = z
  .string()
  .regex(/^(?!jd_)[A-Za-z_]\w*$/, 'must be letters, digits and _, and start with neither a digit nor jd_');

const variableSchema = z.strictObject({
  name: variableName,
  value: anyText,
  /** Puts the value in front of what the variable holds, as for PATH. */
  prepend: z.boolean().default(false),
});

export const MAX_SWEEP_ROWS = 200_000;

/** One task for each row, which gets its cells as environment variables. Rows count from 1. */
const sweepSchema = z
  .strictObject({
    columns: z
      .array(
        variableName.refine(
          (name) => !isActiveVariable(name),
          'must not name a variable that the shell or the scheduler acts on',
        ),
      )
      .min(1, 'must name at least one column'),
    rows: z
      .array(z.array(anyText))
      .min(1, 'must hold at least one row')
      .max(MAX_SWEEP_ROWS, `must be at most ${MAX_SWEEP_ROWS.toLocaleString('en')} rows`),
    /** Runs just these rows, such as `1-3`. */
    only: singleLine.optional(),
    /** The most tasks that may run at once. */
    throttle: wholeNumber(1, 1_000_000).optional(),
    /** The sheet that the rows were read from, for a rerun to compare them with. */
    source: z.strictObject({ path: computerPathSchema, worksheet: z.string().optional() }).optional(),
  })
  .refine(({ columns, rows }) => rows.every((row) => row.length === columns.length), {
    message: 'must have one cell for each column in every row',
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
  args: z.array(anyText).default([]),
  /** Names the job when neither `name` nor the script's own directives do. */
  fileName: z.string().max(255).optional(),
  name: singleLine.optional(),
  /** Overrides the script's own choice of folder. */
  workdir: singleLine.optional(),
  /** Where the script came from, which decides the default working folder. */
  source: z
    .strictObject({
      side: z.enum(['computer', 'cluster']),
      folder: z.string(),
      /** The script's path, where that is not `fileName` in `folder`. */
      file: z.string().optional(),
      /** What that file held, where the script is an edited version of it. */
      original: z.string().optional(),
    })
    .optional(),
  /** Gives the job its own copy of this project, as it is at submission. */
  code: codeSchema.optional(),
  createWorkdir: z.boolean().default(false),
  resources: resourcesSchema.default({}),
  /** Files or folders the job should leave, relative to its working folder. */
  outputs: paths,
  guards: guardsSchema.default({}),
  retry: retrySchema.optional(),
  /** Starts the script once for each task, through the scheduler's MPI launcher. */
  mpi: z.boolean().default(false),
  environment: z.array(variableSchema).max(200, 'must be at most 200 variables').default([]),
  modules: z.array(singleLine).max(100, 'must be at most 100 modules').default([]),
  /** Our ids of jobs that must have succeeded first. */
  after: z.array(singleLine).max(100, 'must be at most 100 jobs').default([]),
  /** Our ids of jobs that must have ended first, in whatever way. */
  afterEnded: z.array(singleLine).max(100, 'must be at most 100 jobs').optional(),
  /** Receives the log, under the scheduler's usual name, unless the script names one. Relative to the working folder, or to `~`. */
  logFolder: singleLine.optional(),
  files: jobFilesSchema.optional(),
  staging: stagingSchema.optional(),
  sweep: sweepSchema.optional(),
  /** Makes it an interactive session. */
  session: sessionSchema.optional(),
  /** False for a job that is not to record its usage, whatever its cluster's setting. */
  sampleUsage: z.boolean().optional(),
  /** Set on the jobs of a workflow. `isLast`: the run ends with this job. */
  partOf: z
    .strictObject({
      run: singleLine,
      workflow: singleLine,
      step: singleLine,
      isLast: z.literal(true).optional(),
    })
    .optional(),
});

export type Staging = z.output<typeof stagingSchema>;
export type Sweep = z.output<typeof sweepSchema>;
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
