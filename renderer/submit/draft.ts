// The submission form as typed, and its conversion to and from a request.
import type { SchedulerInfo } from '../../shared/cluster.ts';
import {
  type JobRequest,
  type JobRequestInput,
  RETRY_CAUSES,
  type RetryCause,
} from '../../shared/request.ts';
import { nonEmptyLines } from '../../shared/shell.ts';
import {
  COUNT,
  DURATION,
  durationText,
  FACTOR,
  numberText,
  optionalText,
  optionalValue,
  SIZE,
  sizeText,
  type ValueKind,
} from '../ui/typed-values.ts';

type ResourceField = 'queue' | 'account' | 'walltimeSeconds' | 'cpus' | 'memoryMb' | 'gpus';

export interface Draft
  extends Record<ResourceField, string>, Pick<JobRequest, 'script' | 'fileName' | 'source'> {
  cluster: string;
  name: string;
  workdir: string;
  /** One per line, as are `outputs`. */
  args: string;
  outputs: string;
  maxRunSeconds: string;
  maxOutputMb: string;
  times: string;
  retryOn: RetryCause[];
  timeFactor: string;
  memoryFactor: string;
}

export function draftOf(cluster: string, request: JobRequestInput): Draft {
  const { script, fileName, source, resources = {}, guards = {}, retry } = request;
  return {
    cluster,
    script,
    fileName,
    source,
    name: request.name ?? '',
    workdir: request.workdir ?? '',
    args: request.args?.join('\n') ?? '',
    outputs: request.outputs?.join('\n') ?? '',
    queue: resources.queue ?? '',
    account: resources.account ?? '',
    walltimeSeconds: durationText(resources.walltimeSeconds),
    cpus: numberText(resources.cpus),
    memoryMb: sizeText(resources.memoryMb),
    gpus: numberText(resources.gpus),
    maxRunSeconds: durationText(guards.maxRunSeconds),
    maxOutputMb: sizeText(guards.maxOutputMb),
    times: numberText(retry?.times),
    retryOn: retry?.on ?? [...RETRY_CAUSES],
    timeFactor: numberText(retry?.timeFactor),
    memoryFactor: numberText(retry?.memoryFactor),
  };
}

/** Throws for a field that cannot be read. Fields that the form hides for this scheduler are left out. */
export function requestOf(draft: Draft, { fields }: SchedulerInfo): JobRequestInput {
  const value = (
    kind: ValueKind,
    field: ResourceField | 'maxRunSeconds' | 'maxOutputMb' | 'times' | 'timeFactor' | 'memoryFactor',
  ): number | undefined => optionalValue(kind, draft[field], field);
  const amount = (kind: ValueKind, field: ResourceField): number | undefined =>
    fields[field] ? value(kind, field) : undefined;
  const text = (field: ResourceField): string | undefined =>
    fields[field] ? optionalText(draft[field]) : undefined;
  const times = value(COUNT, 'times');
  return {
    script: draft.script,
    fileName: draft.fileName,
    source: draft.source,
    name: optionalText(draft.name),
    workdir: optionalText(draft.workdir),
    args: draft.args === '' ? [] : draft.args.replace(/\n$/, '').split('\n'),
    outputs: nonEmptyLines(draft.outputs),
    resources: {
      queue: text('queue'),
      account: text('account'),
      walltimeSeconds: amount(DURATION, 'walltimeSeconds'),
      cpus: amount(COUNT, 'cpus'),
      memoryMb: amount(SIZE, 'memoryMb'),
      gpus: amount(COUNT, 'gpus') || undefined,
    },
    guards: { maxRunSeconds: value(DURATION, 'maxRunSeconds'), maxOutputMb: value(SIZE, 'maxOutputMb') },
    retry: times
      ? {
          times,
          on: draft.retryOn,
          timeFactor: value(FACTOR, 'timeFactor'),
          memoryFactor: value(FACTOR, 'memoryFactor'),
        }
      : undefined,
  };
}
