// What JobStatus and the reasons beside it mean.
import type { SchedulerStatus } from '../../../shared/model/scheduler-status.ts';
import type { JobState } from '../../../shared/model/job.ts';
import { lookUp } from '../rows.ts';

export type Meaning = Pick<SchedulerStatus, 'state' | 'reason'> &
  Partial<Pick<SchedulerStatus, 'exitCode' | 'signal'>>;

export const IDLE = '1';
export const REMOVED = '3';
export const COMPLETED = '4';
export const HELD = '5';

/** 6 is a running job whose output is on its way back. */
export const LIVE_STATES: Record<string, JobState> = {
  [IDLE]: 'queued',
  2: 'running',
  [HELD]: 'held',
  6: 'running',
  7: 'suspended',
};

/** What we have HTCondor write when it removes a job, and read back from its history. */
export const REMOVAL_REASONS = {
  timed_out: 'Reached its time limit',
  out_of_memory: 'Exceeded its memory limit',
  skipped: 'A job that it needs did not succeed',
} satisfies Partial<Record<JobState, string>>;

export const DROPPED: Meaning = { state: 'cancelled', reason: 'Cancelled before it started' };

const OVER_MEMORY = '(exceed|over|used).*memory|memory.*(exceed|limit)';

/** Sites hold for memory under several codes, and 34 is HTCondor's own. 1 is a person's hold. */
export const IS_HELD_FOR_MEMORY = `JobStatus == 5 && HoldReasonCode =!= 1 && (HoldReasonCode =?= 34 || regexp("${OVER_MEMORY}", HoldReason, "i") =?= true)`;

const MEND_PATH = 'Correct the path or its permissions, then release it.';
const MORE_TIME = 'Raise its time limit, then release it to start again.';

export const MEMORY_HOLD = '34';

// https://htcondor.readthedocs.io/en/latest/codes-other-values/hold-reason-codes.html
const HOLD_ADVICE: Record<string, string> = {
  6: 'Check that the program is executable and starts with a #! line, then release it.',
  7: MEND_PATH,
  8: MEND_PATH,
  12: 'An output could not be copied back; the script may not have written it. Releasing runs it again.',
  13: 'An input could not be copied to the node. Put it in place, then release it.',
  14: MEND_PATH,
  [MEMORY_HOLD]: 'It ran out of memory. Give it more with Change limits, then release it to start again.',
  46: MORE_TIME,
  47: MORE_TIME,
};

const withoutStop = (text: string): string => text.trim().replace(/\.$/, '');

export function holdReason(code: string | undefined, said: string | undefined): string {
  const by = /^via condor_hold \(by user (.+)\)$/.exec(said ?? '')?.[1];
  const reason = by ? `Held by ${by}` : withoutStop(said ?? 'Held, with no reason given');
  const advice = lookUp(HOLD_ADVICE, code ?? '');
  return advice ? `${advice} HTCondor says: ${reason}` : reason;
}

/** By someone else's policy, which either names the limit or quotes an expression about that limit alone. */
function removedState(said: string): JobState {
  if (said.includes('(by user ') || said.includes('||')) return 'cancelled';
  const isQuoted = said.includes('evaluated to TRUE');
  if ((isQuoted ? /(MemoryUsage|ResidentSetSize\w*)[^&<]* > / : new RegExp(OVER_MEMORY, 'i')).test(said))
    return 'out_of_memory';
  const isTimeLimit = isQuoted
    ? /JobCurrentStart|RemoteWallClockTime|JobStatus == 2\b.*EnteredCurrentStatus/.test(said)
    : /(wall|run) ?(clock )?time/i.test(said) && /exceed/i.test(said);
  return isTimeLimit ? 'timed_out' : 'cancelled';
}

export function removal(said: string | undefined): Meaning {
  const ours = Object.entries(REMOVAL_REASONS).find(([, reason]) => said?.startsWith(reason));
  if (ours) return { state: ours[0] as JobState, reason: ours[1] };
  const by = /^via condor_rm \(by user (.+)\)$/.exec(said ?? '')?.[1];
  if (by || !said) return { state: 'cancelled', reason: by ? `Removed by ${by}` : 'Removed' };
  return { state: removedState(said), reason: withoutStop(said) };
}

/** Status 4 is any job that ended by itself, well or badly. */
export function completion(exitCode: number | null, signal: number | null): Meaning {
  if (signal !== null) return { state: 'failed', reason: null, signal };
  if (exitCode === null) return { state: 'unknown', reason: 'HTCondor recorded no exit code' };
  return { state: exitCode === 0 ? 'succeeded' : 'failed', reason: null, exitCode };
}
