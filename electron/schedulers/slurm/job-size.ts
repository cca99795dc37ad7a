// What Slurm gives a job, which is what it charges for, and often more than was asked.
import { parseMegabytes } from '../../../shared/format/size.ts';
import { type Gpus, gpusIn, gpusOf, otherThanGpus } from './gres.ts';
import { expandHosts } from './hostlist.ts';
import { flagsIn, type NodeKind, type Settings } from './site.ts';
import type { Tres } from './tres.ts';

type Options = Map<string, string>;

interface Place {
  config: Settings;
  partition: Settings;
  kind: NodeKind;
}

export interface JobSize {
  held: Tres;
  /** Such nodes can run it. */
  fits: boolean;
  isWholeNode: boolean;
  /** It was counted on the fewest nodes, and Slurm may take more. */
  maySpread: boolean;
}

/** Of a range such as `2-4`, the most. */
function countOf(options: Options, name: string): number | null {
  return Number(/\d+$/.exec(options.get(name) ?? '')?.[0]) || null;
}

/** The partition's, or else the cluster's. */
function defaultOf({ config, partition }: Place, name: 'DefCpuPerGPU' | 'DefMemPerGPU'): number | null {
  const pattern = new RegExp(`${name}=(\\d+)`, 'i');
  return Number(pattern.exec(`${partition.JobDefaults} ${config.JobDefaults}`)?.[1]) || null;
}

/** A partition's setting for each node or each CPU hides both of the cluster's. */
function memorySetting(place: Place, name: 'DefMem' | 'MaxMem'): { perCpu: number; perNode: number } {
  const [own, shared] = [place.partition, place.config].map((settings) => ({
    perCpu: Number(settings[`${name}PerCPU`]) || 0,
    perNode: Number(settings[`${name}PerNode`]) || 0,
  }));
  return own!.perCpu || own!.perNode ? own! : shared!;
}

function gpusAsked(options: Options): Record<'node' | 'task' | 'socket' | 'job', Gpus[]> {
  const listed = (name: string): Gpus[] => (options.get(name)?.split(',') ?? []).map(gpusOf);
  return {
    node: [...gpusIn(options.get('gres') ?? ''), ...listed('gpus-per-node')],
    task: [...listed('gpus-per-task'), ...gpusIn(options.get('tres-per-task')?.replaceAll('=', ':') ?? '')],
    socket: listed('gpus-per-socket'),
    job: listed('gpus'),
  };
}

const total = (gpus: Gpus[]): number => gpus.reduce((sum, { count }) => sum + count, 0);

/** A constraint with counts or brackets rules out no node, so that the cost is not too low. */
function hasFeatures({ features }: NodeKind, constraint = ''): boolean {
  if (!/^[\w.&,-]+$|^[\w.|-]+$/.test(constraint)) return true;
  return constraint.split('|').some((all) => all.split(/[&,]/).every((name) => features.includes(name)));
}

function takesWholeNodes(options: Options, { config, partition }: Place): boolean {
  return (
    options.get('exclusive') === '' ||
    partition.OverSubscribe === 'EXCLUSIVE' ||
    /^(NODE|TOPO)$/.test(partition.Exclusive ?? '') ||
    config.SelectType === 'select/linear'
  );
}

/** Licences, and generic resources other than GPUs. */
function extrasOf(options: Options, nodes: number): [string, number][] {
  const counted = (kind: string, entry: string, times: number): [string, number] => {
    const [name, ...rest] = entry.toLowerCase().split(':');
    return [`${kind}/${name}`, times * (Number(rest.at(-1)) || 1)];
  };
  return [
    ...(options.get('licenses')?.split(/[,|]/) ?? []).map((entry) => counted('license', entry, 1)),
    ...otherThanGpus(options.get('gres') ?? '').map((entry) => counted('gres', entry, nodes)),
  ];
}

/** In MB, over all nodes. */
function memoryOf(
  options: Options,
  place: Place,
  { nodes, cpus, gpus }: Record<'nodes' | 'cpus' | 'gpus', number>,
): number {
  const given = (name: string): number | null => parseMegabytes(options.get(name) ?? '');
  const whole = nodes * place.kind.memoryMb;
  const perNode = given('mem');
  if (perNode !== null) return nodes * perNode || whole;
  const perCpu = given('mem-per-cpu');
  if (perCpu !== null) return cpus * perCpu || whole;
  const perGpu = given('mem-per-gpu') ?? defaultOf(place, 'DefMemPerGPU');
  if (perGpu && gpus > 0) return gpus * perGpu;
  const usual = memorySetting(place, 'DefMem');
  return cpus * usual.perCpu || nodes * usual.perNode || whole;
}

/** One component of a job, on nodes of one kind. */
export function sizeOn(options: Options, place: Place): JobSize {
  const { config, partition, kind } = place;
  const count = (name: string): number | null => countOf(options, name);
  const asked = gpusAsked(options);
  const selection = flagsIn(`${config.SelectTypeParameters},${partition.SelectTypeParameters}`);
  const nodeGpus = total(kind.gpus);

  const namedNodes = Math.max(count('nodes') ?? 0, expandHosts(options.get('nodelist') ?? '').length) || null;
  const tasksPerNode = count('ntasks-per-node') ?? count('tasks-per-node');
  const gpusPerNode = total(asked.node) + total(asked.socket) * (count('sockets-per-node') ?? 1);
  const tasks =
    count('ntasks') ??
    (Math.ceil(total(asked.job) / (total(asked.task) || Infinity)) ||
      (count('ntasks-per-gpu') ?? 0) * (total(asked.job) + gpusPerNode * (namedNodes ?? 1)) ||
      (namedNodes ?? 1) * (tasksPerNode ?? 1));
  const spreadGpus = total(asked.job) || total(asked.task) * tasks;

  const skipsThreads =
    options.get('hint') === 'nomultithread' || count('threads-per-core') === 1 ? kind.threadsPerCore : 1;
  const hasOwnCore = count('ntasks-per-core') === 1 || selection.includes('CR_ONE_TASK_PER_CORE');
  const perTask = Math.max(
    (count('cpus-per-task') ?? 1) * skipsThreads,
    hasOwnCore ? kind.threadsPerCore : 1,
  );
  const fewestNodes = Math.max(
    Math.ceil(tasks / (tasksPerNode ?? Math.max(1, Math.floor(kind.cpus / perTask)))),
    Math.ceil(spreadGpus / (nodeGpus || Infinity)),
  );
  const nodes = Math.max(
    Math.min(namedNodes ?? fewestNodes, count('ntasks') ?? Infinity),
    Number(partition.MinNodes) || 1,
  );

  const askedGpus = spreadGpus || gpusPerNode * nodes;
  const perGpu = count('cpus-per-gpu') ?? (count('cpus-per-task') ? 0 : defaultOf(place, 'DefCpuPerGPU'));
  const askedCpus = Math.max(tasks * perTask, askedGpus * (perGpu ?? 0), nodes * (count('mincpus') ?? 1));
  // Slurm hands out whole cores or sockets, and adds CPUs until the memory for each is allowed.
  const unit =
    kind.threadsPerCore * (selection.some((name) => name.startsWith('CR_SOCKET')) ? kind.coresPerSocket : 1);
  const rounded = (cpus: number): number => nodes * Math.ceil(cpus / nodes / unit) * unit;
  const inUnits = (cpus: number): number => (unit > 1 ? rounded(cpus) : cpus);
  const askedMemory = memoryOf(options, place, { nodes, cpus: askedCpus, gpus: askedGpus });
  const mostPerCpu = memorySetting(place, 'MaxMem').perCpu || Infinity;
  const cpusForMemory = options.has('mem-per-cpu')
    ? askedCpus * Math.ceil(askedMemory / askedCpus / mostPerCpu)
    : Math.min(Math.ceil(askedMemory / nodes / mostPerCpu), kind.cpus) * nodes;

  const isWholeNode = takesWholeNodes(options, place);
  const cpus = isWholeNode ? nodes * kind.cpus : inUnits(Math.max(askedCpus, cpusForMemory));
  const gpus = isWholeNode ? nodes * nodeGpus : askedGpus;
  const memoryMb =
    cpusForMemory > askedCpus && !isWholeNode
      ? askedMemory
      : memoryOf(options, place, { nodes, cpus: cpus / skipsThreads, gpus });

  const types = Object.values(asked).flatMap((list) => list.flatMap(({ type }) => type ?? []));
  const typesHeld = kind.gpus.flatMap(({ type }) =>
    type && (isWholeNode || types.length === 0 || types.includes(type)) ? type : [],
  );
  const ofType = (type: string): number => nodes * total(kind.gpus.filter((its) => its.type === type));
  return {
    held: new Map([
      ['cpu', cpus],
      ['mem', memoryMb],
      ['node', nodes],
      ['gres/gpu', gpus],
      ...typesHeld.map((type) => [`gres/gpu:${type.toLowerCase()}`, Math.min(gpus, ofType(type))] as const),
      ...extrasOf(options, nodes),
    ]),
    fits:
      askedCpus <= nodes * kind.cpus &&
      askedGpus <= nodes * nodeGpus &&
      askedMemory <= nodes * kind.memoryMb &&
      types.every((type) => typesHeld.includes(type)) &&
      hasFeatures(kind, options.get('constraint')),
    isWholeNode,
    maySpread:
      !namedNodes &&
      !tasksPerNode &&
      !isWholeNode &&
      tasks > nodes &&
      (options.has('mem') || gpusPerNode > 0),
  };
}
