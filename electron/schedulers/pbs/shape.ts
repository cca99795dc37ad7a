// A job's nodes, CPUs, memory and GPUs: OpenPBS's `select=` and Torque's `nodes=`, read and written.
import type { Resources } from '../../../shared/model/request.ts';
import { overrideResources } from '../../../shared/model/resource-fields.ts';
import { cannotExpress } from '../refusals.ts';
import { type Dialect, TORQUE } from './dialect.ts';
import type { Settings } from './directives.ts';
import { megabytesOf, numberOf } from './values.ts';

export const SHAPE_FIELDS = [
  'nodes',
  'tasks',
  'cpus',
  'memoryMb',
  'memoryPerCpuMb',
  'gpus',
  'constraint',
] as const;
export type Shape = Pick<Resources, (typeof SHAPE_FIELDS)[number]>;

/** `select` may not be mixed with the others, so they are all replaced together. */
export const SHAPE_KEYS = ['select', 'nodes', 'procs', 'ncpus', 'ngpus', 'mem', 'pmem'].map(
  (name) => `l ${name}`,
);

export function given<Fields extends object>(fields: {
  [Field in keyof Fields]: Fields[Field] | null;
}): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => Boolean(value))) as Fields;
}

/** `2:a=1:b=2:c` gives the count, the values under `names`, and the rest. Null for unlike parts, or named hosts. */
function readPart(
  text: string,
  names: string[],
): { count: number; values: Partial<Record<string, string>>; rest: string } | null {
  const [first = '', ...items] = text.split(':');
  if (text.includes('+') || !/^[1-9]\d*$/.test(first)) return null;
  const isNamed = (item: string): boolean => names.includes(item.split('=')[0]!);
  return {
    count: Number(first),
    values: Object.fromEntries(items.filter(isNamed).map((item) => item.split('='))),
    rest: items.filter((item) => !isNamed(item)).join(':'),
  };
}

function readSelect(text: string): Shape | null {
  // The count may be left out.
  const part = readPart(/^\w+=/.test(text) ? `1:${text}` : text, [
    'ncpus',
    'mpiprocs',
    'ompthreads',
    'mem',
    'ngpus',
  ]);
  if (!part) return null;
  const { ncpus, mpiprocs, ompthreads, mem, ngpus } = part.values;
  const ranks = numberOf(mpiprocs);
  const cpus = (numberOf(ncpus) ?? 1) / (ranks ?? 1);
  const isPlain = Number.isInteger(cpus) && (!ompthreads || Number(ompthreads) === cpus);
  if (!isPlain || (mem && !megabytesOf(mem))) return null;
  return given<Shape>({
    nodes: part.count,
    tasks: ranks && ranks * part.count,
    cpus: ncpus ? cpus : null,
    memoryMb: megabytesOf(mem),
    gpus: numberOf(ngpus),
    constraint: part.rest,
  });
}

/** On one node `ppn` is mostly meant for threads, and on several for MPI ranks. */
export function readNodes(text: string): Shape | null {
  const part = readPart(text, ['ppn', 'gpus']);
  if (!part) return null;
  const ppn = numberOf(part.values.ppn);
  return given<Shape>({
    nodes: part.count,
    ...(part.count === 1 ? { cpus: ppn } : { tasks: ppn && ppn * part.count }),
    gpus: numberOf(part.values.gpus),
    constraint: part.rest,
  });
}

/** Null where the neutral fields cannot say all of it. */
export function shapeIn(settings: Settings): Shape | null {
  const [select, nodes, procs, ncpus, ngpus, mem, pmem] = SHAPE_KEYS.map((key) => settings.get(key));
  const parts = select ? readSelect(select) : nodes ? readNodes(nodes) : {};
  const [totalMb, perCpuMb] = [megabytesOf(mem), megabytesOf(pmem)];
  if (!parts || (mem && !totalMb) || (pmem && (mem || !perCpuMb))) return null;
  return {
    ...given<Shape>({
      tasks: numberOf(procs),
      cpus: numberOf(ncpus),
      gpus: numberOf(ngpus),
      memoryMb: totalMb && Math.ceil(totalMb / (parts.nodes ?? 1)),
      memoryPerCpuMb: perCpuMb,
    }),
    ...parts,
  };
}

/** The form's fields over the script's. */
export function mergeShapes(written: Shape, form: Shape): Shape {
  const { nodes = 1, tasks } = written;
  // A script's count is per node.
  const scaled = tasks && written.nodes ? (tasks / nodes) * (form.nodes ?? nodes) : tasks;
  // No GPUs are asked for by not naming them.
  return given<Shape>(overrideResources({ ...written, tasks: scaled }, form));
}

/** Spreads the tasks evenly: so many nodes with so many tasks each. */
function spread(dialect: Dialect, nodes: number, tasks: number): { count: number; each: number }[] {
  if (tasks < nodes)
    throw cannotExpress(
      dialect.label,
      'fewer tasks than nodes',
      'Ask for more tasks or fewer nodes.',
      'tasks',
    );
  const each = Math.floor(tasks / nodes);
  return [
    { count: tasks % nodes, each: each + 1 },
    { count: nodes - (tasks % nodes), each },
  ].filter(({ count }) => count > 0);
}

function items(
  count: number,
  named: Record<string, string | number | undefined>,
  constraint?: string,
): string {
  const values = Object.entries(named).flatMap(([name, value]) => (value ? `${name}=${value}` : []));
  return [count, ...values, ...(constraint ? [constraint] : [])].join(':');
}

/** The values for -l. Torque's own scheduler never starts a job with `procs`, so only a script that has it gets it. */
export function writeShape(dialect: Dialect, shape: Shape, hasProcs: boolean): string[] {
  const { tasks, cpus = 1, memoryMb, memoryPerCpuMb, gpus, constraint } = shape;
  if (constraint && !/^[\w.=:@|/-]+$/.test(constraint))
    throw cannotExpress(
      dialect.label,
      `the constraint “${constraint}”`,
      dialect.kind === 'torque'
        ? 'Name node properties, joined by colons, such as bigmem:ib.'
        : 'Name node resources, joined by colons, such as arch=linux:host=node7.',
      'constraint',
    );
  // Tasks may go anywhere, unless something is asked for per node.
  const isFree = !shape.nodes && !memoryMb && !gpus;
  const nodes = shape.nodes ?? (isFree && dialect.kind === 'openpbs' ? (tasks ?? 1) : 1);
  const groups = spread(dialect, nodes, tasks ?? nodes);
  if (dialect.kind === 'openpbs') {
    const chunks = groups.map(({ count, each }) => {
      const megabytes = memoryMb ?? (memoryPerCpuMb && memoryPerCpuMb * each * cpus);
      const ranks = tasks ? { mpiprocs: each, ompthreads: cpus } : {};
      return items(
        count,
        { ncpus: each * cpus, ...ranks, mem: megabytes && `${megabytes}mb`, ngpus: gpus },
        constraint,
      );
    });
    return [`select=${chunks.join('+')}`];
  }
  const parts = groups.map(({ count, each }) => items(count, { ppn: each * cpus, gpus }, constraint));
  return [
    hasProcs && isFree && cpus === 1 && !constraint ? `procs=${tasks}` : `nodes=${parts.join('+')}`,
    ...(memoryMb ? [`mem=${memoryMb * nodes}mb`] : []),
    ...(memoryPerCpuMb ? [`pmem=${memoryPerCpuMb}mb`] : []),
  ];
}

/**
 * Changes a script's `ncpus=`, `ngpus=`, `mem=` or `nodes=` in its own style, as some sites refuse `select=`.
 * Null where the script has no such style, or that style cannot say the shape.
 */
export function writeWithoutSelect(
  dialect: Dialect,
  shape: Shape,
  written: Shape,
  settings: Settings,
): { values: string[]; replaced: string[] } | null {
  const { nodes, tasks, cpus, gpus, memoryMb, memoryPerCpuMb, constraint } = shape;
  if (settings.has('l select') || Object.keys(written).length === 0) return null;
  if (settings.has('l nodes')) {
    if (dialect.kind === 'torque' || gpus || constraint || memoryPerCpuMb) return null;
    return { values: writeShape(TORQUE, shape, false), replaced: SHAPE_KEYS };
  }
  if (nodes || tasks || constraint || (dialect.kind === 'torque' && (!settings.has('l ncpus') || gpus)))
    return null;
  const megabytes = memoryMb ?? (memoryPerCpuMb && memoryPerCpuMb * (cpus ?? 1));
  const amounts = { ncpus: cpus, ngpus: gpus, mem: megabytes && `${megabytes}mb` };
  return {
    values: Object.entries(amounts).flatMap(([name, value]) => (value ? `${name}=${value}` : [])),
    replaced: SHAPE_KEYS,
  };
}
