// What an accounting record says of how a run ended; the codes are those of sge_status(5).
import type { SchedulerStatus } from '../../../shared/model/scheduler-status.ts';
import { formatMegabytes } from '../../../shared/format/size.ts';
import { endingOf } from '../rows.ts';
import { megabytesOf, secondsOf, type Settings } from './values.ts';

type Ending = Pick<SchedulerStatus, 'state'> & Partial<SchedulerStatus>;

const RAN_WELL = 0;
const LIMIT_ENFORCED = 37;
const KILLED = [17, 100];
const FAILED_AFTERWARDS = [12, 13, 14, 15, 16];
const NODE_FAULTS = [18, 19, 20, 21, 22];
const RUNS_AGAIN: Partial<Record<number, string>> = {
  24: 'Moved to another node',
  25: 'Requeued',
  30: 'Exit code 100, which puts a job in an error state',
};

/** Code 37 does not say which limit it was, and a soft limit or the node's own kill gives no code of its own. */
function limitReached(record: Settings, requests: Settings, code: number, signal: number): Ending | null {
  const reached = (used: number | null, limit: number | null): boolean =>
    Boolean(used && limit && used >= limit);
  const isKill = code === LIMIT_ENFORCED || signal === 9;
  const isWarning = signal === 24;
  const timeLimit = secondsOf(isKill ? requests.h_rt : signal === 10 ? requests.s_rt : '');
  const cpuLimit = secondsOf(isKill ? requests.h_cpu : isWarning ? requests.s_cpu : '');
  const memoryLimit = megabytesOf(isKill ? requests.h_vmem : isWarning ? requests.s_vmem : '');
  const slots = Number(record.slots) || 1;
  const outOfTime: Ending = { state: 'timed_out', reason: 'Reached its time limit' };
  if (reached(secondsOf(record.ru_wallclock), timeLimit)) return outOfTime;
  if (memoryLimit && reached(megabytesOf(record.maxvmem), memoryLimit * slots))
    return {
      state: 'out_of_memory',
      reason: `Exceeded its limit of ${formatMegabytes(memoryLimit * slots)} of virtual memory`,
    };
  if (reached(secondsOf(record.cpu), cpuLimit && cpuLimit * slots))
    return { state: 'timed_out', reason: 'Reached its limit of CPU time' };
  return code === LIMIT_ENFORCED
    ? { state: 'timed_out', reason: 'Reached a limit of its queue (h_rt, h_cpu or h_vmem)' }
    : null;
}

/** Null for a record that does not say. */
export function endingIn(record: Settings, requests: Settings): Ending | null {
  const code = Number.parseInt(record.failed ?? '');
  const status = Number.parseInt(record.exit_status ?? '');
  if (Number.isNaN(code + status)) return null;
  const step = record.failed!.replace(/^\d+\s*:?\s*/, '');
  const exited: Ending = { state: status === 0 ? 'succeeded' : 'failed', exitCode: status };
  // A shell passes on the signal of a soft limit as its exit code.
  if (code === RAN_WELL)
    return (status !== 137 && limitReached(record, requests, code, status - 128)) || exited;
  if (FAILED_AFTERWARDS.includes(code))
    return { ...exited, warning: `After the script had ended, Grid Engine failed ${step}.` };
  if (RUNS_AGAIN[code]) return { state: 'failed', reason: RUNS_AGAIN[code], interruption: 'requeued' };
  if (NODE_FAULTS.includes(code)) return { state: 'failed', reason: 'Its node failed', interruption: 'node' };
  // The exit status of a job that never started is 0.
  if (code !== LIMIT_ENFORCED && !KILLED.includes(code))
    return { state: 'failed', reason: `Grid Engine could not start it (${step})`, interruption: 'requeued' };
  return (
    limitReached(record, requests, code, status - 128) ??
    (status === 0 ? { state: 'failed', reason: 'Killed, without an exit status' } : endingOf(status))
  );
}
