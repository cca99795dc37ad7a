// How an observation of the cluster changes one submission.
import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type {
  Description,
  LogEnding,
  LogPatterns,
  Report,
  SchedulerRow,
  SchedulerStatus,
} from '../../shared/model/scheduler-status.ts';
import type { Measurements } from '../../shared/model/measurements.ts';
import { type Ranges, soleIndex } from '../../shared/format/ranges.ts';
import type { SubmissionRecord, TaskRecord } from '../store/records.ts';
import { ownNumbers } from './numbering.ts';
import {
  hasFinalState,
  newTask,
  type Patience,
  withAbsence,
  withInspection,
  withReport,
  withSearch,
  withStatus,
} from './task-facts.ts';
import { updateTasks } from './task-set.ts';

export interface TaskReport {
  schedulerId: string;
  indexes: Ranges | null;
  report: Report;
}

export type Observation =
  /** `complete`: the rows are all that a good listing had, so the other tasks have left the queue. */
  | { kind: 'sighted'; rows: SchedulerRow[]; complete: boolean }
  | { kind: 'reported'; reports: TaskReport[]; clusterNow: number }
  | { kind: 'inspected'; tasks: { indexes: Ranges | null; logVerdict: LogEnding | null }[] }
  | { kind: 'sampled'; indexes: Ranges | null; totals: Measurements }
  /** Accounting and the job's files have been searched for whatever is missing. */
  | { kind: 'searched'; patience: Patience }
  | { kind: 'located'; logs: LogPatterns | null; source: NonNullable<SubmissionRecord['logSource']> }
  | { kind: 'named'; logs: NonNullable<SubmissionRecord['toolLogs']> }
  /** The scheduler has taken a new throttle, which its listing may never show: Slurm's does not once one task waits. */
  | { kind: 'throttled'; throttle: number };

export function newSubmission(
  fields: Pick<SubmissionRecord, 'number' | 'token' | 'description'> & Partial<SubmissionRecord>,
): SubmissionRecord {
  return {
    phase: 'waiting',
    reason: null,
    refusal: null,
    schedulerId: null,
    server: null,
    retries: 0,
    resources: {},
    indexes: null,
    schedulerIndexes: fields.indexes ?? null,
    rest: [],
    sent: null,
    notBefore: null,
    doubt: null,
    tasks: [],
    ...fields,
  };
}

export function accept(submission: SubmissionRecord, schedulerId: string, now: number): SubmissionRecord {
  if (submission.phase === 'accepted') return submission;
  // Every task is expected from the start, so that those never seen cannot pass for successes.
  return {
    ...submission,
    phase: 'accepted',
    reason: null,
    doubt: null,
    schedulerId,
    tasks: [newTask(submission.indexes, now)],
  };
}

function withTasks(submission: SubmissionRecord, tasks: TaskRecord[]): SubmissionRecord {
  return tasks === submission.tasks ? submission : { ...submission, tasks };
}

/** A path that we took for the log may turn out to be the folder that the scheduler puts it in. */
function withLogsFound(known: Description, told: Description | null | undefined): Description {
  const isInside = (stream: 'stdout' | 'stderr'): boolean => {
    const path = known.logs?.[stream];
    return Boolean(path && told?.logs?.[stream]?.startsWith(`${posix.resolve(known.workdir ?? '/', path)}/`));
  };
  return told && (isInside('stdout') || isInside('stderr')) ? { ...known, logs: told.logs } : known;
}

/** The queue knows best, as a user may change a job there; accounting mangles names. */
function describe(submission: SubmissionRecord, rows: SchedulerRow[]): Description {
  const known = withLogsFound(submission.description, rows[0]?.description);
  const listed = rows.filter(({ status }) => status.source === 'queue');
  const told = (listed.find(({ description }) => description?.throttle) ?? listed[0])?.description;
  if (!told) {
    // A short job may never be seen in the queue, and its script may leave these to the site's defaults.
    const gaps = (['limitSeconds', 'queue', 'account', 'cpus', 'memoryMb', 'gpus'] as const).flatMap(
      (field) => {
        const value = rows[0]?.description?.[field] ?? null;
        return known[field] === null && value !== null ? [[field, value] as const] : [];
      },
    );
    return { ...known, ...Object.fromEntries(gaps) };
  }
  return {
    ...known,
    ...Object.fromEntries(Object.entries(told).filter(([, value]) => value !== null)),
    limitSeconds: told.limitSeconds,
    // Some schedulers take only part of a name, and start a job elsewhere than our wrapper then runs it.
    ...(submission.token && { name: known.name, workdir: known.workdir, logs: known.logs }),
    ...(submission.logSource && { logs: known.logs }),
  };
}

/** A job may be given more than it asked for, such as whole nodes. Hours and efficiency go by what it held. */
function withAllocation(known: Description, rows: SchedulerRow[]): Description {
  const held = rows.find(({ status }) => status.startedAt !== null)?.description;
  return held ? { ...known, cpus: held.cpus ?? known.cpus, gpus: held.gpus ?? known.gpus } : known;
}

/** Accounting shows a time-out in the moment before a job in parts requeues itself. The queue will tell which it is. */
function mayGoOn({ resources }: SubmissionRecord, task: TaskRecord, status: SchedulerStatus): boolean {
  const isTimeOut = status.source === 'accounting' && status.state === 'timed_out';
  return isTimeOut && resources.maxParts !== undefined && !task.missing && !hasFinalState(task);
}

/** The tasks of one array, and the attempts of one job, may differ in size, queue and account. */
function statusIn({ status, description }: SchedulerRow): SchedulerStatus {
  if (status.held || status.startedAt === null || !description) return status;
  const { queue, account, cpus, gpus } = description;
  return { ...status, held: [{ queue, account, cpus, gpus, billing: null }] };
}

function withRows(
  submission: SubmissionRecord,
  rows: SchedulerRow[],
  complete: boolean,
  now: number,
): SubmissionRecord {
  // Latest attempt first: only then are the other rows of a task known to be of earlier ones.
  const latestFirst = rows.toSorted((a, b) => (b.status.queuedAt ?? 0) - (a.status.queuedAt ?? 0));
  const updates = latestFirst.map((row) => ({
    indexes: ownNumbers(submission, row.indexes),
    change: (task: TaskRecord) =>
      !complete && mayGoOn(submission, task, row.status) ? task : withStatus(task, statusIn(row), now),
  }));
  const next = withTasks(
    submission,
    updateTasks(submission.tasks, updates, now, complete ? (task) => withAbsence(task, now) : undefined),
  );
  const description = withAllocation(describe(submission, rows), latestFirst);
  return isDeepStrictEqual(description, submission.description) ? next : { ...next, description };
}

/** The id under which an unanswered submission has turned up, if it has. */
function foundId({ phase, doubt }: SubmissionRecord, observation: Observation): string | undefined {
  if (phase !== 'sending' && phase !== 'unconfirmed' && phase !== 'lost') return undefined;
  if (observation.kind === 'reported') return observation.reports[0]?.schedulerId;
  // Not before the kept reply has been read: a refused job may also leave a row.
  return observation.kind === 'sighted' && doubt ? observation.rows[0]?.schedulerId : undefined;
}

export function observe(before: SubmissionRecord, observation: Observation, now: number): SubmissionRecord {
  const id = foundId(before, observation);
  const submission = id ? accept(before, id, now) : before;
  if (submission.phase !== 'accepted') return submission;
  const { tasks } = submission;
  // Whatever carries the token under another id is a later job that was made from this one.
  const isIts = ({ schedulerId }: { schedulerId: string }): boolean => schedulerId === submission.schedulerId;
  switch (observation.kind) {
    case 'sighted':
      return withRows(submission, observation.rows.filter(isIts), observation.complete, now);
    case 'reported': {
      const updates = observation.reports.filter(isIts).map(({ indexes, report }) => ({
        indexes,
        change: (task: TaskRecord) => withReport(task, report, observation.clusterNow, now),
      }));
      return withTasks(submission, updateTasks(tasks, updates, now));
    }
    case 'inspected': {
      const updates = observation.tasks.map(({ indexes, logVerdict }) => ({
        indexes,
        change: (task: TaskRecord) => withInspection(task, logVerdict),
      }));
      return withTasks(submission, updateTasks(tasks, updates, now));
    }
    case 'sampled': {
      const { indexes, totals } = observation;
      const change = (task: TaskRecord): TaskRecord =>
        isDeepStrictEqual(task.sampled, totals) ? task : { ...task, sampled: totals };
      return withTasks(submission, updateTasks(tasks, [{ indexes, change }], now));
    }
    case 'located':
      return {
        ...submission,
        logSource: observation.source,
        description: { ...submission.description, logs: observation.logs },
        // The log may tell more of how they ended.
        tasks: tasks.map((task) => ({ ...task, inspected: false })),
      };
    case 'named': {
      const isNew = (key: number | string): boolean => observation.logs[key] !== submission.toolLogs?.[key];
      return {
        ...submission,
        toolLogs: observation.logs,
        tasks: tasks.map((task) =>
          isNew(soleIndex(task.indexes) ?? '-') ? { ...task, inspected: false } : task,
        ),
      };
    }
    case 'throttled':
      return { ...submission, description: { ...submission.description, throttle: observation.throttle } };
    case 'searched':
      return withTasks(
        submission,
        updateTasks(tasks, [], now, (task) => withSearch(task, observation.patience, now)),
      );
  }
}
