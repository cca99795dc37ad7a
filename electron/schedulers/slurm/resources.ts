// The neutral resources in sbatch's words, and back.
import { formatClock } from '../../../shared/format/duration.ts';
import { type ResourceField, type Resources, resourcesSchema } from '../../../shared/model/request.ts';
import { parseMegabytes } from '../../../shared/format/size.ts';
import { inWholeMinutes } from '../notation.ts';
import { gpusIn, gpusOf, otherThanGpus } from './gres.ts';
import { limitOf } from './values.ts';

export type Flags = Record<string, string | number | null | undefined>;
type Options = Map<string, string>;

export const GPU_OPTIONS = ['gpus-per-node', 'gpus', 'gpus-per-task', 'gpus-per-socket'];
export const TASKS_PER = [
  'ntasks-per-node',
  'tasks-per-node',
  'ntasks-per-socket',
  'ntasks-per-core',
  'ntasks-per-gpu',
];

/** Most directives give way to a flag. These would be refused beside it, or added to it, so they are taken out. */
const RIVALS: Partial<Record<ResourceField, Record<string, string>>> = {
  // Each with the variable that stands for it in a profile.
  memoryMb: { 'mem-per-cpu': 'SBATCH_MEM_PER_CPU', 'mem-per-gpu': 'SBATCH_MEM_PER_GPU' },
  memoryPerCpuMb: { mem: 'SBATCH_MEM_PER_NODE', 'mem-per-gpu': 'SBATCH_MEM_PER_GPU' },
  cpus: { 'cpus-per-gpu': 'SBATCH_CPUS_PER_GPU' },
  gpus: {
    gpus: 'SBATCH_GPUS',
    'gpus-per-node': 'SBATCH_GPUS_PER_NODE',
    'gpus-per-task': 'SBATCH_GPUS_PER_TASK',
    'gpus-per-socket': 'SBATCH_GPUS_PER_SOCKET',
  },
};

/** sbatch refuses these, or ignores them, in a job without GPUs. */
export const NEED_GPUS: Record<string, string> = {
  'cpus-per-gpu': 'SBATCH_CPUS_PER_GPU',
  'mem-per-gpu': 'SBATCH_MEM_PER_GPU',
  'ntasks-per-gpu': 'SBATCH_NTASKS_PER_GPU',
  'gpu-bind': 'SBATCH_GPU_BIND',
  'gpu-freq': 'SBATCH_GPU_FREQ',
};

export function rivalsOf(resources: Resources): { options: string[]; variables: string[] } {
  const rivals = Object.entries(RIVALS).flatMap(([field, names]) =>
    resources[field as ResourceField] === undefined ? [] : Object.entries(names),
  );
  // No flag says "no GPUs". `gresFlag` asks again for the script's other generic resources.
  if (resources.gpus === 0) rivals.push(['gres', 'SBATCH_GRES'], ...Object.entries(NEED_GPUS));
  return { options: rivals.map(([name]) => name), variables: rivals.map(([, variable]) => variable) };
}

/** The form gives only a number, so the script's type of GPU and its other generic resources stay. */
function gresFlag(count: number, options: Options): string {
  const gres = options.get('gres') ?? '';
  if (count === 0) return otherThanGpus(gres).join(',');
  const asked = [...gpusIn(gres), ...GPU_OPTIONS.map((name) => gpusOf(options.get(name) ?? ''))];
  const type = asked.find((gpus) => gpus.type)?.type;
  return [type ? `gpu:${type}:${count}` : `gpu:${count}`, ...otherThanGpus(gres)].join(',');
}

export function resourceFlags(resources: Resources, options: Options): Flags {
  const { walltimeSeconds, memoryMb, memoryPerCpuMb, gpus, startAt, mail } = resources;
  return {
    partition: resources.queue,
    account: resources.account,
    qos: resources.qos,
    reservation: resources.reservation,
    time: walltimeSeconds && formatClock(walltimeSeconds),
    nodes: resources.nodes,
    ntasks: resources.tasks,
    'cpus-per-task': resources.cpus,
    mem: memoryMb && `${memoryMb}M`,
    'mem-per-cpu': memoryPerCpuMb && `${memoryPerCpuMb}M`,
    gres: gpus === undefined ? null : gresFlag(gpus, options),
    constraint: resources.constraint,
    nice: resources.nice,
    // Epoch seconds: a date would be read in the cluster's zone, and setting TZ would reach the job.
    begin: startAt && `uts${Math.ceil(Date.parse(startAt) / 1000)}`,
    'mail-user': mail,
    'mail-type': mail && !sendsMail(options) ? 'END,FAIL' : null,
    image: resources.shifterImage,
  };
}

export function sendsMail(options: Options): boolean {
  return !/^(none)?$/i.test(options.get('mail-type') ?? '');
}

const count = (value: string): number | null => (/^\d+$/.test(value) ? Number(value) : null);
const text = (value: string): string => value;

function soleGpuCount(gres: string): number | null {
  const [gpus, ...others] = gpusIn(gres);
  return gpus && others.length === 0 ? gpus.count : null;
}

function isOnOneNode(options: Options): boolean {
  const isSpread = [...TASKS_PER, 'gpus-per-task', 'nodelist', 'nodefile'].some((name) => options.has(name));
  return (options.get('nodes') ?? (isSpread ? null : (options.get('ntasks') ?? '1'))) === '1';
}

/** sbatch gives no node to a job that has no task for it. */
function nodeCount(value: string, options: Options): number | null {
  return Number(value) > Number(options.get('ntasks')) ? null : count(value);
}

/** The options that ask for GPUs. */
export function gpuOptionsIn(options: Options): string[] {
  return [
    ...GPU_OPTIONS.filter((name) => options.has(name)),
    ...(gpusIn(options.get('gres') ?? '').length > 0 ? ['gres'] : []),
    ...(/\bgpu\b/.test(options.get('tres-per-task') ?? '') ? ['tres-per-task'] : []),
  ];
}

/** A reader gives null for a value that has no neutral form, such as a range of nodes or a list of partitions. */
export const READERS: Record<
  string,
  [ResourceField, (value: string, options: Options) => string | number | null]
> = {
  partition: ['queue', (value) => (value.includes(',') ? null : value)],
  account: ['account', text],
  qos: ['qos', text],
  reservation: ['reservation', text],
  time: ['walltimeSeconds', (value) => inWholeMinutes(limitOf(value) ?? 0)],
  nodes: ['nodes', nodeCount],
  ntasks: ['tasks', count],
  'cpus-per-task': ['cpus', count],
  mem: ['memoryMb', parseMegabytes],
  'mem-per-cpu': ['memoryPerCpuMb', parseMegabytes],
  gres: ['gpus', soleGpuCount],
  'gpus-per-node': ['gpus', (value) => (value.includes(',') ? null : gpusOf(value).count)],
  gpus: [
    'gpus',
    (value, options) => (isOnOneNode(options) && !value.includes(',') ? gpusOf(value).count : null),
  ],
  constraint: ['constraint', text],
  nice: ['nice', count],
  'mail-user': ['mail', (value, options) => (sendsMail(options) ? value : null)],
};

/** `mapped` names the options that the resources say all of. */
export function resourcesIn(options: Options): { resources: Resources; mapped: Set<string> } {
  const resources: Resources = {};
  const mapped = new Set<string>();
  for (const [name, [field, read]] of Object.entries(READERS)) {
    const value = options.get(name);
    // Several ways of asking for GPUs add up to no one number.
    if (!value || (field === 'gpus' && gpuOptionsIn(options).length > 1)) continue;
    const { data } = resourcesSchema.safeParse({ [field]: read(value, options) });
    if (!data) continue;
    Object.assign(resources, data);
    if (field !== 'gpus' || /^(gpu:?)?\d*$/.test(value)) mapped.add(name);
  }
  return { resources, mapped };
}
