import type { Capacity, NodeCapacity } from '../../../shared/model/capacity.ts';
import { countOf, parseRanges } from '../../../shared/format/ranges.ts';
import { commandLine, type Query } from '../../../shared/format/shell.ts';
import { requireSuccess } from '../command-errors.ts';
import type { Target } from '../scheduler.ts';
import { admits, showQueuesAndServer } from './choices.ts';
import type { Dialect } from './dialect.ts';
import { type Attributes, entriesIn, entriesOf, type QstatRecord } from './records.ts';
import { megabytesOf, numberOf } from './values.ts';

const LIMITS: Record<string, string> = {
  max_run: 'running jobs',
  max_user_run: 'running jobs',
  max_queued: 'jobs in the queue',
  max_user_queuable: 'jobs in the queue',
  'max_run_res.ncpus': 'CPUs in use',
  'max_run_res.ngpus': 'GPUs in use',
  'max_run_res.mem': 'memory in use',
};

/** Torque's `0,4-6/10.server,7/11.server` is five slots. */
function slotsInUse(jobs = ''): number {
  return Array.from(jobs.matchAll(/(?:^|, ?)([\d,-]+)\//g)).reduce(
    (sum, [, slots = '']) => sum + countOf(parseRanges(slots) ?? []),
    0,
  );
}

function nodeOf({ name, attributes: node }: QstatRecord, queues: QstatRecord[]): NodeCapacity {
  const state = node.state ?? 'unknown';
  const isUp = !/down|offline|unknown|stale|unresolvable|sleep|maintenance/i.test(state);
  const isAvailable = isUp && !/exclusive|busy/.test(state);
  const free = (total: number, used: number): number => (isAvailable ? Math.max(0, total - used) : 0);
  const cpus = numberOf(node['resources_available.ncpus'] ?? node.np) ?? 0;
  const gpus = numberOf(node['resources_available.ngpus'] ?? node.gpus) ?? 0;
  const usedGpus =
    numberOf(node['resources_assigned.ngpus']) ??
    node.gpu_status?.match(/gpu_state=(Exclusive|Shared)/g)?.length;
  // Which queues reach a node is mostly up to the scheduler's own configuration.
  const properties = node.properties?.split(',') ?? [];
  const reaching = queues.filter(({ attributes: queue }) => {
    const needed = queue['resources_default.neednodes'];
    return (
      /^e/i.test(queue.queue_type ?? '') &&
      queue.hasnodes !== 'True' &&
      (!needed || properties.includes(needed))
    );
  });
  return {
    name,
    isUp,
    state,
    queues: node.queue ? [node.queue] : reaching.map((queue) => queue.name),
    cpus,
    freeCpus: free(cpus, numberOf(node['resources_assigned.ncpus']) ?? (node.np ? slotsInUse(node.jobs) : 0)),
    memoryMb: megabytesOf(node['resources_available.mem'] ?? /physmem=(\w+)/.exec(node.status ?? '')?.[1]),
    gpus: gpus > 0 ? [{ type: null, total: gpus, free: free(gpus, usedGpus ?? 0) }] : [],
  };
}

/** The limits of a queue or server on this user. OpenPBS writes them as `[u:alan=4],[u:PBS_GENERIC=2]`. */
export function limitsOn(user: string, attributes: Attributes): string[] {
  return Object.entries(LIMITS).flatMap(([name, noun]) => {
    const value = attributes[name] ?? '';
    const byUser = new Map(
      Array.from(value.matchAll(/\[u:([^=]+)=(\w+)\]/g), ([, who, most]) => [who, most]),
    );
    const most = numberOf(value) ?? byUser.get(user) ?? byUser.get('PBS_GENERIC');
    return most === undefined ? [] : `${noun}: ${most}`;
  });
}

export function capacity(dialect: Dialect, target: Target): Query<Capacity> {
  const where = target.server === null ? [] : ['-s', target.server];
  return {
    purpose: 'List nodes and limits',
    script: `${commandLine(['pbsnodes', ...where, dialect.kind === 'torque' ? '-a' : '-av'])} || exit\n${showQueuesAndServer(target)}`,
    maxBytes: 64 * 1024 * 1024,
    schedulerCalls: 3,
    parse: (output) => {
      const stdout = requireSuccess(dialect.label, 'pbsnodes', output);
      const queues = entriesOf('Queue', stdout);
      const owners = [
        ...entriesOf('Server', stdout).map(({ attributes }) => ({
          label: 'Limits in all queues',
          attributes,
        })),
        ...queues.map(({ name, attributes }) => ({ label: `Limits in ${name}`, attributes })),
      ];
      return {
        nodes: entriesIn(stdout.split(/^(?:Queue|Server): /m)[0]!, /^([\w.[\]-]+)$/)
          .map((node) => nodeOf(node, queues))
          // A host that is split into virtual nodes has nothing of its own.
          .filter(({ cpus }) => cpus > 0),
        standing: owners
          .filter(({ attributes }) => admits(attributes, target.user))
          .map(({ label, attributes }) => ({ label, value: limitsOn(target.user, attributes).join('; ') }))
          .filter(({ value }) => value !== ''),
      };
    },
  };
}
