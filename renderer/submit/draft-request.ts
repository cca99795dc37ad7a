// Turns the form into a request for one cluster.
import { describeResource, fitTo, OWN_WORDED } from '../../shared/model/carry-over.ts';
import { clusterLabel, type SchedulerInfo } from '../../shared/model/cluster.ts';
import { describeIssue } from '../../shared/api/contract.ts';
import { JobdeckError, problem } from '../../shared/model/failure.ts';
import {
  type JobRequestInput,
  requestSchema,
  type ResourceField,
  type Resources,
  resourcesSchema,
  type Sweep,
  variableName,
} from '../../shared/model/request.ts';
import type { AttributedReading, FieldReading } from '../../shared/model/script-reading.ts';
import { nonEmptyLines } from '../../shared/format/shell.ts';
import { gridSheet, rowsToRun, type Sheet, sheetProblem } from '../../shared/model/sweep.ts';
import { parameterVariables } from '../../shared/model/template.ts';
import { refuseSharedNames } from '../../shared/model/variables.ts';
import { alternativesTo, RESOURCE_NAMES } from '../../shared/model/resource-fields.ts';
import { COUNT, DURATION, FACTOR, optionalText, optionalValue, SIZE } from '../ui/typed-values.ts';
import { type Draft, FILLABLE, type Fillable, INNER_LINE_BREAK, isOwnWorded, slotOf } from './draft.ts';
import { codeOf, projectValue } from './draft-project.ts';
import { valueOf } from './field-values.ts';

export const NOTHING_READ: FieldReading = { script: null, byOptions: {}, rounded: {} };

export const isOffered = (field: Fillable, { fields }: SchedulerInfo): boolean =>
  field === 'name' || field === 'workdir' || fields[field] !== undefined;

/** What the script's directives put in a field. Either way of asking for memory replaces the other. */
export function scriptValue(
  field: Fillable,
  typed: Draft['typed'],
  reading: AttributedReading | null,
): string | number | undefined {
  const isReplaced = alternativesTo(field).some((other) => typed[other]?.trim());
  if (!reading || (!reading.isNative && isOwnWorded(field)) || isReplaced) return undefined;
  return field === 'name' || field === 'workdir' ? reading[field] : reading.resources[field];
}

/** Those that can be read so far. */
export function typedResources({ typed }: Draft, scheduler: SchedulerInfo): Resources {
  const read = (field: ResourceField): Resources | undefined => {
    try {
      return resourcesSchema.parse({ [field]: valueOf(field, typed[slotOf(field, scheduler.family)] ?? '') });
    } catch {
      return undefined;
    }
  };
  return Object.assign({}, ...RESOURCE_NAMES.filter((field) => isOffered(field, scheduler)).map(read));
}

function filledIn(
  draft: Draft,
  scheduler: SchedulerInfo,
  fields: FieldReading,
): Pick<JobRequestInput, 'name' | 'workdir' | 'createWorkdir' | 'resources'> {
  const [{ typed }, reading] = [draft, fields.script];
  const read = (field: Fillable): string | number | undefined => {
    const text = typed[slotOf(field, scheduler.family)];
    const written = scriptValue(field, typed, reading);
    // A scheduler reads its own directives, with every nicety that the form has no field for.
    const translated = !reading?.isNative && isOffered(field, scheduler) ? written : undefined;
    if (text === undefined) return translated ?? projectValue(field, draft, fields);
    try {
      const value = valueOf(field, text);
      const isNone = value === 0 && field === 'nice' && !(reading?.isNative && written);
      return isNone ? undefined : value;
    } catch (error) {
      // A field that is not shown could not be corrected.
      if (isOffered(field, scheduler)) throw error;
      return undefined;
    }
  };
  const entries = FILLABLE.map((field) => [field, read(field)]).filter(([, value]) => value !== undefined);
  const { name, workdir, ...resources } = Object.fromEntries(entries);
  // The project has named its folder, so there is no slip of the keyboard to guard against.
  const createWorkdir = typed.workdir === undefined && projectValue('workdir', draft, fields) !== undefined;
  return { name, workdir, createWorkdir, resources };
}

/** Null where there is no sweep, or nothing of it yet. Throws for parameters that cannot be read. */
export function sheetOf({
  sweepKind,
  grid,
  sheet,
}: Pick<Draft, 'sweepKind' | 'grid' | 'sheet'>): Sheet | null {
  if (sweepKind === 'none') return null;
  if (sweepKind === 'sheet') return sheet && { warnings: [], ...sheet };
  return grid.trim() === '' ? null : gridSheet(nonEmptyLines(grid), sweepKind === 'list');
}

function sweepOf(draft: Draft): Sweep | undefined {
  if (draft.sweepKind === 'none') return undefined;
  const sheet = sheetOf(draft);
  if (!sheet) throw sheetProblem('The sweep has no rows yet.', 'Give it some, or choose “One job”.');
  const { columns, rows } = sheet;
  const only = optionalText(draft.only.replaceAll(' ', ''));
  // Refuses rows that the sheet does not have.
  rowsToRun({ rows, only });
  const throttle = optionalValue(COUNT, draft.throttle, 'throttle') || undefined;
  return {
    columns,
    rows,
    only,
    throttle,
    source: draft.sweepKind === 'sheet' ? draft.sheet?.source : undefined,
  };
}

function variablesOf({ environment }: Draft): Draft['environment'] {
  return environment
    .filter(({ name, value }) => name.trim() !== '' || value !== '')
    .map((variable) => {
      const { data: name, error } = variableName.safeParse(variable.name.trim());
      if (name) return { ...variable, name };
      const message = `The variable name “${variable.name}” ${error?.issues[0]?.message}.`;
      throw problem('invalid', message, 'Rename or remove it.', 'environment');
    });
}

export const argumentsOf = (args: string): string[] =>
  args === ''
    ? []
    : args
        .replace(/\n$/, '')
        .split('\n')
        .map((line) => line.replaceAll(INNER_LINE_BREAK, '\n'));

const isSourceElsewhere = ({ source, sourceCluster, cluster }: Draft): boolean =>
  source?.side === 'cluster' && sourceCluster !== cluster;

function sourceOf(draft: Draft): Draft['source'] {
  const { source, script, fileScript } = draft;
  if (!source || isSourceElsewhere(draft)) return undefined;
  return { ...source, original: fileScript === script ? undefined : fileScript };
}

/** All that was asked for, whether or not this scheduler can express it. Throws for a field that cannot be read. */
export function neutralRequest(
  draft: Draft,
  scheduler: SchedulerInfo,
  fields: FieldReading,
): JobRequestInput {
  const times = optionalValue(COUNT, draft.times, 'times');
  const inputs = draft.uploads.map(({ from, to }) => ({ from, to: optionalText(to) }));
  const fetchTo = optionalText(draft.fetchTo);
  const [variables, sweep] = [variablesOf(draft), sweepOf(draft)];
  refuseSharedNames(variables, { columns: sweep?.columns, parameters: draft.parameters });
  // The form shows such a parameter as set by the sweep.
  const parameters = draft.parameters.filter(({ name }) => !sweep?.columns.includes(name));
  return {
    script: draft.script,
    fileName: draft.fileName,
    source: sourceOf(draft),
    code: codeOf(draft),
    ...filledIn(draft, scheduler, fields),
    mpi: draft.mpi,
    args: argumentsOf(draft.args),
    modules: draft.modules.match(/\S+/g) ?? [],
    environment: [...variables, ...parameterVariables(parameters, draft.values)],
    after: draft.after,
    afterEnded: draft.afterEnded.length > 0 ? draft.afterEnded : undefined,
    logFolder: draft.logFolder,
    session: draft.session && { ...draft.session, activate: optionalText(draft.session.activate ?? '') },
    sweep,
    outputs: nonEmptyLines(draft.outputs),
    files: inputs.length > 0 || fetchTo ? { inputs, fetchTo, overwrite: draft.overwrite } : undefined,
    staging: draft.isStaged
      ? {
          inputs: nonEmptyLines(draft.stageIn),
          outputs: nonEmptyLines(draft.stageOut),
          host: optionalText(draft.stageHost),
          folder: optionalText(draft.stageFolder),
        }
      : undefined,
    guards: {
      maxRunSeconds: optionalValue(DURATION, draft.maxRunSeconds, 'maxRunSeconds'),
      maxOutputMb: optionalValue(SIZE, draft.maxOutputMb, 'maxOutputMb'),
    },
    retry: times
      ? {
          times,
          on: draft.retryOn,
          timeFactor: optionalValue(FACTOR, draft.timeFactor, 'timeFactor'),
          memoryFactor: optionalValue(FACTOR, draft.memoryFactor, 'memoryFactor'),
        }
      : undefined,
  };
}

/** Two rows tell a check as much as 200,000. */
export function withFewRows(request: JobRequestInput): JobRequestInput {
  const { sweep } = request;
  return { ...request, sweep: sweep && { ...sweep, rows: sweep.rows.slice(0, 2), only: undefined } };
}

function otherSchedulersWords({ typed }: Draft, { family }: SchedulerInfo): string[] {
  return Object.entries(typed).flatMap(([slot, text]) => {
    const field = OWN_WORDED.find((name) => slot.endsWith(`:${name}`));
    return field && slot !== slotOf(field, family) && text.trim() ? describeResource(field, text.trim()) : [];
  });
}

/** The request for the draft's cluster, and in words what of the form does not carry over to it. */
export function requestOf(
  draft: Draft,
  scheduler: SchedulerInfo,
  fields: FieldReading,
): { request: JobRequestInput; leftOut: string[] } {
  const { request, leftOut } = fitTo(scheduler, neutralRequest(draft, scheduler, fields));
  const { error } = requestSchema.safeParse(withFewRows(request));
  if (error) throw new JobdeckError(describeIssue(error));
  const folder = `the script’s folder on ${clusterLabel(draft.sourceCluster)} (${draft.source?.folder})`;
  return {
    request,
    leftOut: [
      ...leftOut,
      ...otherSchedulersWords(draft, scheduler),
      ...(isSourceElsewhere(draft) && !request.workdir && !request.code ? [folder] : []),
    ],
  };
}
