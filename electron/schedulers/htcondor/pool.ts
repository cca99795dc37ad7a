// The pool's machines and its other users.
import type { Capacity, NodeCapacity, OtherJob } from '../../../shared/capacity.ts';
import { commandLine, type Query } from '../../../shared/shell.ts';
import { lookUp } from '../rows.ts';
import type { Target } from '../scheduler.ts';
import {
  type Ad,
  adIn,
  IS_NO_GATE,
  isWhole,
  numberOf,
  ownedBy,
  printing,
  readLines,
  SET_SEPARATOR,
} from './ads.ts';
import { limitOf, nameOf, TIME_LIMIT } from './job-ad.ts';
import { LIVE_STATES } from './states.ts';

const LIMITS = { timeoutSeconds: 60, maxBytes: 128 * 1024 * 1024 };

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

const OTHER = {
  cluster: 'ClusterId',
  proc: 'ProcId',
  status: 'JobStatus',
  user: 'Owner',
  cpus: 'RequestCpus',
  elapsed: 'JobStatus == 2 ? time() - JobCurrentStartDate : undefined',
  limit: TIME_LIMIT,
  program: 'Cmd',
  name: 'JobBatchName',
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
    script: [
      SET_SEPARATOR,
      `condor_status -constraint 'DynamicSlot =!= true' ${printing('slot', SLOT)} || exit`,
      `condor_userprio -allusers -af Name Priority WeightedResourcesUsed 2>/dev/null | sed 's/^/priority /'`,
    ].join('\n'),
    ...LIMITS,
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

export function listOthers({ user }: Target): Query<OtherJob[]> {
  const others = `!(${ownedBy(user)}) && ${IS_NO_GATE} && JobStatus != 3 && JobStatus != 4`;
  return {
    purpose: 'List other users’ jobs',
    script: `${SET_SEPARATOR}\n${commandLine(['condor_q', '-allusers', '-constraint', others])} ${printing('other', OTHER)}`,
    ...LIMITS,
    schedulerCalls: 1,
    parse: (output) =>
      readLines('condor_q', output, (line): OtherJob | null => {
        const ad = adIn(line, 'other', OTHER);
        if (!ad?.user || !isWhole(ad.cluster)) return null;
        return {
          schedulerId: `${ad.cluster}.${ad.proc}`,
          user: ad.user,
          name: nameOf(ad),
          queue: null,
          state: lookUp(LIVE_STATES, ad.status ?? '') ?? null,
          cpus: numberOf(ad.cpus),
          elapsedSeconds: numberOf(ad.elapsed),
          limitSeconds: limitOf(ad.limit),
        };
      }).rows,
  };
}
