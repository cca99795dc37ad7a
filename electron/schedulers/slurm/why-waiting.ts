import { formatDuration } from '../../../shared/format/duration.ts';
import type { WaitDetails } from '../../../shared/model/job.ts';
import { commandLine, type Query } from '../../../shared/format/shell.ts';
import { plural } from '../../../shared/format/words.ts';
import { instantOf } from '../rows.ts';
import type { Handle, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { WITH_TIMEOUT } from '../with-timeout.ts';
import {
  CLEAN_ENVIRONMENT,
  formatOption,
  idsOf,
  listNodes,
  requireAnswer,
  serverOption,
  taggedRecords,
  taggedSettings,
} from './commands.ts';
import { conditionsIn } from './dependencies.ts';
import { expandHosts } from './hostlist.ts';
import { associationsIn, qosLimitsIn, SHOW_ACCOUNT, SHOW_QOS, showAssociations } from './limits.ts';
import { limitBehind, whyPending } from './reasons.ts';
import { reservationsIn, showReservations } from './reservations.ts';
import { NODE_COLUMNS, shortages } from './shortages.ts';
import { jobIdOf, limitOf } from './values.ts';
import template from './why-waiting.sh?raw';

// oxfmt-ignore
const COLUMNS = [
  'Account', 'Partition', 'JobArrayID', 'QOS', 'PriorityLong', 'StartTime', 'EligibleTime', 'TimeLimit', 'Reservation',
  'Dependency', 'Reason',
] as const;

interface Waiting {
  job: Record<(typeof COLUMNS)[number], string>;
  /** Those that it may run in. */
  partitions: Partial<Record<string, string>>[];
  now: number;
  stdout: string;
  target: Target;
}

function parents({ job: { Dependency } }: Waiting): string[] {
  const findings = conditionsIn(Dependency).map(({ id, event, hasFailed }) =>
    hasFailed
      ? `It needed job ${id} to ${event}, which can no longer happen.`
      : `It waits for job ${id} to ${event}.`,
  );
  if (Dependency.includes('singleton'))
    findings.push('It waits for your earlier jobs of the same name to end.');
  if (Dependency.includes('?')) findings.push('Any one of these is enough.');
  return findings;
}

function accountingLimit({ job, partitions, stdout, target }: Waiting): string[] {
  const { owner, name } = limitBehind(job.Reason) ?? {};
  if (!name) return [];
  if (owner === 'qos') {
    const limits = qosLimitsIn(stdout);
    // A partition's own QOS comes first.
    return [...new Set([...partitions.map(({ QoS }) => QoS ?? ''), job.QOS])].flatMap((qos) => {
      const limit = limits.get(qos)?.[name];
      return limit ? `QOS ${qos} allows ${limit}.` : [];
    });
  }
  const associations = associationsIn(stdout, target).filter(
    ({ account, partition }) => account === job.Account && ['', job.Partition].includes(partition),
  );
  // A user inherits the Max limits, so the account's own say nothing more.
  const findings = associations.flatMap(({ user, limits }) =>
    limits[name] && (user || name.startsWith('Grp'))
      ? `Account ${job.Account} allows ${user ? 'you' : 'its users together'} ${limits[name]}.`
      : [],
  );
  return findings.length === 0 && associations.length > 0
    ? [`The limit is set on an account above ${job.Account}.`]
    : findings;
}

function partitionLimit({ job, partitions }: Waiting): string[] {
  const asked = limitOf(job.TimeLimit);
  return partitions.flatMap(({ PartitionName, MaxTime = '', MinNodes, MaxNodes, TotalNodes }) => {
    const allowed = limitOf(MaxTime);
    if (job.Reason === 'PartitionTimeLimit' && allowed && asked)
      return `It asks for ${formatDuration(asked)}, and partition ${PartitionName} allows ${formatDuration(allowed)}.`;
    const most = Math.min(Number(MaxNodes) || Infinity, Number(TotalNodes));
    return job.Reason === 'PartitionNodeLimit' && most
      ? `Partition ${PartitionName} takes jobs of ${Number(MinNodes) || 1} to ${plural(most, 'node')}.`
      : [];
  });
}

function throttle({ job }: Waiting): string[] {
  const most = job.Reason === 'JobArrayTaskLimit' && jobIdOf(job.JobArrayID)?.throttle;
  return most ? [`The array may run ${plural(most, 'task')} at once.`] : [];
}

const RIVAL_COLUMNS = ['priority', 'reason', 'start'] as const;

function rivalsIn(stdout: string): Record<(typeof RIVAL_COLUMNS)[number], string>[] {
  return taggedRecords(stdout, 'rival', RIVAL_COLUMNS).filter(({ reason }) =>
    /^(Priority|Resources|None)$/.test(reason),
  );
}

function jobsAhead({ job, stdout }: Waiting): string[] {
  const ahead = rivalsIn(stdout).filter(({ priority }) => Number(priority) > Number(job.PriorityLong)).length;
  return ahead > 0
    ? [`In ${job.Partition} it is behind ${plural(ahead, 'waiting job')} of higher priority.`]
    : [];
}

function freeResources({ job, stdout }: Waiting): string[] {
  return /^(Resources|Priority)$/.test(job.Reason) ? shortages(stdout, job.Partition) : [];
}

/** Times are told from now, as the reader's zone is not known here. */
function reservations({ job, partitions, now, stdout }: Waiting): string[] {
  const inTime = (instant: number): string => `in ${formatDuration((instant - now) / 1000)}`;
  const usable = partitions.flatMap(({ Nodes = '' }) => expandHosts(Nodes));
  const earliestStart = Math.max(now, instantOf(job.EligibleTime) ?? 0);
  const earliestEnd = earliestStart + (limitOf(job.TimeLimit) ?? Infinity) * 1000;
  return reservationsIn(stdout).flatMap(({ name, startAt, endAt, nodes, isMaintenance }) => {
    if (name === job.Reservation)
      return startAt > now ? `Its reservation ${name} begins ${inTime(startAt)}.` : [];
    if (startAt >= earliestEnd || endAt <= earliestStart) return [];
    const taken = new Set(expandHosts(nodes ?? ''));
    const share = usable.filter((node) => taken.has(node)).length;
    const takesAll = share === usable.length;
    // Not every site flags its downtime as maintenance.
    if (share === 0 || !(isMaintenance || takesAll)) return [];
    const what = `${isMaintenance ? 'Maintenance' : 'Reservation'} “${name}” takes ${takesAll ? 'all' : `${share} of the ${usable.length}`} nodes of its partition`;
    if (startAt <= earliestStart) return `${what}, and ends ${inTime(endAt)}.`;
    const room = formatDuration((startAt - earliestStart) / 1000);
    return `${what} ${inTime(startAt)}, for ${formatDuration((endAt - startAt) / 1000)}. Only with a walltime under ${room} could it run there before.`;
  });
}

/** A gap shrinks while the user reads of it, and the scheduler looks only now and then. */
function limitWithin(gapMs: number, because: string): WaitDetails['sooner'] {
  const minutes = Math.floor((gapMs / 60_000) * 0.9) - 2;
  const rounded = minutes - (minutes % (minutes > 120 ? 15 : minutes > 20 ? 5 : 1));
  return rounded > 0 ? { limitSeconds: rounded * 60, because } : undefined;
}

/** The dry run knows nothing of backfill, so the gaps are worked out here. */
function shorterLimit(waiting: Waiting): WaitDetails['sooner'] {
  const { job, partitions, now, stdout } = waiting;
  if (job.Reason === 'PartitionTimeLimit') {
    const limitSeconds = Math.max(0, ...partitions.map(({ MaxTime = '' }) => limitOf(MaxTime) ?? 0));
    return limitSeconds
      ? { limitSeconds, because: 'With the partition’s longest limit it can start.' }
      : undefined;
  }
  const firstOf = (starts: number[]): number =>
    starts.reduce((first, start) => (start > now ? Math.min(first, start) : first), Infinity);
  const usable = new Set(partitions.flatMap(({ Nodes = '' }) => expandHosts(Nodes)));
  const reserved = reservationsIn(stdout).filter(
    ({ name, endAt, nodes }) =>
      name !== job.Reservation && endAt > now && expandHosts(nodes ?? '').some((node) => usable.has(node)),
  );
  const nextReserved = firstOf(reserved.map(({ startAt }) => startAt));
  if (/^ReqNodeNotAvail.*reserved/i.test(job.Reason) && nextReserved < Infinity)
    return reserved.some(
      ({ startAt, nodes }) => startAt <= now && expandHosts(nodes ?? '').length >= usable.size,
    )
      ? undefined
      : limitWithin(nextReserved - now, 'With a shorter limit it can end before its nodes are reserved.');
  // Of equal priorities the older job goes first, which shows in the starts that Slurm has planned.
  const planned = rivalsIn(stdout).map(({ start }) => instantOf(start) ?? 0);
  const nextRival = firstOf(planned.filter((start) => start < (instantOf(job.StartTime) ?? Infinity)));
  if (job.Reason !== 'Priority' || nextRival === Infinity || freeResources(waiting).length > 0)
    return undefined;
  return limitWithin(
    Math.min(nextRival, nextReserved) - now,
    `Enough seems to be free until a job ahead of it is due, in ${formatDuration((nextRival - now) / 1000)} by Slurm’s estimate. A job that ends before then may fill that gap.`,
  );
}

/**
 * Slurm plans a start by the free nodes alone, also for a job that a limit keeps from starting.
 * After a change, the old start stands until it has looked at the job again.
 */
function hasTrueEstimate(reason: string): boolean {
  return reason !== 'None' && !limitBehind(reason) && whyPending(reason, null).state !== 'blocked';
}

export function whyWaiting(target: Target, handle: Handle): Query<WaitDetails> {
  const server = serverOption(target.server);
  const pending = ['squeue', ...server, '--all', '--noheader', '--states=PENDING'];
  const ofJob = [...pending, `--jobs=${idsOf([{ ...handle, indexes: undefined }]).join()}`];
  return {
    purpose: 'Ask why a job is waiting',
    script: fillShell(template, {
      environment: CLEAN_ENVIRONMENT,
      withTimeout: WITH_TIMEOUT,
      showJob: commandLine([...ofJob, formatOption(COLUMNS)]),
      showSize: commandLine([...ofJob, formatOption(['tres-alloc'])]),
      showNodes: commandLine(listNodes(target.server, NODE_COLUMNS)),
      showPartitions: commandLine(['scontrol', ...server, '--all', '--oneliner', 'show', 'partition']),
      showReservations: showReservations(target.server),
      showPending: commandLine([...pending, '--format=%Q|%r|%S']),
      showAssociations: showAssociations(target),
      showAccount: SHOW_ACCOUNT,
      showQos: SHOW_QOS,
    }),
    maxBytes: 32 * 1024 * 1024,
    schedulerCalls: 6,
    parse: (output) => {
      const stdout = /Invalid job id/.test(output.stderr) ? '' : requireAnswer('squeue', output);
      const now = instantOf(taggedRecords(stdout, 'now', ['seconds'])[0]?.seconds) ?? 0;
      // An array or a heterogeneous job may have several rows.
      const jobs = taggedRecords(stdout, 'job', COLUMNS);
      const rows = jobs.map((job): Waiting => {
        const partitions = taggedSettings(stdout, 'partition').filter(({ PartitionName = '' }) =>
          job.Partition.split(',').includes(PartitionName),
        );
        return { job, partitions, now, stdout, target };
      });
      const findings = rows.flatMap((row) =>
        [parents, accountingLimit, partitionLimit, throttle, freeResources, jobsAhead, reservations].flatMap(
          (find) => find(row),
        ),
      );
      // Slurm leaves an estimate standing once it has passed.
      const estimates = jobs
        .filter(({ Reason }) => hasTrueEstimate(Reason))
        .map(({ StartTime }) => instantOf(StartTime) ?? 0)
        .filter((instant) => instant > now);
      return {
        estimatedStartAt: estimates.toSorted((a, b) => a - b)[0] ?? null,
        findings: [...new Set(findings)],
        isEarly: jobs.length > 0 && jobs.every(({ EligibleTime }) => (instantOf(EligibleTime) ?? 0) > now),
        isOverBudget: jobs.some(({ Reason }) => limitBehind(Reason)?.name === 'GrpTRESMins'),
        sooner: rows[0] && shorterLimit(rows[0]),
        parentIds: jobs.flatMap(({ Dependency }) =>
          conditionsIn(Dependency).map(({ id }) => id.replace(/_.*/, '')),
        ),
      };
    },
  };
}
