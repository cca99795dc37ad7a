// The submission form as typed, which need not make a valid request yet.
import { z } from 'zod';
import { OWN_WORDED } from '../../shared/model/carry-over.ts';
import {
  type JobRequestInput,
  randomKey,
  requestSchema,
  type ResourceField,
  RETRY_CAUSES,
  type Sweep,
} from '../../shared/model/request.ts';
import type { ProjectDefaults } from '../../shared/model/project.ts';
import { RESOURCE_NAMES } from '../../shared/model/resource-fields.ts';
import { sessionSchema } from '../../shared/model/session.ts';
import type { Sheet } from '../../shared/model/sweep.ts';
import { templateSchema } from '../../shared/model/template.ts';
import { durationText, numberText, sizeText } from '../ui/typed-values.ts';
import { textOf } from './field-values.ts';

const FIRST_SCRIPT = '#!/bin/bash\nset -euo pipefail\n\necho "Running on $(hostname)"\n';

/** Stands for a line break within an argument, where a real one would start the next. */
export const INNER_LINE_BREAK = '\u2424';

const text = z.string().default('');
const flag = z.boolean().default(false);
const texts = z.array(z.string()).default([]);
const textsByName = z.record(z.string(), z.string()).default({});

interface OpenedSheet extends Omit<Sheet, 'warnings'>, Pick<Sweep, 'source'> {
  title: string;
  /** Drafts of earlier releases have none. */
  warnings?: string[];
  /** The digest of a later version of its file, to which the user preferred these rows. */
  declined?: string;
}

/** Saved as it is, so fields may be added, with a default, but never changed. */
export const draftSchema = z.object({
  /** Stays until the draft is changed or the engine has answered, so sending it twice cannot make two jobs. */
  key: z.string().default(randomKey),
  cluster: z.string(),
  script: z.string().default(FIRST_SCRIPT),
  /** What the script's file held when it was read. */
  fileScript: z.string().optional(),
  /** Why that file could no longer be read, when the user chose to keep the form's script. */
  keptDespite: text,
  fileName: z.string().optional(),
  source: requestSchema.shape.source,
  /** The cluster that a source on a cluster lies on. */
  sourceCluster: text,
  /** The project of which the job gets a copy, and the cluster that it lies on; empty for this computer. */
  codeFolder: text,
  codeCluster: text,
  /** One per line. */
  links: text,
  subfolder: text,
  /** Off for a copy of a job, which holds all its values already. */
  usesProject: z.boolean().default(true),
  /** Of the jobdeck.yaml above the script or the project folder. Its resources and folder show until something is typed over them. */
  project: z.custom<ProjectDefaults | null>().default(null),
  /** By `slotOf`. A field without an entry shows what the script's directives say. */
  typed: textsByName,
  mpi: flag,
  /** One per line, as are the outputs and the staged files. */
  args: text,
  modules: text,
  environment: z.array(z.object({ name: text, value: text, prepend: flag })).default([]),
  after: texts,
  /** These two have no field. A copy of a workflow's job keeps them, and the checks say so. */
  afterEnded: texts,
  logFolder: z.string().optional(),
  session: sessionSchema.extend({ activate: z.string().optional() }).optional(),
  parameters: templateSchema.shape.parameters,
  values: textsByName,
  template: text,

  sweepKind: z.enum(['none', 'grid', 'list', 'sheet']).default('none'),
  grid: text,
  sheet: z.custom<OpenedSheet | null>().default(null),
  only: text,
  throttle: text,

  uploads: z.array(z.object({ from: z.string(), to: text })).default([]),
  outputs: text,
  fetchTo: text,
  overwrite: flag,
  isStaged: flag,
  stageIn: text,
  stageOut: text,
  stageHost: text,
  stageFolder: text,

  maxRunSeconds: text,
  maxOutputMb: text,
  times: text,
  retryOn: z.array(z.enum(RETRY_CAUSES)).default([...RETRY_CAUSES]),
  timeFactor: text,
  memoryFactor: text,
  /** What could not be recovered from the job that this is a copy of. */
  notes: texts,
  /** What the comparison said of the cluster that it moved the draft to. */
  move: z.object({ to: z.string(), leftBehind: texts, notes: texts }).optional(),
  /** The names, such as a QOS, that a move put in the place of those that its cluster lacks. */
  standIns: z
    .array(z.object({ slot: z.string(), was: z.string().optional(), is: z.string().optional() }))
    .optional(),
});

export type Draft = z.output<typeof draftSchema>;

/** What a script's directives can fill in. */
export type Fillable = ResourceField | 'name' | 'workdir';
export const FILLABLE: Fillable[] = ['name', 'workdir', ...RESOURCE_NAMES];

export const isOwnWorded = (field: Fillable): boolean => OWN_WORDED.some((name) => name === field);

/** Text in one scheduler's syntax is kept apart from another's, and is there again on the way back. */
export function slotOf(field: Fillable, family: string): string {
  return isOwnWorded(field) ? `${family}:${field}` : field;
}

export function typedOf(
  { name, workdir, resources }: Pick<JobRequestInput, 'name' | 'workdir' | 'resources'>,
  family: string,
): Draft['typed'] {
  const values = { name, workdir, ...resources };
  return Object.fromEntries(
    FILLABLE.flatMap((field) => {
      const value = values[field];
      return value === undefined ? [] : [[slotOf(field, family), textOf(field, value)]];
    }),
  );
}

export function draftOf(cluster: string, family: string, request: JobRequestInput): Draft {
  const { script, fileName, source, code, guards = {}, retry, sweep, files, staging } = request;
  return draftSchema.parse({
    cluster,
    script,
    fileName,
    source,
    fileScript: source && (source.original ?? script),
    sourceCluster: cluster,
    usesProject: !source && !code,
    codeFolder: code?.folder,
    codeCluster: code?.side === 'cluster' ? cluster : '',
    links: code?.links?.join('\n'),
    subfolder: code?.subfolder,
    typed: typedOf(request, family),
    mpi: request.mpi,
    // The last line break is what tells an empty last argument from none.
    args: request.args
      ?.map((argument) => argument.replaceAll('\n', INNER_LINE_BREAK))
      .join('\n')
      .concat(request.args.at(-1) === '' ? '\n' : ''),
    modules: request.modules?.join(' '),
    environment: request.environment,
    after: request.after,
    afterEnded: request.afterEnded,
    logFolder: request.logFolder,
    session: request.session,
    sweepKind: sweep && 'sheet',
    sheet: sweep && {
      title: 'Copied rows',
      columns: sweep.columns,
      rows: sweep.rows,
      source: sweep.source,
      notes: [],
    },
    only: sweep?.only,
    throttle: numberText(sweep?.throttle),
    uploads: files?.inputs,
    outputs: request.outputs?.join('\n'),
    fetchTo: files?.fetchTo,
    overwrite: files?.overwrite,
    isStaged: staging !== undefined,
    stageIn: staging?.inputs?.join('\n'),
    stageOut: staging?.outputs?.join('\n'),
    stageHost: staging?.host,
    stageFolder: staging?.folder,
    maxRunSeconds: durationText(guards.maxRunSeconds),
    maxOutputMb: sizeText(guards.maxOutputMb),
    times: numberText(retry?.times),
    retryOn: retry?.on,
    timeFactor: numberText(retry?.timeFactor),
    memoryFactor: numberText(retry?.memoryFactor),
  });
}

export const isBlank = ({ script }: Draft): boolean => script === FIRST_SCRIPT;

export const hasTypedScript = ({ script, fileScript }: Draft): boolean =>
  script !== fileScript && script !== FIRST_SCRIPT && script.trim() !== '';

export function titleOf({ typed, fileName, script }: Draft): string {
  const command = script.split('\n').findLast((line) => /^\s*[^#\s]/.test(line));
  return (typed.name?.trim() || fileName || command?.trim() || 'Untitled').slice(0, 80);
}
