// What the cluster offers, and who else is using it.
import {
  type Capacity,
  type ClusterChoices,
  NO_CHOICES,
  type NodeCapacity,
  type OtherJob,
  type QueueChoice,
} from '../../../shared/capacity.ts';
import { commandLine, nonEmptyLines, type Query, quote } from '../../../shared/shell.ts';
import { requireSuccess } from '../answers.ts';
import { instantOf } from '../rows.ts';
import type { Target } from '../scheduler.ts';
import { LABEL, PLAIN_OUTPUT, section, sectionOf } from './commands.ts';
import { listCommand, type ListedJob, readListing } from './listing.ts';
import { gpuComplex, sizeOf } from './site.ts';
import { statusOf } from './states.ts';
import { megabytesOf, secondsOf, settingsIn } from './values.ts';

const LARGE_REPLY = 128 * 1024 * 1024;

/** The highest of `60,[node1=120]`; null if any host has no limit. */
function highest(setting = '', read: (text: string) => number | null): number | null {
  const values = setting.split(',').map((part) => read(part.replace(/^\s*\[.*=|\]$/g, '')));
  return values.includes(null) ? null : Math.max(...values.map(Number));
}

function queuesIn(stdout: string): QueueChoice[] {
  // The last columns are the slots in all, those suspended or in alarm, and those disabled or unreachable.
  const summary = nonEmptyLines(sectionOf(stdout, 'summary')).map((line) => line.trim().split(/\s+/));
  const open = summary.filter((cells) => Number(cells.at(-3)) > Number(cells.at(-1))).map(([name]) => name!);
  return sectionOf(stdout, 'queues')
    .split(/^(?=qname )/m)
    .map(settingsIn)
    .flatMap(({ qname, h_rt }) =>
      qname
        ? {
            name: qname,
            // Grid Engine picks any queue that fits.
            isDefault: false,
            isOpen: open.includes(qname),
            maxSeconds: highest(h_rt, secondsOf),
            // Slots and h_vmem are not limits per node: a job may span queues, and memory is per slot.
            maxCpus: null,
            maxMemoryMb: null,
            maxNodes: null,
          }
        : [],
    );
}

export function choices({ user }: Target): Query<ClusterChoices> {
  return {
    purpose: 'List queues, projects and parallel environments',
    script: [
      `${PLAIN_OUTPUT} SGE_LONG_QNAMES=-1`,
      `${section('summary')}; qstat -g c -U ${quote(user)} || exit`,
      `${section('queues')}; qconf -sq "$(qconf -sql | paste -s -d , -)" | grep -E '^(qname|h_rt) '`,
      `${section('projects')}; qconf -sprjl`,
      `${section('environments')}; qconf -spl`,
      `${section('reservations')}; qrstat -u '*' | awk '{ print $1 }' | grep -E '^[0-9]+$'`,
      // An empty list ends with 1.
      'true',
    ].join('\n'),
    schedulerCalls: 6,
    parse: (output) => {
      const stdout = requireSuccess(LABEL, 'qstat', output);
      const names = (name: string): string[] => sectionOf(stdout, name).match(/^\S+$/gm) ?? [];
      return {
        ...NO_CHOICES,
        queues: queuesIn(stdout),
        accounts: names('projects'),
        parallelEnvironments: names('environments'),
        reservations: names('reservations'),
      };
    },
  };
}

const QUEUE_STATES: [letters: RegExp, state: string][] = [
  [/u/, 'unreachable'],
  [/[Eco]/, 'error'],
  [/[dD]/, 'disabled'],
  [/[sSCA]/, 'suspended'],
  [/a/, 'overloaded'],
];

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
  const isUp = queues.some(({ fault }) => !fault || fault === 'overloaded');
  // The queues of a host usually offer the same cores.
  const cpus = Math.max(...queues.map(({ slots }) => slots));
  const used = queues.reduce((sum, queue) => sum + queue.used, 0);
  const usable = Math.max(0, ...queues.filter(({ fault }) => !fault).map(({ slots }) => slots));
  const free = Number(gpuName && valueIn(host, gpuName)) || 0;
  const total = free + (gpusInUse.get(name) ?? 0);
  return [
    {
      name,
      isUp,
      state: queues.every(({ fault }) => fault) ? queues[0]!.fault! : used > 0 ? 'in use' : 'idle',
      queues: queues.map((queue) => queue.name),
      cpus,
      freeCpus: Math.max(0, usable - used),
      memoryMb: megabytesOf(valueIn(host, 'mem_total')),
      gpus: total > 0 ? [{ type: null, total, free: isUp ? free : 0 }] : [],
    },
  ];
}

export function capacity({ user, traits }: Target): Query<Capacity> {
  const gpuName = gpuComplex(traits)?.name;
  return {
    purpose: 'List hosts and quotas',
    script: [
      PLAIN_OUTPUT,
      `${commandLine(['qhost', '-xml', '-q', ...(gpuName ? ['-F', gpuName] : [])])} || exit`,
      // qhost tells only how many GPUs are left.
      ...(gpuName ? [`${section('running')}; qstat -xml -r -s rs -u '*' || exit`] : []),
      `${section('quotas')}; qquota -u ${quote(user)}`,
      'true',
    ].join('\n'),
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

export function listOthers({ user, traits }: Target, queue: string | null): Query<OtherJob[]> {
  // `qstat -q` would leave every waiting job in the list.
  const mayUseQueue = (job: ListedJob): boolean =>
    !queue || !job.queue || job.queue.split(',').some((name) => name.replace(/@.*/, '') === queue);
  return {
    purpose: 'List other users’ jobs',
    script: [PLAIN_OUTPUT, `${listCommand('*')} || exit`, `${section('now')}; date +%s`].join('\n'),
    maxBytes: LARGE_REPLY,
    schedulerCalls: 1,
    parse: (output) => {
      const stdout = requireSuccess(LABEL, 'qstat', output);
      const now = instantOf(sectionOf(stdout, 'now').trim());
      return readListing(stdout)
        .jobs.filter((job) => job.owner !== user && mayUseQueue(job))
        .map((job) => ({
          schedulerId: job.id,
          user: job.owner,
          name: job.name,
          queue: job.queue,
          state: statusOf(job, null, false).state,
          cpus: job.slots,
          elapsedSeconds: now && job.startedAt && Math.max(0, (now - job.startedAt) / 1000),
          limitSeconds: sizeOf(job.requests, job.slots, job.environment, traits).limitSeconds,
        }));
    },
  };
}
