import type { Capacity, NodeCapacity } from '../../../shared/model/capacity.ts';
import { commandLine, type Query } from '../../../shared/format/shell.ts';
import { parseMegabytes } from '../../../shared/format/size.ts';
import { requireSuccess } from '../command-errors.ts';
import type { Target } from '../scheduler.ts';
import { listQueues, queuesIn } from './choices.ts';
import { inSections, sectionOf, tableIn } from './commands.ts';
import type { Dialect } from './dialect.ts';

/** A host that is only full or busy takes jobs again by itself. */
const IS_UP = /^(ok|closed_(Full|Busy|Excl|cu_excl))$/i;

/** Reads a queue's `HOSTS: a group/+2 all ~b`. */
function hostTest(details: string, groups: Map<string, string[]>): (host: string) => boolean {
  const words = /^HOSTS: *(.*)/m.exec(details)?.[1]?.trim().split(/\s+/) ?? ['all'];
  const hostsOf = (some: string[]): Set<string> =>
    new Set(
      some.map((word) => word.replace(/^~|\/?(\+\d*)?!?$/g, '')).flatMap((name) => groups.get(name) ?? name),
    );
  const included = hostsOf(words.filter((word) => !word.startsWith('~')));
  const excluded = hostsOf(words.filter((word) => word.startsWith('~')));
  return (host) => !excluded.has(host) && [host, 'all', 'others'].some((name) => included.has(name));
}

/** `bhosts -gpu` has a line for each GPU, and names the host only on its first. */
function gpusByHost(text: string): Map<string, NodeCapacity['gpus']> {
  const byHost = new Map<string, NodeCapacity['gpus']>();
  let gpus: NodeCapacity['gpus'] = [];
  for (const [, host, type = '', jobs] of text.matchAll(
    /^(\S+)? +\d+ +(\S+) +\S+ +\S+ +(\d+)(?: +\d+){3} *$/gm,
  )) {
    if (host) byHost.set(host, (gpus = []));
    if (!gpus.some((kind) => kind.type === type)) gpus.push({ type, total: 0, free: 0 });
    const kind = gpus.find((candidate) => candidate.type === type)!;
    kind.total++;
    kind.free += Number(jobs === '0');
  }
  return byHost;
}

function nodesIn(stdout: string): NodeCapacity[] {
  const machines = new Map(
    tableIn(sectionOf(stdout, 'machines'), 'HOST_NAME').map((row) => [row.HOST_NAME, row]),
  );
  const groups = new Map(
    sectionOf(stdout, 'groups')
      .split('\n')
      .map((line): [string, string[]] => {
        const [name = '', ...hosts] = line.trim().split(/\s+/);
        return [name, hosts];
      }),
  );
  const queues = queuesIn(sectionOf(stdout, 'queues')).map(({ name, details }) => ({
    name,
    has: hostTest(details, groups),
  }));
  const gpus = gpusByHost(sectionOf(stdout, 'gpus'));
  return tableIn(sectionOf(stdout, 'hosts'), 'HOST_NAME').flatMap(
    ({ HOST_NAME: name = '', STATUS: state = '', MAX, NJOBS }) => {
      if (!/^\d+$/.test(NJOBS ?? '')) return [];
      const machine = machines.get(name);
      const cpus = Number(MAX) || Number(machine?.ncpus) || 0;
      return {
        name,
        isUp: IS_UP.test(state),
        state,
        queues: queues.filter(({ has }) => has(name)).map((queue) => queue.name),
        cpus,
        freeCpus: state === 'ok' ? Math.max(0, cpus - Number(NJOBS)) : 0,
        memoryMb: parseMegabytes(machine?.maxmem ?? ''),
        gpus: gpus.get(name) ?? [],
      };
    },
  );
}

function standingIn(stdout: string, user: string): Capacity['standing'] {
  const [own] = tableIn(sectionOf(stdout, 'user'), 'USER/GROUP');
  const slots = (label: string, used: string | undefined, most: string | undefined): Capacity['standing'] =>
    used ? [{ label, value: Number(most) ? `${used} of ${most}` : used }] : [];
  const shares = queuesIn(sectionOf(stdout, 'queues')).flatMap(({ name, details }) => {
    const share = tableIn(details, 'USER/GROUP').find((row) => row['USER/GROUP'] === user);
    return share
      ? [{ label: `Fair-share priority in ${name}`, value: `${share.PRIORITY} (shares: ${share.SHARES})` }]
      : [];
  });
  return [
    ...slots('Slots in use', own?.RUN, own?.MAX),
    ...slots('Slots pending', own?.PEND, own?.MPEND),
    ...shares,
  ];
}

export function capacity(dialect: Dialect, target: Target): Query<Capacity> {
  const commands = {
    hosts: dialect.isIbm ? 'bhosts -w -X' : 'bhosts -w',
    machines: 'lshosts -w',
    groups: 'bmgroup -r -w',
    queues: listQueues(target),
    user: commandLine(['busers', ...(dialect.isIbm ? ['-w'] : []), target.user]),
    ...(dialect.isIbm && { gpus: 'bhosts -gpu -w' }),
  };
  return {
    purpose: 'List hosts',
    script: inSections(commands),
    timeoutSeconds: 120,
    maxBytes: 32 * 1024 * 1024,
    schedulerCalls: Object.keys(commands).length,
    parse: (output) => {
      const stdout = requireSuccess(dialect.label, 'bhosts', output);
      return { nodes: nodesIn(stdout), standing: standingIn(stdout, target.user) };
    },
  };
}
