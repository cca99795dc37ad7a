// What LSF's states, termination reasons and exit statuses mean.
import type { SchedulerStatus } from '../../../shared/model/scheduler-status.ts';
import type { JobState } from '../../../shared/model/job.ts';
import { endingOf, lookUp, unknownState } from '../rows.ts';
import type { Dialect } from './dialect.ts';

export type Meaning = Partial<SchedulerStatus> & Pick<SchedulerStatus, 'state'>;

type Cause = [state: JobState, reason: string, interruption?: SchedulerStatus['interruption']];

const CANCELLED: Cause = ['cancelled', 'Cancelled by its owner'];
const CANCELLED_BY_ADMIN: Cause = ['cancelled', 'Cancelled by an administrator'];
const REQUEUED: Cause = ['failed', 'Requeued', 'requeued'];
const NODE_LOST: Cause = ['failed', 'Its node could not be reached', 'node'];

/** By the word after `TERM_`. One that is not here, such as EXTERNAL_SIGNAL, adds nothing to the exit status. */
const CAUSES: Record<string, Cause> = {
  OWNER: CANCELLED,
  FORCE_OWNER: CANCELLED,
  BUCKET_KILL: CANCELLED,
  ADMIN: CANCELLED_BY_ADMIN,
  FORCE_ADMIN: CANCELLED_BY_ADMIN,
  RUNLIMIT: ['timed_out', 'Reached its time limit'],
  CPULIMIT: ['timed_out', 'Reached its CPU time limit'],
  DEADLINE: ['timed_out', 'Reached its deadline'],
  WINDOW: ['failed', 'Its queue’s run window closed'],
  MEMLIMIT: ['out_of_memory', 'Exceeded its memory limit'],
  SWAP: ['out_of_memory', 'Exceeded its swap limit'],
  PROCESSLIMIT: ['failed', 'Exceeded its limit on processes'],
  THREADLIMIT: ['failed', 'Exceeded its limit on threads'],
  LOAD: ['failed', 'Killed as its node was overloaded'],
  CHKPNT: ['failed', 'Killed after a checkpoint'],
  CWD_NOTEXIST: ['failed', 'Its working folder does not exist on the node'],
  PRE_EXEC_FAIL: ['failed', 'Its pre-execution command kept failing'],
  DATA: ['failed', 'Its data could not be staged'],
  ORPHAN_SYSTEM: ['skipped', 'A job that it needs did not succeed'],
  PREEMPT: ['failed', 'Preempted', 'preempted'],
  RC: ['failed', 'Its cloud node was taken back', 'node'],
  REQUEUE_OWNER: REQUEUED,
  REQUEUE_ADMIN: REQUEUED,
  ZOMBIE: NODE_LOST,
  REMOVE_HUNG_JOB: NODE_LOST,
};

/** OpenLava has no TERM_ words, but its history tells what was done to the job. */
const DEEDS: [RegExp, Cause][] = [
  [/Signal <REQUEUE|will be requeued|Kill & Requeue/, REQUEUED],
  [/Signal <(KILL|DEL|FORCE)\w*> requested|Delete requested|forced to exit/, ['cancelled', 'Cancelled']],
  [/Execution host unavailable|Termination request issued|ZOMBIE job/, NODE_LOST],
];

function meaningOfCause([state, reason, interruption = null]: Cause): Meaning {
  return { state, reason, interruption };
}

export function causeIn(text: string): Meaning | null {
  const word = /\bTERM_([A-Z_]+)|\b([A-Z]+) termination action/.exec(text)?.slice(1).find(Boolean);
  const cause = lookUp(CAUSES, word ?? '') ?? DEEDS.find(([pattern]) => pattern.test(text))?.[1];
  return cause ? meaningOfCause(cause) : null;
}

export function exitIn(text: string): Meaning {
  const [, code, signal] =
    /Exited (?:with exit code (\d+)|(?:by|with) signal(?: termination:)? (\d+))/.exec(text) ?? [];
  return Number(code) ? endingOf(Number(code)) : { state: 'failed', signal: Number(signal) || null };
}

const SIGUSR2 = 12;
/** The daemon's count of a job's run time may be a little ahead of the dates. */
const CLOCK_SLACK_SECONDS = 15;

/** OpenLava ends a job at its limit, of a minute at the least, with SIGUSR2 and says nothing of why. */
export function isAtRunLimit(
  { signal }: Meaning,
  elapsedSeconds: number,
  limitSeconds: number | null,
): boolean {
  return signal === SIGUSR2 && elapsedSeconds >= (limitSeconds ?? 60) - CLOCK_SLACK_SECONDS;
}

export const AT_RUN_LIMIT = meaningOfCause(CAUSES.RUNLIMIT!);
/** Nothing but OpenLava sends a batch job SIGINT. Only its history would tell on whose behalf. */
export const INTERRUPTED = meaningOfCause(['cancelled', 'Interrupted, as by bkill']);
export const SIGINT = 2;
export const AT_MEMORY_LIMIT = meaningOfCause(CAUSES.MEMLIMIT!);

export function liveMeaning({ label }: Dialect, status: string, reasons: string[]): Meaning {
  // The count of hosts changes from poll to poll, and is given for reasons that have nothing to do with hosts.
  const reason =
    reasons
      .map((text) => text.replace(/: \d+ hosts?$/, ''))
      .slice(0, 3)
      .join('; ') || null;
  switch (status) {
    case 'PEND':
      return { state: /never satisfied/.test(reasons.join()) ? 'blocked' : 'queued', reason };
    case 'WAIT':
      return { state: 'queued', reason: 'Waiting for its turn in a chunk of jobs' };
    case 'PROV':
      return { state: 'queued', reason: 'Its node is being started' };
    case 'PSUSP':
      return { state: 'held', reason };
    case 'RUN':
      return { state: 'running' };
    case 'USUSP':
    case 'SSUSP':
      return { state: 'suspended', reason };
    case 'UNKWN':
      return { state: 'running', reason: `${label} has lost contact with its node` };
    case 'ZOMBI':
      return meaningOfCause(NODE_LOST);
    default:
      return unknownState(label, status);
  }
}
