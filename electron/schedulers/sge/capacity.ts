import type { Capacity, NodeCapacity } from '../../../shared/model/capacity.ts';
import { commandLine, type Query, quote } from '../../../shared/format/shell.ts';
import { requireSuccess } from '../command-errors.ts';
import type { Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import template from './capacity.sh?raw';
import { LABEL, LARGE_REPLY, PLAIN_OUTPUT, sectionOf } from './commands.ts';
import { readListing } from './records.ts';
import { gpuComplex, sizeOf } from './site.ts';
import { megabytesOf } from './values.ts';

const QUEUE_STATES: [letters: RegExp, state: string][] = [
  [/u/, 'unreachable'],
  [/[Eco]/, 'error'],
  [/[dD]/, 'disabled'],
  [/[sSCA]/, 'suspended'],
  [/a/, 'overloaded'],
];

const takesJobs = ({ fault }: { fault?: string }): boolean => !fault || fault === 'overloaded';

function nodeIn(
  xml: string,
  gpuName: string | undefined,
  gpusInUse: Map<string | null, number>,
): NodeCapacity[] {
  const valueIn = (text: string, name: string): string =>
    text.split(` name='${name}'`)[1]?.match(/>([^<]*)</)?.[1] ?? '';
  const [host = '', ...rest] = xml.split('<queue name=');
  const name = /^'([^']+)'/.exec(host)?.[1];
  const queues = rest.map((queue) => ({
    name: /^'([^']*)'/.exec(queue)?.[1] ?? '',
    slots: Number(valueIn(queue, 'slots')) || 0,
    used: Number(valueIn(queue, 'slots_used')) || 0,
    fault: QUEUE_STATES.find(([letters]) => letters.test(valueIn(queue, 'state_string')))?.[1],
  }));
  if (!name || queues.length === 0) return [];
  const isUp = queues.some(takesJobs);
  // The queues of a host usually offer the same cores.
  const cpus = Math.max(...queues.map(({ slots }) => slots));
  const used = queues.reduce((sum, queue) => sum + queue.used, 0);
  const usable = Math.max(0, ...queues.filter(({ fault }) => !fault).map(({ slots }) => slots));
  const free = Number(gpuName && valueIn(host, gpuName)) || 0;
  const total = free + (gpusInUse.get(name) ?? 0);
  const freeCpus = Math.max(0, usable - used);
  const narrower = queues
    .filter(({ slots, fault }) => slots < cpus || fault)
    .map((queue) => [
      queue.name,
      {
        isUp: takesJobs(queue),
        cpus: queue.slots,
        freeCpus: queue.fault ? 0 : Math.max(0, Math.min(freeCpus, queue.slots - queue.used)),
      },
    ]);
  return [
    {
      name,
      isUp,
      state: queues.every(({ fault }) => fault) ? queues[0]!.fault! : used > 0 ? 'in use' : 'idle',
      queues: queues.map((queue) => queue.name),
      cpus,
      freeCpus,
      memoryMb: megabytesOf(valueIn(host, 'mem_total')),
      gpus: total > 0 ? [{ type: null, total, free: isUp ? free : 0 }] : [],
      ...(narrower.length > 0 && { inQueue: Object.fromEntries(narrower) }),
    },
  ];
}

export function capacity({ user, traits }: Target): Query<Capacity> {
  const gpuName = gpuComplex(traits)?.name;
  return {
    purpose: 'List hosts and quotas',
    script: fillShell(template, {
      environment: PLAIN_OUTPUT,
      qhost: commandLine(['qhost', '-xml', '-q', ...(gpuName ? ['-F', gpuName] : [])]),
      listRunning: gpuName ? commandLine(['qstat', '-xml', '-r', '-s', 'rs', '-u', '*']) : null,
      user: quote(user),
    }),
    maxBytes: LARGE_REPLY,
    schedulerCalls: gpuName ? 3 : 2,
    parse: (output) => {
      const stdout = requireSuccess(LABEL, 'qhost', output);
      const gpusInUse = new Map<string | null, number>();
      for (const { host, requests, slots } of gpuName ? readListing(sectionOf(stdout, 'running')).jobs : [])
        gpusInUse.set(host, (gpusInUse.get(host) ?? 0) + (sizeOf(requests, slots, null, traits).gpus ?? 0));
      const quotas = sectionOf(stdout, 'quotas').matchAll(/^(\S+)\/\S+ +(\w+)=(?:(\S+)\/)?(\S+)/gm);
      return {
        nodes: stdout.split('<host name=').flatMap((xml) => nodeIn(xml, gpuName, gpusInUse)),
        standing: Array.from(quotas, ([, rule, resource, used, limit]) => ({
          label: `${resource} (quota ${rule})`,
          value: used ? `${used} of ${limit} in use` : `at most ${limit}`,
        })),
      };
    },
  };
}
