// What `sbatch --test-only` overlooks. It answers "now" for each of these, and the real job then waits, often for ever.
import { formatDuration } from '../../../shared/format/duration.ts';
import { commandLine, type Query } from '../../../shared/format/shell.ts';
import { formatMegabytes } from '../../../shared/format/size.ts';
import { plural } from '../../../shared/format/words.ts';
import type { Applicant, Defaults, PlanInput, QueueRules, Ruling, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { WITH_TIMEOUT } from '../with-timeout.ts';
import { CLEAN_ENVIRONMENT, requireAnswer, tagged, taggedRecords, taggedSettings } from './commands.ts';
import { readHeader } from './directives.ts';
import { sizeOn } from './job-size.ts';
import { showFromAccounting } from './limits.ts';
import template from './queue-rules.sh?raw';
import { configIn, type Settings } from './site.ts';
import { limitOf, resourcesOf } from './values.ts';

const SHARED = ['MaxWall', 'MaxTRES', 'GrpTRES'] as const;
const ASSOCIATION = ['Cluster', 'Account', 'Partition', 'QOS', 'DefaultQOS', 'MaxJobs', ...SHARED] as const;
const QOS = ['Name', 'Flags', 'MaxJobsPU', 'MaxTRESPU', ...SHARED] as const;
const RUNNING = ['account', 'qos', 'partition'] as const;
const PARENT = ['Cluster', 'Account', 'ParentName'] as const;

type Partition = Partial<Record<string, string>>;
type Association = Record<(typeof ASSOCIATION)[number], string>;

interface SiteRules {
  config: Settings;
  partitions: Partition[];
  associations: Association[];
  qos: Record<(typeof QOS)[number], string>[];
  running: Record<(typeof RUNNING)[number], string>[];
  parents: Map<string, string>;
}

/** A QOS or an association, with the number of the user's jobs that run under it. */
interface Owner extends Record<(typeof SHARED)[number] | 'MaxJobs' | 'MaxTRESPU', string> {
  label: string;
  running: number;
}

function usualQos({ DefaultQOS, QOS: allowed }: Association): string {
  return DefaultQOS || (allowed.includes(',') ? 'normal' : allowed);
}

function associationFor(
  { associations }: SiteRules,
  account: string | null,
  queue = '',
): Association | undefined {
  const own = associations.filter(({ Account }) => Account === account?.toLowerCase());
  return own.find(({ Partition }) => Partition === queue) ?? own.find(({ Partition }) => !Partition);
}

/** In Slurm's order: the first that sets a limit decides it. */
function ownersOf(
  site: SiteRules,
  partition: Partition,
  qos: string | null,
  association?: Association,
): Owner[] {
  const count = (test: (job: SiteRules['running'][number]) => boolean): number =>
    site.running.filter(test).length;
  const ofQos = (name: string | null | undefined, running: number): Owner[] =>
    site.qos
      .filter(({ Name }) => Name === name)
      .map((limits) => ({ ...limits, MaxJobs: limits.MaxJobsPU, label: `QOS ${name}`, running }));
  const both = [
    ...ofQos(
      partition.QoS,
      count((job) => job.partition === partition.PartitionName),
    ),
    ...ofQos(
      qos,
      count((job) => job.qos === qos),
    ),
  ];
  const overrides = site.qos.some(({ Name, Flags }) => Name === qos && Flags.includes('OverPartQOS'));
  const ofAccount = association && {
    ...association,
    MaxTRESPU: '',
    label: `Account ${association.Account}`,
    running: count((job) => job.account === association.Account),
  };
  return [...(overrides ? both.toReversed() : both), ...(ofAccount ? [ofAccount] : [])];
}

function lineageOf({ parents }: SiteRules, account: string): string[] {
  const line = [account];
  for (let next = parents.get(account); next && !line.includes(next); next = parents.get(next))
    line.push(next);
  return line;
}

function notAdmitted(partition: Partition, setting: 'Accounts' | 'Qos', names: string[]): string[] {
  const [allowed = 'ALL', denied = ''] = [partition[`Allow${setting}`], partition[`Deny${setting}`]];
  const isAmong = (list: string): boolean => list.split(',').some((name) => names.includes(name));
  if (names.length === 0 || (allowed === 'ALL' ? !isAmong(denied) : isAmong(allowed))) return [];
  const only = allowed === 'ALL' ? '' : `, only ${allowed.split(',').slice(0, 5).join(', ')}`;
  return [`The partition does not take the ${setting === 'Qos' ? 'QOS' : 'account'} ${names[0]}${only}.`];
}

function tooLarge(owners: Owner[], job: Applicant): string[] {
  const findings = (['MaxTRES', 'MaxTRESPU', 'GrpTRES'] as const).flatMap((column) =>
    (['cpus', 'gpus'] as const).flatMap((resource) => {
      // A limit on one type of GPU may not concern this job.
      const mostOf = (owner: Owner): number | null =>
        resourcesOf(owner[column].replace(/gres\/gpu:[^,]*/g, ''))[resource];
      const owner = owners.find(mostOf);
      const noun = resource === 'cpus' ? 'CPU' : 'GPU';
      return owner && job[resource] > mostOf(owner)!
        ? `${owner.label} allows ${plural(mostOf(owner)!, noun)}, and the job asks for ${job[resource]}.`
        : [];
    }),
  );
  return [...new Set(findings)];
}

function partitionOf({ partitions }: SiteRules, { queue }: Applicant): Partition | undefined {
  return partitions.find(({ PartitionName }) => PartitionName === queue);
}

function rule(site: SiteRules, job: Applicant): Ruling {
  const partition = partitionOf(site, job) ?? {};
  const association = associationFor(site, job.account, job.queue ?? '');
  const qos = job.qos ?? (association ? usualQos(association) : null);
  const owners = ownersOf(site, partition, qos, association);
  const timed = owners.find(({ MaxWall }) => MaxWall);
  const maxSeconds = timed ? limitOf(timed.MaxWall) : null;
  const counted = owners.find(({ MaxJobs }) => MaxJobs);
  const maxMemoryMb = Number(partition.MaxMemPerNode);
  const isBelowOthers = site.partitions.some(
    ({ PriorityTier }) => Number(PriorityTier) > Number(partition.PriorityTier),
  );
  return {
    obstacles: [
      ...notAdmitted(partition, 'Accounts', job.account ? lineageOf(site, job.account.toLowerCase()) : []),
      ...notAdmitted(partition, 'Qos', qos ? [qos] : []),
      ...(maxSeconds && (job.limitSeconds ?? 0) > maxSeconds
        ? [`${timed!.label} allows ${formatDuration(maxSeconds)} for one job.`]
        : []),
      ...(maxMemoryMb && (job.memoryMb ?? 0) > maxMemoryMb
        ? [`The partition allows ${formatMegabytes(maxMemoryMb)} of memory on a node.`]
        : []),
      ...tooLarge(owners, job),
    ],
    hold:
      counted && counted.running >= Number(counted.MaxJobs)
        ? `${counted.label} lets you run ${plural(Number(counted.MaxJobs), 'job')} at once, and you have ${counted.running} running.`
        : null,
    maxSeconds,
    isPreemptible: isBelowOthers && /CANCEL|REQUEUE|SUSPEND/.test(partition.PreemptMode ?? ''),
  };
}

/** The node has no end of memory, so that a default of all of it comes out as Infinity. */
function usualMemoryMb({ config }: SiteRules, partition: Partition, { cpus, gpus }: Applicant): number {
  const options = new Map([
    ['cpus-per-task', String(cpus)],
    ['gpus', String(gpus)],
  ]);
  const kind = {
    partition: '',
    cpus,
    memoryMb: Infinity,
    coresPerSocket: 1,
    threadsPerCore: 1,
    gpus: [{ type: null, count: gpus }],
    features: [],
  };
  return sizeOn(options, { config, partition, kind }).held.get('mem')!;
}

function defaults(site: SiteRules, job: Applicant, { request, resources }: PlanInput): Defaults | null {
  const partition = partitionOf(site, job);
  if (!partition) return null;
  const { options } = readHeader(request.script, resources.options);
  const { DefaultTime = '', MaxTime = '' } = partition;
  const longest = Math.min(limitOf(MaxTime) ?? Infinity, rule(site, job).maxSeconds ?? Infinity);
  const hasMemory =
    resources.memoryMb ||
    resources.memoryPerCpuMb ||
    ['mem', 'mem-per-cpu', 'mem-per-gpu'].some((name) => options.has(name));
  return {
    seconds: job.limitSeconds || options.has('time') ? null : (limitOf(DefaultTime) ?? longest),
    memoryMb: hasMemory ? null : usualMemoryMb(site, partition, job),
  };
}

/** Wherever there is accounting, it has a QOS. */
function gapIn({ config, qos }: SiteRules): string | null {
  return config.AccountingStorageType?.endsWith('slurmdbd') && qos.length === 0
    ? 'Slurm’s accounting did not answer, so the limits of your account and QOS were not checked.'
    : null;
}

export function queueRules({ user, version, traits }: Target): Query<QueueRules> {
  const show = (tag: string, columns: readonly string[], ...words: string[]): string =>
    tagged(tag, showFromAccounting(...words, `format=${columns.join()}`));
  const squeue = ['squeue', '--me', '--all', '--noheader', '--states=RUNNING', '--format=%a|%q|%P'];
  const inherits = Number.parseInt(version) >= 23;
  return {
    purpose: 'Ask who may use which partition',
    script: fillShell(template, {
      environment: CLEAN_ENVIRONMENT,
      withTimeout: WITH_TIMEOUT,
      showPartitions: commandLine(['scontrol', '--all', '--oneliner', 'show', 'partition']),
      showAssociations: show('association', ASSOCIATION, 'association', `user=${user}`),
      showQos: show('qos', QOS, 'qos'),
      showRunning: tagged('running', commandLine(squeue)),
      showParents: inherits ? show('parent', PARENT, 'association', 'user=') : null,
    }),
    maxBytes: 32 * 1024 * 1024,
    schedulerCalls: inherits ? 6 : 5,
    parse: (output) => {
      const stdout = requireAnswer('scontrol', output);
      // One database may serve several clusters.
      const isHere = ({ Cluster }: { Cluster: string }): boolean =>
        Cluster === (traits.clusterName ?? Cluster);
      const parents = taggedRecords(stdout, 'parent', PARENT).filter(isHere);
      const site = {
        config: configIn(stdout),
        partitions: taggedSettings(stdout, 'partition'),
        associations: taggedRecords(stdout, 'association', ASSOCIATION).filter(isHere),
        qos: taggedRecords(stdout, 'qos', QOS),
        running: taggedRecords(stdout, 'running', RUNNING),
        parents: new Map(parents.map(({ Account, ParentName }) => [Account, ParentName])),
      };
      return {
        gap: gapIn(site),
        rule: (job) => rule(site, job),
        defaults: (job, input) => defaults(site, job, input),
        usualQos: (account) => {
          const association = associationFor(site, account);
          return association && usualQos(association);
        },
      };
    },
  };
}
