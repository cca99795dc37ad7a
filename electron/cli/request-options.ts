// The options that say what a job asks for.
import { realpathSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Api } from '../../shared/api/contract.ts';
import { problem } from '../../shared/model/failure.ts';
import {
  type JobRequestInput,
  type Resources,
  RETRY_CAUSES,
  type RetryCause,
} from '../../shared/model/request.ts';
import {
  overrideResources,
  parseInstant,
  RESOURCE_FIELDS,
  RESOURCE_NAMES,
  type ResourceKind,
} from '../../shared/model/resource-fields.ts';
import { gridSheet, MAX_SHEET_BYTES, type Sheet } from '../../shared/model/sweep.ts';
import { readSheet } from '../sheets/sheet.ts';
import {
  assignmentsOption,
  countOption,
  durationOption,
  factorOption,
  repeatedOption,
  sizeOption,
} from './option-values.ts';
import { printNotice } from './output.ts';
import { readUserFile } from '../store/user-files.ts';

function instantOption(text: string): string {
  const instant = parseInstant(text);
  if (instant === null) throw new InvalidArgumentError('Write it like "2030-01-31 18:00".');
  return instant;
}

const READERS: Record<
  ResourceKind,
  [placeholder: string, read: (text: string, earlier?: string) => unknown]
> = {
  text: ['text', (text) => text],
  lines: ['line', (text, earlier) => (earlier === undefined ? text : `${earlier}\n${text}`)],
  count: ['count', countOption],
  duration: ['time', durationOption],
  size: ['size', sizeOption],
  instant: ['when', instantOption],
};

const resourceOptions = RESOURCE_NAMES.map((field) => {
  const { flag, kind, help } = RESOURCE_FIELDS[field];
  const [placeholder, read] = READERS[kind];
  return {
    field,
    option: new Option(`--${flag} <${placeholder}>`, help).argParser(read as (text: string) => unknown),
  };
});

export function withResourceOptions(command: Command): Command {
  for (const { option } of resourceOptions) command.addOption(option);
  return command;
}

export function resourcesFrom(options: object): Resources {
  const values = new Map(Object.entries(options));
  const entries = resourceOptions.map(({ field, option }) => [field, values.get(option.attributeName())]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as Resources;
}

/** Spreads a queue such as `pbs://server/queue/-l …` over the resources, as the form does. Other options beat its own. */
export async function withDestination(api: Api, cluster: string, given: Resources): Promise<Resources> {
  const { queue, ...others } = given;
  if (!queue?.includes('://')) return given;
  const { resources } = await api.readDestination({ cluster, text: queue });
  const options = [resources.options, others.options].filter(Boolean).join('\n');
  return { ...overrideResources(resources, others), ...(options && { options }) };
}

export interface RetryOptions {
  retries?: number;
  retryOn?: RetryCause[];
  retryTimeFactor?: number;
  retryMemoryFactor?: number;
}

function causesOption(text: string): RetryCause[] {
  const causes = text.split(',').map((word) => RETRY_CAUSES.find((cause) => cause === word.trim()));
  if (causes.every((cause) => cause !== undefined)) return causes;
  throw new InvalidArgumentError(`Choose among ${RETRY_CAUSES.join(', ')}.`);
}

export function withRetryOptions(command: Command): Command {
  return command
    .option('--retries <count>', 'submit it again after a failure, this often', countOption)
    .option(
      '--retry-on <causes>',
      `only for these, joined by commas: ${RETRY_CAUSES.join(', ')}`,
      causesOption,
    )
    .option('--retry-time-factor <factor>', 'multiply the walltime after a time-out', factorOption)
    .option('--retry-memory-factor <factor>', 'multiply the memory after running out of it', factorOption);
}

export function retryFrom({
  retries,
  retryOn,
  retryTimeFactor,
  retryMemoryFactor,
}: RetryOptions): JobRequestInput['retry'] {
  if (retries)
    return {
      times: retries,
      on: retryOn ?? [...RETRY_CAUSES],
      timeFactor: retryTimeFactor,
      memoryFactor: retryMemoryFactor,
    };
  if (retryOn ?? retryTimeFactor ?? retryMemoryFactor)
    throw problem('invalid', 'The retry options do nothing without a number of retries.', 'Add --retries N.');
  return undefined;
}

export interface SurroundingOptions {
  env?: Record<string, string>;
  prepend?: Record<string, string>;
  module?: string[];
  after?: string[];
  mpi?: boolean;
  sampling?: boolean;
  stageIn?: string[];
  stageOut?: string[];
  stageHost?: string;
  stageFolder?: string;
}

export function withSurroundingOptions(command: Command): Command {
  return command
    .option('--env <NAME=VALUE>', 'set a variable (repeatable)', assignmentsOption)
    .option(
      '--prepend <NAME=FOLDER>',
      'put a folder in front of a variable such as PATH (repeatable)',
      assignmentsOption,
    )
    .option('--module <name>', 'load a module (repeatable)', repeatedOption)
    .option('--after <id>', 'start once this job has succeeded (repeatable)', repeatedOption)
    .option('--mpi', 'start the script once for each task, through the MPI launcher')
    .option('--no-sampling', 'do not record the job’s CPU, memory and GPUs')
    .option(
      '--stage-in <path>',
      'have the scheduler copy this to the node first (repeatable)',
      repeatedOption,
    )
    .option('--stage-out <path>', 'have the scheduler copy this back at the end (repeatable)', repeatedOption)
    .option('--stage-host <host>', 'the host that holds staged files and receives the logs')
    .option('--stage-folder <folder>', 'the folder on the node that receives staged files');
}

export function surroundingsFrom(
  options: SurroundingOptions,
): Pick<JobRequestInput, 'environment' | 'modules' | 'after' | 'mpi' | 'sampleUsage' | 'staging'> {
  const variables = (
    values: Record<string, string> | undefined,
    prepend: boolean,
  ): NonNullable<JobRequestInput['environment']> =>
    Object.entries(values ?? {}).map(([name, value]) => ({ name, value, prepend }));
  const staging = {
    inputs: options.stageIn,
    outputs: options.stageOut,
    host: options.stageHost,
    folder: options.stageFolder,
  };
  return {
    environment: [...variables(options.env, false), ...variables(options.prepend, true)],
    modules: options.module,
    after: options.after,
    mpi: options.mpi,
    sampleUsage: options.sampling === false ? false : undefined,
    staging: Object.values(staging).some(Boolean) ? staging : undefined,
  };
}

export interface SweepOptions {
  sheet?: string;
  worksheet?: string;
  param?: string[];
  paired?: boolean;
  rows?: string;
  throttle?: number;
}

export const worksheetOption = (): Option =>
  new Option('--worksheet <name>', 'read this worksheet of a workbook, not the active one');

export function withSweepOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--sheet <file>', 'run a task for each row of a CSV, TSV or xlsx file').conflicts('param'),
    )
    .addOption(worksheetOption())
    .option(
      '--param <NAME=VALUES>',
      'run a task for each combination, such as rate=0.1,0.01 or seed=1..8 (repeatable)',
      repeatedOption,
    )
    .option('--paired', 'take the parameters’ first values together, then the second, and so on')
    .option('--rows <list>', 'run only these rows, such as 1-3')
    .option('--throttle <count>', 'most tasks running at once', countOption);
}

export async function readSheetFile(path: string, worksheet?: string): Promise<Sheet> {
  const sheet = await readSheet(
    await readUserFile(path, MAX_SHEET_BYTES, 'CSV, TSV or xlsx'),
    basename(path),
    { name: worksheet, how: 'Choose one with --worksheet NAME.' },
  );
  for (const warning of sheet.warnings) printNotice(`Warning: ${warning}`);
  sheet.notes.forEach(printNotice);
  return sheet;
}

export async function sweepFrom({
  sheet,
  worksheet,
  param,
  paired = false,
  rows: only,
  throttle,
}: SweepOptions): Promise<JobRequestInput['sweep']> {
  if (paired && !param)
    throw problem('invalid', '--paired has no parameters to pair.', 'Add --param NAME=VALUES.');
  if (worksheet !== undefined && sheet === undefined)
    throw problem('invalid', '--worksheet has no workbook to choose from.', 'Add --sheet FILE.');
  const table =
    sheet === undefined ? param && gridSheet(param, paired) : await readSheetFile(sheet, worksheet);
  const source =
    sheet !== undefined && statSync(sheet).isFile() ? { path: realpathSync(sheet), worksheet } : undefined;
  if (table) return { columns: table.columns, rows: table.rows, only, throttle, source };
  if ((only ?? throttle) !== undefined)
    throw problem(
      'invalid',
      '--rows and --throttle are for sweeps.',
      'Add --sheet FILE or --param NAME=VALUES.',
    );
  return undefined;
}
