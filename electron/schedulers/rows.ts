import type { Description, SchedulerStatus } from '../../shared/model/scheduler-status.ts';
import { NOT_MEASURED } from '../../shared/model/measurements.ts';

/** What is left out is not known. */
export function newStatus(
  source: SchedulerStatus['source'],
  known: Partial<SchedulerStatus>,
): SchedulerStatus {
  return {
    source,
    state: null,
    reason: null,
    exitCode: null,
    signal: null,
    interruption: null,
    restarts: null,
    queuedAt: null,
    startedAt: null,
    endedAt: null,
    elapsedSeconds: null,
    hosts: null,
    taskId: null,
    ...NOT_MEASURED,
    warning: null,
    ...known,
  };
}

export function newDescription<Known extends Partial<Description> & { name: string }>(
  known: Known,
): Description & Known {
  return {
    queue: null,
    account: null,
    workdir: null,
    cpus: null,
    memoryMb: null,
    gpus: null,
    limitSeconds: null,
    throttle: null,
    logs: null,
    ...known,
  };
}

export function unknownState(scheduler: string, state: string): Pick<SchedulerStatus, 'state' | 'reason'> {
  return { state: null, reason: `${scheduler} reports the state ${state}, which Jobdeck does not know` };
}

/** For a status as a shell gives it. The wrapper's own record tells `exit 137` from SIGKILL; without one it was the signal. */
export function endingOf(status: number): Pick<SchedulerStatus, 'state' | 'exitCode' | 'signal'> {
  if (status > 128 && status < 160) return { state: 'failed', exitCode: null, signal: status - 128 };
  return { state: status === 0 ? 'succeeded' : 'failed', exitCode: status, signal: null };
}

export function instantOf(epochSeconds: string | number | undefined): number | null {
  return /^[1-9]\d*$/.test(String(epochSeconds)) ? Number(epochSeconds) * 1000 : null;
}

/** Looks a scheduler's word up in a table; `constructor` is no entry. */
export function lookUp<Value>(table: Record<string, Value>, word: string): Value | undefined {
  return Object.hasOwn(table, word) ? table[word] : undefined;
}
