import { formatDuration } from '../../../shared/duration.ts';
import type { WaitDetails } from '../../../shared/job.ts';
import { commandLine, type Query } from '../../../shared/shell.ts';
import { plural } from '../../../shared/words.ts';
import { BRIEFLY } from '../briefly.ts';
import { instantOf, lookUp } from '../rows.ts';
import type { Handle, Target } from '../scheduler.ts';
import {
  CLEAN_ENVIRONMENT,
  idsOf,
  requireAnswer,
  serverOption,
  tagged,
  taggedRecords,
  taggedSettings,
} from './commands.ts';
import { jobIdOf, limitOf } from './fields.ts';
import { expandHosts } from './hostlist.ts';
import { associationsIn, qosLimitsIn, SHOW_ACCOUNT, SHOW_QOS, showAssociations } from './limits.ts';
import { limitBehind } from './reasons.ts';
import { reservationsIn, showReservations } from './reservations.ts';

// prettier-ignore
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

const CONDITIONS: Record<string, string> = {
  after: 'start',
  afterany: 'end',
  afterok: 'succeed',
  afternotok: 'fail',
  aftercorr: 'succeed, task by task',
  afterburstbuffer: 'end and stage out its files',
};

function parents({ job: { Dependency } }: Waiting): string[] {
  const findings = Array.from(
    Dependency.matchAll(/(after\w*):(\d+(?:_\d+)?)[^(,?]*(?:\((\w+)\))?/g),
    ([, kind = '', id, state]) =>
      state === 'failed'
        ? `It needed job ${id} to ${lookUp(CONDITIONS, kind) ?? kind}, which can no longer happen.`
        : `It waits for job ${id} to ${lookUp(CONDITIONS, kind) ?? kind}.`,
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

function jobsAhead({ job, stdout }: Waiting): string[] {
  const ahead = taggedRecords(stdout, 'rival', ['priority', 'reason']).filter(
    ({ priority, reason }) =>
      Number(priority) > Number(job.PriorityLong) && /^(Priority|Resources|None)$/.test(reason),
  ).length;
  return ahead > 0
    ? [`In ${job.Partition} it is behind ${plural(ahead, 'waiting job')} of higher priority.`]
    : [];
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

export function whyWaiting(target: Target, handle: Handle): Query<WaitDetails> {
  const server = serverOption(target.server);
  const pending = ['squeue', ...server, '--all', '--noheader', '--states=PENDING'];
  const format = `--Format=${COLUMNS.map((column) => `${column}:|`).join(',')}`;
  return {
    purpose: 'Ask why a job is waiting',
    script: [
      CLEAN_ENVIRONMENT,
      BRIEFLY,
      `job=$(${commandLine([...pending, `--jobs=${idsOf([{ ...handle, indexes: undefined }]).join()}`, format])}) || exit`,
      `job=$(echo "$job" | grep '|') || exit 0`,
      `IFS='|' read -r account partition _ <<<"$job"`,
      tagged('job', 'echo "$job"'),
      tagged('now', 'date +%s'),
      tagged('partition', commandLine(['scontrol', ...server, '--all', '--oneliner', 'show', 'partition'])),
      showReservations(target.server),
      // The rest is asked only where the reason calls for it.
      'case $job in',
      `  *'|Priority|'*) ${tagged('rival', `${commandLine([...pending, '--format=%Q|%r'])} --partition="$partition"`)} ;;`,
      `  *'|Assoc'*) ${showAssociations(target)}; ${SHOW_ACCOUNT} ;;`,
      `  *'|QOS'* | *PerAccount*) ${SHOW_QOS} ;;`,
      'esac',
    ].join('\n'),
    maxBytes: 32 * 1024 * 1024,
    schedulerCalls: 5,
    parse: (output) => {
      const stdout = /Invalid job id/.test(output.stderr) ? '' : requireAnswer('squeue', output);
      const now = instantOf(taggedRecords(stdout, 'now', ['seconds'])[0]?.seconds) ?? 0;
      // An array or a heterogeneous job may have several rows.
      const jobs = taggedRecords(stdout, 'job', COLUMNS);
      const findings = jobs.flatMap((job) => {
        const partitions = taggedSettings(stdout, 'partition').filter(({ PartitionName = '' }) =>
          job.Partition.split(',').includes(PartitionName),
        );
        return [parents, accountingLimit, partitionLimit, throttle, jobsAhead, reservations].flatMap((find) =>
          find({ job, partitions, now, stdout, target }),
        );
      });
      // Slurm leaves an estimate standing once it has passed.
      const estimates = jobs
        .map(({ StartTime }) => instantOf(StartTime) ?? 0)
        .filter((instant) => instant > now);
      return {
        estimatedStartAt: estimates.toSorted((a, b) => a - b)[0] ?? null,
        findings: [...new Set(findings)],
      };
    },
  };
}
