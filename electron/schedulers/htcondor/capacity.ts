import type { Capacity, NodeCapacity } from '../../../shared/model/capacity.ts';
import type { Query } from '../../../shared/format/shell.ts';
import type { Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import template from './capacity.sh?raw';
import { POOL_LIMITS } from './commands.ts';
import { type Ad, adIn, printing, readLines, SET_SEPARATOR } from './records.ts';
import { numberOf } from './values.ts';

const SLOT = {
  machine: 'Machine',
  state: 'State',
  cpus: 'Cpus',
  gpus: 'GPUs',
  totalCpus: 'TotalCpus',
  totalMb: 'TotalMemory',
  totalGpus: 'TotalGPUs',
  gpuType: 'GPUs_DeviceName ?: CUDADeviceName',
  isClosed: 'Offline =?= true || Start =?= false',
};

/** A partitionable slot holds what is still free of its machine; every slot repeats the machine's totals. */
function nodeOf(name: string, slots: Ad<typeof SLOT>[]): NodeCapacity {
  const open = slots.filter(
    ({ state, isClosed }) => isClosed !== 'true' && state !== 'Drained' && state !== 'Owner',
  );
  const unclaimed = open.filter(({ state }) => state === 'Unclaimed');
  const free = (field: 'cpus' | 'gpus', total: number): number =>
    Math.min(
      total,
      unclaimed.reduce((sum, slot) => sum + (numberOf(slot[field]) ?? 0), 0),
    );
  const [first = {}] = slots;
  const cpus = numberOf(first.totalCpus) ?? 0;
  const gpus = numberOf(first.totalGpus) ?? 0;
  const freeCpus = free('cpus', cpus);
  const use = freeCpus === cpus ? 'Unclaimed' : freeCpus === 0 ? 'Claimed' : 'Partly claimed';
  const type = slots.find(({ gpuType }) => gpuType)?.gpuType ?? null;
  return {
    name,
    isUp: open.length > 0,
    state: open.length > 0 ? use : first.state === 'Unclaimed' ? 'Closed' : (first.state ?? 'Closed'),
    queues: [],
    cpus,
    freeCpus,
    memoryMb: numberOf(first.totalMb),
    gpus: gpus > 0 ? [{ type, total: gpus, free: free('gpus', gpus) }] : [],
  };
}

function standingIn(stdout: string, user: string): Capacity['standing'] {
  return [...stdout.matchAll(/^priority (\S+)@\S+ ([\d.]+) ([\d.]+)$/gm)]
    .filter(([, name]) => name === user || name?.endsWith(`.${user}`))
    .map(([, name, priority, cpus]) => ({
      label: name === user ? 'User priority' : `User priority as ${name}`,
      value: `${Math.round(Number(priority)).toLocaleString('en')} (lower goes first), with ${Number(cpus)} CPUs in use`,
    }));
}

export function capacity({ user }: Target): Query<Capacity> {
  return {
    purpose: 'List the pool’s machines',
    script: fillShell(template, { setSeparator: SET_SEPARATOR, printSlots: printing('slot', SLOT) }),
    ...POOL_LIMITS,
    schedulerCalls: 2,
    parse: (output) => {
      const stdout = output.stdout.replace(/^priority .*$/gm, '');
      const { rows } = readLines('condor_status', { ...output, stdout }, (line) => adIn(line, 'slot', SLOT));
      const machines = Map.groupBy(rows, ({ machine = '' }) => machine);
      return {
        nodes: Array.from(machines, ([name, slots]) => nodeOf(name, slots)),
        standing: standingIn(output.stdout, user),
      };
    },
  };
}
