// What a job can ask for, in no scheduler's words. The request's schema, the form, the command line's options,
// the keys of a workflow file and the carry-over between schedulers all follow this table.
import { z } from 'zod';
import { megabytes, seconds, shellLines, singleLine, wholeNumber } from './value-schemas.ts';

export type ResourceKind = 'text' | 'lines' | 'count' | 'duration' | 'size' | 'instant';

interface ResourceFacts {
  schema: z.ZodType<string | number>;
  /** How the value is typed and shown. */
  kind: ResourceKind;
  /** Completes "cannot ask for". */
  noun: string;
  /** The command line's option, and with `_` for `-` the key in a workflow file. */
  flag: string;
  help: string;
  /** What the empty field shows in the form, if not "Default". */
  placeholder?: string;
  hint?: string;
  /** It is written in one scheduler's syntax, and so means nothing to another. */
  isOwnWorded?: true;
}

export const PART_FIELDS = ['maxParts', 'warnSeconds', 'warnSignal'] as const;
/** Where a click, rather than a number, asks for a job to continue. */
export const USUAL_PARTS = 5;
/** Not TERM, as srun and mpirun take that for an order to kill their tasks. */
export const WARNING_SIGNALS = ['USR1', 'USR2'] as const;

/** The names are stored, so fields may be added but never changed. */
const FIELDS = {
  queue: {
    schema: singleLine,
    kind: 'text',
    noun: 'a queue',
    flag: 'queue',
    help: 'queue or partition',
  },
  account: {
    schema: singleLine,
    kind: 'text',
    noun: 'an account',
    flag: 'account',
    help: 'account or project to charge',
  },
  walltimeSeconds: {
    schema: seconds,
    kind: 'duration',
    noun: 'a walltime',
    flag: 'time',
    help: 'walltime, such as 90m, 2h30 or 1-12:00:00',
    hint: 'Such as 90m or 2h30',
  },
  maxParts: {
    schema: wholeNumber(1, 1000),
    kind: 'count',
    noun: 'continuing past the time limit',
    flag: 'continue',
    help: 'start again after a time limit, preemption or lost node, in at most this many parts',
    placeholder: '',
    hint: 'Each has the whole walltime',
  },
  warnSeconds: {
    schema: seconds,
    kind: 'duration',
    noun: 'a warning before the time limit',
    flag: 'warn-before',
    help: 'signal the program this long before each part ends, such as 5m',
    placeholder: 'No warning',
    hint: 'Such as 5m',
  },
  warnSignal: {
    schema: z.enum(WARNING_SIGNALS, `must be one of ${WARNING_SIGNALS.join(', ')}`),
    kind: 'text',
    noun: 'a warning signal',
    flag: 'warn-signal',
    help: 'that signal: USR1 (the default) or USR2',
    placeholder: 'USR1',
  },
  nodes: {
    schema: wholeNumber(1, 100_000),
    kind: 'count',
    noun: 'a number of nodes',
    flag: 'nodes',
    help: 'nodes',
    placeholder: 'As needed',
  },
  tasks: {
    schema: wholeNumber(1, 10_000_000),
    kind: 'count',
    noun: 'a number of tasks',
    flag: 'tasks',
    help: 'tasks (MPI ranks) in all',
    placeholder: 'One per node',
  },
  cpus: {
    schema: wholeNumber(1, 100_000),
    kind: 'count',
    noun: 'CPUs',
    flag: 'cpus',
    help: 'CPUs per task; without a scheduler, slots',
    placeholder: '1',
  },
  memoryMb: {
    schema: megabytes,
    kind: 'size',
    noun: 'memory',
    flag: 'memory',
    help: 'memory per node, such as 4G',
    hint: 'Such as 4G or 4000 MB',
  },
  memoryPerCpuMb: {
    schema: megabytes,
    kind: 'size',
    noun: 'memory per CPU',
    flag: 'memory-per-cpu',
    help: 'memory per CPU, such as 500M',
    hint: 'Instead of per node',
  },
  gpus: {
    schema: wholeNumber(0, 1000),
    kind: 'count',
    noun: 'GPUs',
    flag: 'gpus',
    help: 'GPUs per node',
    placeholder: '0',
  },
  constraint: {
    schema: singleLine,
    kind: 'text',
    noun: 'a node constraint',
    flag: 'constraint',
    help: 'which nodes will do, in the scheduler’s syntax',
    placeholder: 'Any node',
    isOwnWorded: true,
  },
  qos: {
    schema: singleLine,
    kind: 'text',
    noun: 'a QOS',
    flag: 'qos',
    help: 'quality of service',
  },
  reservation: {
    schema: singleLine,
    kind: 'text',
    noun: 'a reservation',
    flag: 'reservation',
    help: 'reservation to run in',
    placeholder: 'None',
  },
  parallelEnvironment: {
    schema: singleLine,
    kind: 'text',
    noun: 'a parallel environment',
    flag: 'parallel-environment',
    help: 'parallel environment',
  },
  nice: {
    schema: wholeNumber(1, 1000),
    kind: 'count',
    noun: 'a lower priority',
    flag: 'nice',
    help: 'how far to lower its priority',
    placeholder: '0',
    hint: 'Lets other jobs go first',
  },
  startAt: {
    schema: z.iso.datetime('must be a date and time'),
    kind: 'instant',
    noun: 'a start time',
    flag: 'start-at',
    help: 'not before this time on your clock, such as 2030-01-31 18:00',
    placeholder: '2030-01-31 18:00',
    hint: 'Not before, on your clock',
  },
  mail: {
    schema: singleLine.regex(/^\w[^\s,]*$/, 'must be one address or login name'),
    kind: 'text',
    noun: 'mail',
    flag: 'mail',
    help: 'address to tell when it ends or fails',
    placeholder: 'Nobody',
    hint: 'Told when it ends or fails',
  },
  apptainerImage: {
    schema: singleLine,
    kind: 'text',
    noun: 'an Apptainer image',
    flag: 'apptainer',
    help: 'run the script in this Apptainer image',
    placeholder: 'None',
    hint: 'A .sif file on the cluster, or a docker:// address',
  },
  shifterImage: {
    schema: singleLine,
    kind: 'text',
    noun: 'a Shifter image',
    flag: 'shifter',
    help: 'run the script in this Shifter image',
    placeholder: 'None',
  },
  options: {
    schema: shellLines,
    kind: 'lines',
    noun: 'scheduler options',
    flag: 'scheduler-options',
    help: 'more of the scheduler’s own options, as in a directive',
    placeholder: '',
    hint: 'One per line, as in a directive',
    isOwnWorded: true,
  },
} satisfies Record<string, ResourceFacts>;

export type ResourceField = keyof typeof FIELDS;

export const RESOURCE_FIELDS: Record<ResourceField, ResourceFacts> = FIELDS;
export const RESOURCE_NAMES = Object.keys(FIELDS) as ResourceField[];

type Shape = { [Field in ResourceField]: z.ZodOptional<(typeof FIELDS)[Field]['schema']> };

export const resourcesSchema = z.strictObject(
  Object.fromEntries(RESOURCE_NAMES.map((field) => [field, FIELDS[field].schema.optional()])) as Shape,
);

export type Resources = z.output<typeof resourcesSchema>;

/** Ways to ask for the same thing. A job can use only one of each group. */
const ALTERNATIVES: ResourceField[][] = [['memoryMb', 'memoryPerCpuMb']];

/** The fields that a value in this one replaces. */
export function alternativesTo(field: string): ResourceField[] {
  const group = ALTERNATIVES.find((fields) => fields.some((name) => name === field));
  return group?.filter((name) => name !== field) ?? [];
}

/** Lays `chosen` over what a script, a default or an earlier run asks for. A field also replaces its alternatives. */
export function overrideResources(base: Resources, chosen: Resources): Resources {
  const entries = RESOURCE_NAMES.map((field) => {
    const isReplaced = alternativesTo(field).some((other) => chosen[other] !== undefined);
    return [field, chosen[field] ?? (isReplaced ? undefined : base[field])] as const;
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Reads `2030-01-31 18:00` on this computer's clock, or an ISO 8601 instant. */
export function parseInstant(text: string): string | null {
  const [, day, time = '00:00'] = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d\S*))?$/.exec(text.trim()) ?? [];
  const instant = new Date(`${day}T${time}`);
  // Date takes 30 February for a day in March.
  return Number.isNaN(instant.getTime()) || !new Date(`${day}T00:00Z`).toISOString().startsWith(`${day}`)
    ? null
    : instant.toISOString();
}
