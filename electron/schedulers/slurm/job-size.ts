// What Slurm gives a job, which is what it charges for, and often more than was asked.
import { countOf, parseRanges } from '../../../shared/format/ranges.ts';
import { parseMegabytes } from '../../../shared/format/size.ts';
import { type Gpus, gpusIn, gpusOf, otherThanGpus } from './gres.ts';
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
function numberIn(options: Options, name: string): number | null {
  return Number(/\d+$/.exec(options.get(name) ?? '')?.[0]) || null;
}

/** Without listing them, as a slip in the form may name billions. */
function hostCount(list: string): number {
  const sizeOf = (ranges: string): number => countOf(parseRanges(ranges) ?? []);
  return (list.match(/(?:[^,[]|\[[^\]]*\])+/g) ?? []).reduce(
    (sum, name) =>
      sum + (name.match(/(?<=\[)[^\]]*/g) ?? []).reduce((all, ranges) => all * sizeOf(ranges), 1),
    0,
  );
}

function namedNodesOf(options: Options): number | null {
  return Math.max(numberIn(options, 'nodes') ?? 0, hostCount(options.get('nodelist') ?? '')) || null;
}

function selects({ config, partition }: Place, parameter: string): boolean {
  const parameters = flagsIn(`${config.SelectTypeParameters},${partition.SelectTypeParameters}`);
  return parameters.some((name) => name.startsWith(parameter));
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

/** What the options ask for in all, on the fewest nodes that they allow. */
interface Asked extends Record<'nodes' | 'cpus' | 'gpus', number> {
  /** Slurm decides how many tasks each node gets. */
  isFreelyPlaced: boolean;
  /** So many CPUs are taken for each one that is used. */
  threadsEach: number;
}

function askedOn(options: Options, place: Place): Asked {
  const { partition, kind } = place;
  const count = (name: string): number | null => numberIn(options, name);
  const asked = gpusAsked(options);
  const namedNodes = namedNodesOf(options);
  const tasksPerNode = count('ntasks-per-node') ?? count('tasks-per-node');
  const gpusPerNode = total(asked.node) + total(asked.socket) * (count('sockets-per-node') ?? 1);
  const tasks =
    count('ntasks') ??
    (Math.ceil(total(asked.job) / (total(asked.task) || Infinity)) ||
      (count('ntasks-per-gpu') ?? 0) * (total(asked.job) + gpusPerNode * (namedNodes ?? 1)) ||
      (namedNodes ?? 1) * (tasksPerNode ?? 1));
  const spreadGpus = total(asked.job) || total(asked.task) * tasks;

  const isOneThread = options.get('hint') === 'nomultithread' || count('threads-per-core') === 1;
  const threadsEach = isOneThread ? kind.threadsPerCore : 1;
  const hasOwnCore = count('ntasks-per-core') === 1 || selects(place, 'CR_ONE_TASK_PER_CORE');
  const perTask = Math.max((count('cpus-per-task') ?? 1) * threadsEach, hasOwnCore ? kind.threadsPerCore : 1);
  const isOvercommitted = options.has('overcommit');
  const tasksThatFit = isOvercommitted ? tasks : Math.max(1, Math.floor(kind.cpus / perTask));
  const fewestNodes = Math.max(
    Math.ceil(tasks / (tasksPerNode ?? tasksThatFit)),
    Math.ceil(spreadGpus / (total(kind.gpus) || Infinity)),
  );
  const nodes = Math.max(
    Math.min(namedNodes ?? fewestNodes, count('ntasks') ?? Infinity),
    Number(partition.MinNodes) || 1,
  );
  const gpus = spreadGpus || gpusPerNode * nodes;
  // All tasks on a node then share the CPUs of one.
  if (isOvercommitted) return { nodes, cpus: nodes * perTask, gpus, isFreelyPlaced: false, threadsEach };
  const perGpu = count('cpus-per-gpu') ?? (count('cpus-per-task') ? 0 : defaultOf(place, 'DefCpuPerGPU'));
  const cpus = Math.max(tasks * perTask, gpus * (perGpu ?? 0), nodes * (count('mincpus') ?? 1));
  return { nodes, cpus, gpus, isFreelyPlaced: !tasksPerNode && tasks > nodes, threadsEach };
}

/** Slurm hands out whole cores or sockets, on each node. */
function inWholeUnits(cpus: number, { nodes, isFreelyPlaced, threadsEach }: Asked, place: Place): number {
  const { threadsPerCore, coresPerSocket, cpus: nodeCpus } = place.kind;
  const unit = threadsPerCore * (selects(place, 'CR_SOCKET') ? coresPerSocket : 1);
  if (unit === threadsEach) return cpus;
  if (!isFreelyPlaced) return nodes * Math.ceil(cpus / nodes / unit) * unit;
  const mostWasteful = Math.floor((cpus + nodes * (unit - 1)) / unit) * unit;
  return Math.max(cpus, Math.min(mostWasteful, nodes * nodeCpus));
}

/** Slurm adds CPUs until the memory for each is no more than MaxMemPerCPU. */
function cpusFor(memoryMb: number, options: Options, { nodes, cpus }: Asked, place: Place): number {
  const most = memorySetting(place, 'MaxMem').perCpu || Infinity;
  return options.has('mem-per-cpu')
    ? cpus * Math.ceil(memoryMb / cpus / most)
    : nodes * Math.min(Math.ceil(memoryMb / nodes / most), place.kind.cpus);
}

/** One component of a job, on nodes of one kind. */
export function sizeOn(options: Options, place: Place): JobSize {
  const { kind } = place;
  const asked = askedOn(options, place);
  const { nodes } = asked;
  const askedMemory = memoryOf(options, place, { ...asked, cpus: asked.cpus / asked.threadsEach });
  const neededCpus = Math.max(asked.cpus, cpusFor(askedMemory, options, asked, place));
  const isWholeNode = takesWholeNodes(options, place);
  const cpus = isWholeNode ? nodes * kind.cpus : inWholeUnits(neededCpus, asked, place);
  const gpus = isWholeNode ? nodes * total(kind.gpus) : asked.gpus;
  const memoryMb =
    neededCpus > asked.cpus && !isWholeNode
      ? askedMemory
      : memoryOf(options, place, { nodes, cpus: cpus / asked.threadsEach, gpus });

  const wanted = gpusAsked(options);
  const types = Object.values(wanted).flatMap((list) => list.flatMap(({ type }) => type ?? []));
  const typesHeld = kind.gpus.flatMap(({ type }) =>
    type && (isWholeNode || types.length === 0 || types.includes(type)) ? type : [],
  );
  const ofType = (type: string): number => nodes * total(kind.gpus.filter((its) => its.type === type));
  const paysPerNode = options.has('mem') || wanted.node.length > 0;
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
      asked.cpus <= nodes * kind.cpus &&
      asked.gpus <= nodes * total(kind.gpus) &&
      askedMemory <= nodes * kind.memoryMb &&
      types.every((type) => typesHeld.includes(type)) &&
      hasFeatures(kind, options.get('constraint')),
    isWholeNode,
    maySpread: asked.isFreelyPlaced && paysPerNode && !isWholeNode && namedNodesOf(options) === null,
  };
}
