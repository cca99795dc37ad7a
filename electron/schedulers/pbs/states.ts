// What a job's state letter, holds and exit status mean.
import type { SchedulerStatus } from '../../../shared/model/scheduler-status.ts';
import { endingOf, lookUp, unknownState } from '../rows.ts';
import type { Dialect } from './dialect.ts';
import type { Attributes } from './records.ts';
import { numberOf, secondsOf } from './values.ts';

type Meaning = Pick<SchedulerStatus, 'state'> & Partial<SchedulerStatus>;

const failed = (reason: string): Meaning => ({ state: 'failed', reason });
const nodeFailed = (reason: string): Meaning => ({ ...failed(reason), interruption: 'node' });
const OUT_OF_TIME: Meaning = { state: 'timed_out', reason: 'Reached its time limit' };
const OUT_OF_CPU_TIME: Meaning = { state: 'timed_out', reason: 'Reached its limit of CPU time' };
const OUT_OF_MEMORY: Meaning = { state: 'out_of_memory', reason: 'Exceeded its memory limit' };
const DELETED: Meaning = { state: 'cancelled', reason: 'Deleted with qdel' };
const ORPHANED: Meaning = {
  state: 'skipped',
  reason: 'Removed, as a job that it needs did not end as required',
};

const SHARED_STATUSES: Record<string, Meaning> = {
  '-1': failed('The node could not start it, and did not get as far as opening its logs'),
  '-2': failed('The node could not start it; its error log may say why'),
  '-3': failed('The node could not start it, and further tries failed too'),
  '-4': nodeFailed('The service on its node was restarted while it ran'),
  '-5': nodeFailed('The service on its node was restarted, and its checkpoint could not be moved'),
  '-6': nodeFailed('The service on its node was restarted after its checkpoint'),
  '-7': failed('It could not be restarted from its checkpoint'),
};

/** The JOB_EXEC_ constants of each dialect's job header. From -8 on, the same number means different things. */
const NEGATIVE_STATUSES: Record<Dialect['kind'], Record<string, Meaning>> = {
  openpbs: {
    ...SHARED_STATUSES,
    '-10': failed('Your user or group is not valid on its node'),
    '-11': failed('It was stopped to be run again, and was not'),
    '-12': failed('It was checkpointed and stopped'),
    '-13': failed('Its node did not accept your password'),
    '-14': nodeFailed('One of its nodes stopped answering'),
    '-15': failed('It was stopped to be restarted from its checkpoint, and was not'),
    '-16': failed('A hook of the site turned it away from its node'),
    '-17': failed('A hook of the site refused to start it'),
    '-18': failed('A hook of the site stopped it to be run again'),
    '-19': failed('A hook of the site deleted it'),
    '-20': nodeFailed('Its first node stopped answering'),
    '-21': failed('Its node found the permissions of a PBS folder unsafe'),
    '-22': failed('A hook of the site crashed or timed out'),
    '-23': failed('It had no Kerberos credentials'),
    '-24': failed('For a moment it used far more CPUs than it asked for'),
    '-25': failed('On average it used more CPUs than it asked for'),
    '-26': { ...OUT_OF_MEMORY, reason: 'Exceeded its limit of virtual memory' },
    '-27': OUT_OF_MEMORY,
    '-28': OUT_OF_CPU_TIME,
    '-29': OUT_OF_TIME,
    '-30': nodeFailed('One of its nodes did not join it'),
  },
  torque: {
    ...SHARED_STATUSES,
    '-8': failed('Its command could not be executed'),
    '-9': failed('Its log files could not be created'),
    '-10': OUT_OF_MEMORY,
    '-11': OUT_OF_TIME,
    '-12': OUT_OF_CPU_TIME,
    '-13': failed('Its node could not create its control groups'),
    '-14': failed('The site’s prologue failed on its node'),
  },
};

const SUBSTATES = { stageInFailed: '37', deleted: '91' };
/** The job's top process was killed by the signal that is added to this. */
const SIGNALLED = 256;
const TERMINATED = SIGNALLED + 15;

export function wasDeleted({ substate }: Attributes): boolean {
  return substate === SUBSTATES.deleted;
}

function ending(dialect: Dialect, job: Attributes): Meaning {
  const status = numberOf(job.exit_status);
  if (/result of dependency/.test(job.comment ?? '')) return ORPHANED;
  if (wasDeleted(job)) return DELETED;
  if (status === null) {
    if (dialect.kind === 'torque') return DELETED;
    return job.hold_types?.includes('s') ? ORPHANED : failed(job.comment ?? 'It ended without having run');
  }
  if (status < 0)
    return (
      lookUp(NEGATIVE_STATUSES[dialect.kind], String(status)) ??
      failed(`${dialect.label} gave it up with the status ${status}`)
    );
  if (status < SIGNALLED) return endingOf(status);
  // Older versions have no status of their own for the time limit.
  const limit = secondsOf(job['resource_list.walltime']);
  if (limit && (secondsOf(job['resources_used.walltime']) ?? 0) > limit) return OUT_OF_TIME;
  // Torque marks a deleted job in no other way. A core dump adds 128.
  if (dialect.kind === 'torque' && status === TERMINATED) return DELETED;
  return { state: 'failed', signal: status % 128 };
}

/** The jobs that it waits for, each with its condition. */
export function parentsIn(depend = ''): { condition: string; id: string }[] {
  return depend.split(',').flatMap((clause) => {
    const [condition = '', ...ids] = clause.split(':');
    return condition.startsWith('after') ? ids.map((id) => ({ condition, id: id.replace(/@.*/, '') })) : [];
  });
}

function held(job: Attributes): Meaning {
  const holds = job.hold_types ?? '';
  const parents = parentsIn(job.depend).map(({ id }) => id);
  if (holds.includes('u')) return { state: 'held', reason: 'Held by you' };
  if (holds.includes('o')) return { state: 'held', reason: 'Held by an operator' };
  if (/too many failed attempts/.test(job.comment ?? ''))
    return { state: 'blocked', reason: 'It failed to start too often; only an operator can release it' };
  if (holds.includes('p')) return { state: 'blocked', reason: 'Its node did not accept your password' };
  if (parents.length > 0) return { state: 'queued', reason: `Waiting for job ${parents.join(', ')}` };
  if (holds.includes('l')) return { state: 'queued', reason: 'The array runs as many tasks as it may' };
  if (holds.includes('a')) return { state: 'queued', reason: 'Waiting for its array to be set up' };
  return { state: 'held', reason: job.comment ?? 'Held by the system' };
}

function queued({ comment = '' }: Attributes): Meaning {
  const [, prefix, why] = /^(Not Running|Can Never Run): (.*?)[. ]*$/i.exec(comment) ?? [];
  // Other comments are left over from an earlier state.
  if (!why) return { state: 'queued' };
  return /never/i.test(prefix!)
    ? { state: 'blocked', reason: `It can never run: ${why}` }
    : { state: 'queued', reason: why };
}

function postponed(job: Attributes): Meaning {
  // Torque shows only that the scheduler had already let it start.
  return job.substate === SUBSTATES.stageInFailed || (job.stagein && job.comment?.startsWith('Job started'))
    ? { state: 'blocked', reason: 'Its inputs could not be staged in; this is tried again every half hour' }
    : { state: 'queued', reason: 'Waiting for its start time' };
}

export function meaningOf(dialect: Dialect, job: Attributes): Meaning {
  switch (job.job_state) {
    // An array that has begun stands for its tasks that have not.
    case 'B':
    case 'Q':
      return queued(job);
    case 'H':
      return held(job);
    case 'W':
      return postponed(job);
    case 'T':
      return { state: 'queued', reason: 'On its way to another queue or server' };
    case 'R':
      return { state: 'running' };
    case 'S':
      return { state: 'suspended', reason: 'Suspended by the scheduler or an operator' };
    case 'U':
      return { state: 'suspended', reason: 'Suspended while its workstation is in use' };
    case 'E':
      return { state: 'finishing', reason: 'Its output is being delivered' };
    case 'C':
    case 'F':
    case 'X':
      return ending(dialect, job);
    default:
      return unknownState(dialect.label, String(job.job_state));
  }
}
