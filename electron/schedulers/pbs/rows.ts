import type { Description, SchedulerRow, SchedulerStatus } from '../../../shared/model/scheduler-status.ts';
import { isFinal } from '../../../shared/model/job.ts';
import { parseRanges, type Ranges } from '../../../shared/format/ranges.ts';
import { foldWaitingTasks } from '../array-tasks.ts';
import { newDescription, newStatus } from '../rows.ts';
import type { Listing } from '../scheduler.ts';
import { tokenIn } from '../token.ts';
import type { Dialect } from './dialect.ts';
import { listedLogs } from './logs.ts';
import { type Attributes, entriesOf, variableOf } from './records.ts';
import { readNodes } from './shape.ts';
import { meaningOf, wasDeleted } from './states.ts';
import { isArrayId, megabytesOf, numberOf, secondsOf, splitId, timeOf } from './values.ts';

const NO_PROJECT = '_pbs_project_default';

export function cpusOf(job: Attributes): number | null {
  const { nodes = 1, tasks = nodes, cpus = 1 } = readNodes(job['resource_list.nodes'] ?? '') ?? { cpus: 0 };
  return numberOf(job['resource_list.ncpus'] ?? job['resource_list.procs']) ?? (tasks * cpus || null);
}

function describe(dialect: Dialect, job: Attributes, index: number | null): Description {
  // Torque adds a task's index to its name.
  const name = (job.job_name ?? '').replace(new RegExp(dialect.kind === 'torque' ? `-${index}$` : '^'), '');
  const nodeCount = numberOf(job['resource_list.nodect']) || 1;
  const memoryMb = megabytesOf(job['resource_list.mem']);
  const gpusPerNode = readNodes(job['resource_list.nodes'] ?? '')?.gpus;
  return newDescription({
    name,
    queue: job.queue ?? null,
    account: job.account_name ?? (job.project === NO_PROJECT ? null : (job.project ?? null)),
    workdir: variableOf(job, 'PBS_O_WORKDIR'),
    cpus: cpusOf(job),
    memoryMb: memoryMb && Math.ceil(memoryMb / nodeCount),
    gpus: numberOf(job['resource_list.ngpus']) || (gpusPerNode ? gpusPerNode * nodeCount : null),
    limitSeconds: secondsOf(job['resource_list.walltime']),
    throttle: numberOf(job.max_run_subjobs),
    logs: listedLogs(dialect, job, name, index),
  });
}

function statusOf(
  dialect: Dialect,
  source: SchedulerStatus['source'],
  job: Attributes,
  taskId: string | null,
): SchedulerStatus {
  const meaning = meaningOf(dialect, job);
  const { state } = meaning;
  const common = { queuedAt: timeOf(job.ctime), isDatedByStart: true, ...meaning } as const;
  // A job that waits to run again still shows the times and nodes of its last run.
  if (state === 'queued' || state === 'held' || state === 'blocked') return newStatus(source, common);
  const hosts = job.exec_host?.split('+').map((slot) => slot.replace(/\/.*/, ''));
  const isUndelivered = job.stageout_status === '0' || /Unable to copy/i.test(job.sched_hint ?? '');
  return newStatus(source, {
    ...common,
    taskId,
    startedAt: timeOf(job.stime ?? job.start_time),
    endedAt: state && isFinal(state) ? timeOf(job.obittime ?? job.comp_time ?? job.mtime) : null,
    elapsedSeconds: secondsOf(job['resources_used.walltime']),
    hosts: hosts ? [...new Set(hosts)].join() : null,
    cpuSeconds: secondsOf(job['resources_used.cput']),
    // Over several nodes, only the sum is told.
    peakMemoryMb: new Set(hosts).size === 1 ? megabytesOf(job['resources_used.mem']) || null : null,
    warning: isUndelivered
      ? `${dialect.label} could not copy back a log or a staged file. It may be in the “undelivered” folder on the node.`
      : null,
  });
}

/** The tasks that an OpenPBS array's own entry speaks for, and what it says of them. Its exit status is no task's. */
function arrayEntry(job: Attributes, isOurs: boolean): { indexes: Ranges | null; job: Attributes } {
  const { exit_status: _status, stime, stageout_status: _delivery, ...rest } = job;
  if (job.job_state === 'E') return { indexes: null, job: rest };
  if (job.job_state !== 'F') return { indexes: parseRanges(job.array_indices_remaining ?? ''), job: rest };
  // Deleting an array also erases the results of its ended tasks. Ours have their own records to tell them apart.
  const speaksForAll = !stime || (wasDeleted(job) && !isOurs);
  return { indexes: speaksForAll ? parseRanges(job.array_indices_submitted ?? '') : null, job: rest };
}

export function listingIn(dialect: Dialect, source: SchedulerStatus['source'], text: string): Listing {
  const rows: SchedulerRow[] = [];
  const unreadable: string[] = [];
  // An array may be listed twice, and the later entry is the newer.
  const entries = new Map(entriesOf('Job Id', text).map((entry) => [entry.name, entry]));
  for (const { name, attributes, isWhole } of entries.values()) {
    const id = splitId(name);
    if (!id || !isWhole || !attributes.job_state) {
      unreadable.push(`Job Id: ${name}`);
      continue;
    }
    const { schedulerId, index } = id;
    // Of a task that OpenPBS has not made yet or no longer has, it prints a copy of the array's attributes.
    const isCopy = dialect.kind === 'openpbs' && index !== null && !attributes.array_index;
    // What is left behind by a job that moved to another server does not tell how it goes on.
    if (isCopy || attributes.job_state === 'M') continue;
    const token = tokenIn(`jobdeck=${variableOf(attributes, 'jobdeck')}`);
    const { indexes, job } = isArrayId(name)
      ? arrayEntry(attributes, token !== null)
      : { indexes: index === null ? null : ([[index, index]] as const), job: attributes };
    if (isArrayId(name) && !indexes) continue;
    const array = entries.get(schedulerId)?.attributes;
    rows.push({
      schedulerId,
      token,
      indexes,
      status: statusOf(dialect, source, job, index === null ? null : name),
      description: describe(dialect, array ?? job, array ? null : index),
    });
  }
  return { rows: foldWaitingTasks(rows), unreadable };
}
