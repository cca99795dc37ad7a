// What the facts about one task add up to.
import type { Report, SchedulerStatus } from '../../shared/model/scheduler-status.ts';
import type { JobState } from '../../shared/model/job.ts';
import { isSeveralHosts } from '../../shared/format/hosts.ts';
import { higherOf, type Measurements } from '../../shared/model/measurements.ts';
import type { StopRecord, TaskRecord } from '../store/records.ts';
import { currentReport, currentStatus, hasFinalState } from './task-facts.ts';

export interface Outcome {
  state: JobState;
  reason: string | null;
  exitCode: number | null;
  signal: number | null;
}

export interface TaskStatus extends Outcome, Measurements {
  startedAt: number | null;
  endedAt: number | null;
  elapsedSeconds: number | null;
  runningSince: number | null;
  hosts: string | null;
}

export interface TaskContext {
  isOwn: boolean;
  stop: StopRecord | null;
}

type Exit = Pick<Outcome, 'exitCode' | 'signal'>;

/** Only those with the same number on Linux and macOS. */
const SIGNAL_NAMES: Record<number, string> = {
  1: 'HUP',
  2: 'INT',
  3: 'QUIT',
  4: 'ILL',
  6: 'ABRT',
  8: 'FPE',
  9: 'KILL',
  11: 'SEGV',
  13: 'PIPE',
  14: 'ALRM',
  15: 'TERM',
  24: 'XCPU',
};

export function outcome(state: JobState, reason: string | null): Outcome {
  return { state, reason, exitCode: null, signal: null };
}

function byExit({ exitCode, signal }: Exit): Outcome {
  if (exitCode === 0) return { state: 'succeeded', reason: null, exitCode, signal: null };
  const name = signal !== null && SIGNAL_NAMES[signal] ? ` (SIG${SIGNAL_NAMES[signal]})` : '';
  const reason =
    signal !== null
      ? `Killed by signal ${signal}${name}`
      : exitCode !== null
        ? `Exit code ${exitCode}`
        : 'Failed without an exit code';
  return { state: 'failed', reason, exitCode, signal };
}

/** The endings that only the wrapper can tell of. */
const WRAPPER_ENDINGS: Partial<Record<string, Outcome>> = {
  guard: outcome('timed_out', 'Stopped by its run-time limit'),
  parent: outcome('skipped', 'A job that it needs did not succeed'),
  limit: outcome('timed_out', 'Stopped for its time limit'),
  spare: outcome('failed', 'Its last part was interrupted'),
};

function byWrapper(end: Report['end']): Outcome | null {
  return WRAPPER_ENDINGS[end?.stoppedBy ?? ''] ?? null;
}

/** A failure is shown only once our own record has had its say, as accounting may garble the code. */
export function awaitsInspection(task: TaskRecord, isOwn: boolean): boolean {
  const status = currentStatus(task);
  if (!isOwn || task.inspected || !hasFinalState(task) || status?.state !== 'failed' || status.interruption)
    return false;
  return !currentReport(task)?.end || status.signal === 9;
}

function byScheduler(
  task: TaskRecord,
  status: SchedulerStatus,
  end: Report['end'],
  { isOwn, stop }: TaskContext,
): Outcome {
  const state = status.state ?? 'unknown';
  // Grid Engine's accounting shows a cancel as any other SIGKILL.
  const isKilledByUs = state === 'failed' && status.signal === 9 && !end && stop?.sentAt;
  if (stop && (state === 'cancelled' || isKilledByUs)) return outcome(stop.state, stop.reason);
  // Time, memory, a failed node and cancellation all beat the exit code.
  if ((state !== 'succeeded' && state !== 'failed') || status.interruption)
    return outcome(state, status.reason);
  if (awaitsInspection(task, isOwn)) return outcome('finishing', 'Reading its exit record');
  if (state === 'failed' && task.logVerdict?.state === 'out_of_memory')
    return outcome('out_of_memory', task.logVerdict.reason);
  if (end && end.exitCode !== 0) return byWrapper(end) ?? byExit(end);
  if (state === 'succeeded') return byExit({ exitCode: 0, signal: null });
  return status.reason === null ? byExit(status) : outcome('failed', status.reason);
}

/** The scheduler never gave a final state. Only its report in the log, or a record of the script's undisturbed exit, makes this a success. */
function withoutScheduler(
  task: TaskRecord,
  hasStarted: boolean,
  end: Report['end'],
  stop: StopRecord | null,
): Outcome {
  // A scheduler may remove the child of a failed job by itself.
  const stopped = stop && (stop.sentAt || stop.state === 'skipped') ? outcome(stop.state, stop.reason) : null;
  // The wrapper's record is more exact about a success, as it knows of a signal to stop.
  if (task.logVerdict && !(task.logVerdict.state === 'succeeded' && end))
    return (
      (task.logVerdict.state === 'cancelled' && stopped) ||
      outcome(task.logVerdict.state, task.logVerdict.reason)
    );
  if (end && end.stoppedBy !== 'signal') return byWrapper(end) ?? byExit(end);
  // A record that breaks off is the mark of a cancel that left the wrapper no time.
  if (stopped && (currentReport(task) || !hasStarted || task.sighting?.signal === 9)) return stopped;
  if (!end) return outcome('unknown', 'It is gone, and left no record of how it ended');
  return end.exitCode === 0
    ? outcome('unknown', 'It was told to stop and then exited with 0; no record says why')
    : byExit(end);
}

function outcomeOf(
  task: TaskRecord,
  status: SchedulerStatus | null,
  report: Report | null,
  context: TaskContext,
): Outcome {
  const end = report?.end ?? null;
  if (status && hasFinalState(task)) return byScheduler(task, status, end, context);
  if (task.missing?.concluded)
    return withoutScheduler(task, Boolean(report ?? status?.startedAt), end, context.stop);
  if (status?.interruption) return outcome('finishing', `${status.reason}; it may run again`);
  // A script may end in a way that leaves its job in an error state.
  if (status?.state === 'blocked' && !task.missing) return outcome('blocked', status.reason);
  if (end)
    return {
      ...byExit(end),
      state: 'finishing',
      reason: 'Its script has ended; waiting for its final state from the scheduler',
    };
  if (task.missing) return outcome('finishing', 'No longer listed; looking for its outcome');
  const state = status?.state ?? 'queued';
  return report && (state === 'queued' || state === 'held')
    ? outcome('running', null)
    : outcome(state, status?.reason ?? null);
}

/** Only the first node is sampled, so its sums would pass for the whole job's. */
function sampledOf({ sampled }: TaskRecord, hosts: string | null): Measurements | undefined {
  return sampled && isSeveralHosts(hosts) ? { ...sampled, cpuSeconds: null, gpusUsed: null } : sampled;
}

export function statusOf(task: TaskRecord, context: TaskContext): TaskStatus {
  const status = currentStatus(task);
  const report = currentReport(task);
  const result = outcomeOf(task, status, report, context);
  const startedAt = status?.startedAt ?? report?.startedAt ?? null;
  const hosts = status?.hosts ?? report?.host ?? null;
  const isRunning = result.state === 'running';
  const reportedSeconds = report?.end ? (report.end.at - report.startedAt) / 1000 : null;
  return {
    ...result,
    startedAt,
    endedAt: status?.endedAt ?? report?.end?.at ?? null,
    elapsedSeconds: isRunning ? null : (status?.elapsedSeconds ?? reportedSeconds),
    runningSince: isRunning ? task.runningSince : null,
    hosts,
    ...higherOf(status, sampledOf(task, hosts)),
  };
}
