// The workflow file as people write it. The JSON Schema is made from this.
import { z } from 'zod';
import { wholeNumber } from '../../shared/model/request.ts';
import { PLACES } from '../../shared/model/workflow.ts';
import type { YamlFormat } from '../yaml/source.ts';
import { line, lines, mapOfKeys, oneOrMany, resourceShape, scalar } from '../yaml/values.ts';

export const MAX_STEPS = 2000;
const DEFAULT_MAX_JOBS = 1000;

const flag = z.union([z.boolean(), z.stringbool()], 'must be true or false');

/** Also takes digits in quotes, as the resources do. */
function count(least: number, most: number): z.ZodType<number> {
  return z.preprocess(
    (value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
    wholeNumber(least, most),
  );
}

const variables = z.record(z.string(), scalar, 'must be names with values, such as { genome: hg38 }');
export const ADDED_TO = ['env', 'modules', 'setup', 'options'] as const;

const settings = {
  ...resourceShape,
  retries: count(0, 20).optional().describe('How often to try again after a failure'),
  env: variables.optional().describe('Environment variables'),
  modules: oneOrMany(line).optional().describe('Environment modules to load'),
  setup: lines.optional().describe('Shell lines that run before the command'),
  template: lines
    .optional()
    .describe('The script around the command: text that holds {{command}}, or a file that does'),
  options: z
    .union(
      [oneOrMany(lines), z.record(z.string(), oneOrMany(lines))],
      'must be the scheduler’s options as text, or by scheduler, such as { slurm: --exclusive }',
    )
    .optional()
    .describe('The scheduler’s own options, for all schedulers or by scheduler'),
  where: z
    .enum(PLACES, `must be one of ${PLACES.join(', ')}`)
    .optional()
    .describe('As a job, on the login node, or on this computer'),
};

const foreach = z.union(
  [z.string(), z.array(scalar), z.array(variables), z.record(z.string(), z.union([scalar, z.array(scalar)]))],
  'must be a sheet’s file name, a list, { name: [values] } or { files: pattern }',
);

const stepSchema = z.strictObject(
  {
    run: lines.optional().describe('The command, run by bash'),
    script: line.optional().describe('A script file, run with its own interpreter and directives'),
    needs: oneOrMany(line).optional().describe('Steps that must have succeeded first'),
    foreach: foreach
      .optional()
      .describe('A sheet, a list, { name: [values] }, or { files: pattern, as: name }'),
    inputs: oneOrMany(line).optional().describe('Files and folders that it reads'),
    outputs: oneOrMany(line).optional().describe('Files and folders that it must leave'),
    group: line.optional().describe('Steps of one group share a job'),
    always: flag.optional().describe('Run it even if nothing has changed'),
    scratch: flag
      .optional()
      .describe('Give it $JOBDECK_SCRATCH, which is removed once the steps that need it have succeeded'),
    replace: oneOrMany(z.enum(ADDED_TO, `must be among ${ADDED_TO.join(', ')}`))
      .optional()
      .describe('Keys that replace the defaults instead of adding to them'),
    ...settings,
  },
  mapOfKeys,
);

const defaultsSchema = z.strictObject(settings, mapOfKeys);

const fileSchema = z
  .strictObject(
    {
      name: line.optional().describe('By default the file’s name'),
      description: scalar.nullish(),
      folder: line.optional().describe('The working folder on a cluster reached by SSH'),
      max_jobs: count(1, 1_000_000)
        .prefault(DEFAULT_MAX_JOBS)
        .describe('The most tasks queued or running at once'),
      on_failure: z
        .enum(['continue', 'stop'], 'must be continue or stop')
        .default('continue')
        .describe('Whether other branches go on after a failure'),
      env: variables.optional().describe('Environment variables of every step'),
      upload: oneOrMany(line)
        .optional()
        .describe('More files and folders that the steps need on the cluster'),
      defaults: defaultsSchema.optional().describe('Settings of every step'),
      steps: z.record(
        z.string(),
        stepSchema.nullable(),
        'must be steps by name, such as { first: { run: date } }',
      ),
    },
    mapOfKeys,
  )
  .meta({ title: 'Jobdeck workflow' });

export type WorkflowFile = z.output<typeof fileSchema>;
export type StepEntry = z.output<typeof stepSchema>;

export const WORKFLOW_FORMAT: YamlFormat<WorkflowFile> = {
  noun: 'workflow',
  schema: fileSchema,
  keysAt([top]) {
    const [owner, { shape }] =
      top === undefined
        ? ['a workflow', fileSchema]
        : top === 'defaults'
          ? ['the defaults', defaultsSchema]
          : ['a step', stepSchema];
    return { owner, keys: Object.keys(shape) };
  },
};

export function jsonSchema(): Record<string, unknown> {
  return z.toJSONSchema(fileSchema, { io: 'input', target: 'draft-7' });
}
