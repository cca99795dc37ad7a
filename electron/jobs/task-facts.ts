// How a new observation changes what is known of one task. Each function returns the same record when nothing changed.
// Of the stored keys, `sighting` is the scheduler's last status, `report` holds the wrapper's start and end events,
// and `logVerdict` is the ending that the scheduler wrote into the log.
import { isDeepStrictEqual } from 'node:util';
import type { LogEnding, Report, SchedulerStatus } from '../../shared/model/scheduler-status.ts';
import { isFinal } from '../../shared/model/job.ts';
import { measurementsOf, NOT_MEASURED } from '../../shared/model/measurements.ts';
import type { Ranges } from '../../shared/format/ranges.ts';
import type { AttemptRecord, TaskRecord } from '../store/records.ts';
import { hasPassed, isAhead } from './clock.ts';

export const MAX_SEARCHES = 5;
/** A requeue that follows a node failure or preemption shows within this time. */
const REQUEUE_SHOWS_WITHIN_MS = 15_000;
/** A slow poll shifts the apparent start by its own duration; only a larger shift is a suspension. */
const ELAPSED_TOLERANCE_MS = 20_000;
/** Beyond this, a scheduler's own authentication fails. */
const NODE_CLOCK_TOLERANCE_MS = 300_000;
const START_TOLERANCE_MS = 3000;
const WAIT_FOR_FAILING_ACCOUNTING_SECONDS = 900;

export interface Patience {
  accounting: 'answered' | 'absent' | 'failing';
  lagSeconds: number;
}

export function newTask(indexes: Ranges | null, now: number): TaskRecord {
  return {
    indexes,
    sighting: null,
    report: null,
    logVerdict: null,
    changedAt: now,
    runningSince: null,
    inspected: false,
    interruptionStands: false,
    missing: null,
    earlierAttempts: [],
  };
}

/** The scheduler's status, unless our wrapper has since recorded a later attempt. */
export function currentStatus({ sighting: status, report }: TaskRecord): SchedulerStatus | null {
  return status?.restarts != null && report && report.restarts > status.restarts ? null : status;
}

/** What our wrapper recorded, unless the scheduler has since told of a later attempt. */
export function currentReport({ sighting: status, report, earlierAttempts }: TaskRecord): Report | null {
  if (!report || !status) return report;
  if (status.restarts !== null) return report.restarts < status.restarts ? null : report;
  // Accounting does not count requeues, but each earlier attempt was ended by one.
  if (report.restarts < earlierAttempts.length) return null;
  const attemptBegan = status.startedAt ?? status.queuedAt ?? -Infinity;
  return report.startedAt < attemptBegan - NODE_CLOCK_TOLERANCE_MS ? null : report;
}

function isEnding(status: SchedulerStatus): boolean {
  return status.state !== null && isFinal(status.state);
}

/** The scheduler has said how it ended, and will not take that back. */
export function hasFinalState(task: TaskRecord): boolean {
  const status = currentStatus(task);
  return status !== null && isEnding(status) && (status.interruption === null || task.interruptionStands);
}

export function isSought(task: TaskRecord): boolean {
  return task.missing !== null && !task.missing.concluded && !hasFinalState(task);
}

/** The job that had started waits again, or has started after it ended. A start alone also moves after a pre-execution command. */
function hasBegunAgain(next: SchedulerStatus, { startedAt, endedAt }: SchedulerStatus): boolean {
  if (!next.isDatedByStart || next.source !== 'queue' || startedAt === null) return false;
  return next.startedAt === null
    ? next.state === 'queued' || next.state === 'held'
    : next.startedAt > (endedAt ?? Infinity);
}

/** Above 0 if `next` is of a later attempt. A requeue raises the count, and moves the submit time. */
function compareAttempts(next: SchedulerStatus, known: SchedulerStatus): number {
  if (next.restarts !== null && known.restarts !== null) return next.restarts - known.restarts;
  if (hasBegunAgain(next, known)) return 1;
  const since = (time: 'queuedAt' | 'startedAt'): number =>
    next[time] !== null && known[time] !== null ? next[time] - known[time] : 0;
  // Grid Engine may run a job again under the same submit time.
  const areRecords = next.source === 'accounting' && known.source === 'accounting';
  return (
    since('queuedAt') || (areRecords && (next.interruption || known.interruption) ? since('startedAt') : 0)
  );
}

function withEarlierAttempt(task: TaskRecord, status: SchedulerStatus): TaskRecord {
  const { startedAt, endedAt, elapsedSeconds, hosts, held } = status;
  if (startedAt === null) return task;
  // The queue, which tells no end, may date a start a little before accounting does.
  const known = task.earlierAttempts.find(
    (attempt) =>
      Math.abs(attempt.startedAt - startedAt) <=
      ((attempt.endedAt === null) === (endedAt === null) ? 0 : START_TOLERANCE_MS),
  );
  if (known && (known.endedAt !== null || endedAt === null)) return task;
  const outcome = endedAt === null ? 'Requeued' : (status.reason ?? 'Ended, then requeued');
  const attempts: AttemptRecord[] = [
    ...task.earlierAttempts.filter((attempt) => attempt !== known),
    {
      startedAt,
      endedAt,
      hosts,
      outcome,
      ...(endedAt !== null && elapsedSeconds !== null && { elapsedSeconds }),
      ...(held && { held }),
    },
  ];
  return { ...task, earlierAttempts: attempts.toSorted((a, b) => a.startedAt - b.startedAt) };
}

/** Queue and accounting may each know what the other does not. A live job's usage would change at every poll. */
function withUsage(status: SchedulerStatus, other: SchedulerStatus | null): SchedulerStatus {
  if (!isEnding(status)) return { ...status, ...NOT_MEASURED };
  return { ...status, hosts: status.hosts ?? other?.hosts ?? null, ...measurementsOf(status, other) };
}

function adopt(task: TaskRecord, status: SchedulerStatus, now: number): TaskRecord {
  let { runningSince } = task;
  if (status.state === 'running') {
    const apparent = now - (status.elapsedSeconds ?? 0) * 1000;
    if (runningSince === null || Math.abs(apparent - runningSince) > ELAPSED_TOLERANCE_MS)
      runningSince = apparent;
    // It ticks locally; storing it would rewrite every running job at every poll.
    status = { ...status, elapsedSeconds: null };
  }
  status = withUsage(status, task.sighting);
  const missing = status.source === 'queue' ? null : task.missing;
  if (
    runningSince === task.runningSince &&
    missing === task.missing &&
    isDeepStrictEqual(status, task.sighting)
  )
    return task;
  return {
    ...task,
    sighting: status,
    runningSince,
    missing,
    changedAt: status.state === task.sighting?.state ? task.changedAt : now,
  };
}

function withSameAttempt(
  task: TaskRecord,
  known: SchedulerStatus,
  next: SchedulerStatus,
  now: number,
): TaskRecord {
  if (next.state === null)
    return hasFinalState(task)
      ? task
      : adopt(task, { ...known, source: next.source, reason: next.reason }, now);
  if (next.source === 'accounting') {
    // While the queue lists the job, only the queue knows whether an interruption was the end.
    if (next.interruption && known.source === 'queue' && task.missing === null) {
      const isPast =
        known.restarts === null
          ? next.interruption === 'requeued'
          : known.restarts > 0 && next.startedAt !== known.startedAt;
      return isPast ? withEarlierAttempt(task, next) : task;
    }
    // The queue's account of the same ending is the more exact.
    const isSameEnding =
      known.state === next.state || (known.state === 'out_of_memory' && next.state === 'failed');
    if (known.source === 'queue' && isSameEnding && !next.interruption)
      return adopt(task, withUsage(known, next), now);
    return adopt(task, { ...next, restarts: known.restarts }, now);
  }
  if (
    hasFinalState(task) &&
    !known.interruption &&
    !(isEnding(next) && (known.source === 'queue' || known.state === next.state))
  )
    return task;
  const stands =
    isEnding(next) &&
    next.interruption !== null &&
    next.interruption === known.interruption &&
    (task.interruptionStands || hasPassed(REQUEUE_SHOWS_WITHIN_MS, task.changedAt, now));
  return adopt(
    stands === task.interruptionStands ? task : { ...task, interruptionStands: stands },
    next,
    now,
  );
}

export function withStatus(task: TaskRecord, next: SchedulerStatus, now: number): TaskRecord {
  // Accounting lags, so it is believed only about endings.
  if (next.source === 'accounting' && !isEnding(next) && next.interruption === null) return task;
  const known = task.sighting;
  if (!known) return adopt(task, next, now);
  const order = compareAttempts(next, known);
  // What the queue lists as live is no earlier attempt. A scheduler may date a new start before it counts it.
  if (order < 0) return next.source === 'queue' && !isEnding(next) ? task : withEarlierAttempt(task, next);
  if (order === 0) return withSameAttempt(task, known, next, now);
  const { report, missing, earlierAttempts, earlierReports } = withEarlierAttempt(task, known);
  const kept = { report, missing, earlierAttempts, ...(earlierReports && { earlierReports }) };
  return adopt({ ...newTask(task.indexes, now), ...kept }, next, now);
}

function withEarlierReport(task: TaskRecord, report: Report): TaskRecord {
  const { earlierReports = [] } = task;
  const known = earlierReports.find(({ restarts }) => restarts === report.restarts);
  if (known && (known.end || !report.end)) return task;
  const others = earlierReports.filter((other) => other !== known);
  return { ...task, earlierReports: [...others, report].toSorted((a, b) => a.restarts - b.restarts) };
}

export function withReport(task: TaskRecord, report: Report, clusterNow: number, now: number): TaskRecord {
  const known = task.report;
  if (known && report.restarts < known.restarts) return withEarlierReport(task, report);
  if (known?.restarts === report.restarts && (known.end || !report.end)) return task;
  const startsClock =
    task.runningSince === null || report.restarts > (task.sighting?.restarts ?? report.restarts);
  return {
    ...(known && known.restarts < report.restarts ? withEarlierReport(task, known) : task),
    report,
    changedAt: now,
    runningSince: startsClock ? now - Math.max(0, clusterNow - report.startedAt) : task.runningSince,
  };
}

export function withInspection(task: TaskRecord, ending: LogEnding | null): TaskRecord {
  const inspected = task.inspected || hasFinalState(task);
  return inspected === task.inspected && (ending === null || isDeepStrictEqual(ending, task.logVerdict))
    ? task
    : { ...task, inspected, logVerdict: ending ?? task.logVerdict };
}

export function withAbsence(task: TaskRecord, now: number): TaskRecord {
  if (hasFinalState(task) || (task.missing && !isAhead(task.missing.since, now))) return task;
  return { ...task, missing: { searches: 0, concluded: false, ...task.missing, since: now } };
}

/** The searches for a missing task are spread over the time that its records may take to show. */
export function nextSearchAt(task: TaskRecord, { accounting, lagSeconds }: Patience): number {
  if (!task.missing || !isSought(task)) return Infinity;
  const seconds =
    accounting === 'failing' ? Math.max(lagSeconds, WAIT_FOR_FAILING_ACCOUNTING_SECONDS) : lagSeconds;
  return task.missing.since + (seconds * 1000 * task.missing.searches) / (MAX_SEARCHES - 1);
}

/** The files of a task that was given up may still show, so they are read again each time its absence has doubled. */
export function isDueForAnotherLook(task: TaskRecord, lastPoll: number, now: number): boolean {
  const { missing } = task;
  if (!missing?.concluded || hasFinalState(task) || task.logVerdict) return false;
  const doublings = (instant: number): number => Math.floor(Math.log2(Math.max(1, instant - missing.since)));
  return doublings(now) > doublings(lastPoll);
}

export function withSearch(task: TaskRecord, patience: Patience, now: number): TaskRecord {
  if (!task.missing || now < nextSearchAt(task, patience)) return task;
  const searches = task.missing.searches + 1;
  const end = currentReport(task)?.end;
  const nothingMoreCanCome =
    patience.accounting === 'absent' && Boolean(task.logVerdict ?? (end && end.stoppedBy !== 'signal'));
  const concluded = searches >= MAX_SEARCHES || nothingMoreCanCome;
  // Accounting may show an interruption before the attempt that followed it, so it gets a second look.
  const interruptionStands =
    concluded ||
    (searches > 1 && patience.accounting === 'answered' && task.sighting?.source === 'accounting');
  return { ...task, missing: { ...task.missing, searches, concluded }, interruptionStands };
}
