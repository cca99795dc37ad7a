// Derives what users see of a job from its record.
import { elapsedAt, hoursAt, isFinal, type Job, type JobState } from '../../shared/model/job.ts';
import { combineMeasurements, NOT_MEASURED } from '../../shared/model/measurements.ts';
import { countOf, intersect, type Ranges, subtract, unionOf } from '../../shared/format/ranges.ts';
import { plural } from '../../shared/format/words.ts';
import type {
  JobRecord,
  StopRecord,
  SubmissionPhase,
  SubmissionRecord,
  TaskRecord,
} from '../store/records.ts';
import { consumptionOf } from './consumption.ts';
import { type Outcome, outcome, statusOf, type TaskStatus } from './task-status.ts';

/** Tasks that share a status. `task` is null until their submission has been accepted. */
export interface Part {
  indexes: Ranges | null;
  status: TaskStatus;
  submission: SubmissionRecord;
  task: TaskRecord | null;
}

const PHASE_STATES: Record<Exclude<SubmissionPhase, 'accepted' | 'abandoned'>, JobState> = {
  waiting: 'waiting',
  blocked: 'blocked',
  sending: 'submitting',
  unconfirmed: 'unconfirmed',
  refused: 'failed',
  withdrawn: 'cancelled',
  lost: 'unknown',
};

/** An array is in the first of these states that any of its tasks is in. */
// oxfmt-ignore
const ARRAY_PRECEDENCE: readonly JobState[] = [
  'running', 'suspended', 'unconfirmed', 'submitting', 'waiting', 'queued', 'held', 'blocked', 'finishing',
  'failed', 'out_of_memory', 'timed_out', 'cancelled', 'unknown', 'skipped', 'succeeded',
];

const MAX_TASK_WARNINGS = 3;
const NOT_STARTED = {
  startedAt: null,
  endedAt: null,
  elapsedSeconds: null,
  runningSince: null,
  hosts: null,
  ...NOT_MEASURED,
};

export function lastSubmission(job: JobRecord): SubmissionRecord {
  return job.submissions.at(-1)!;
}

export function publicId(job: Pick<JobRecord, 'id'>): string {
  return `j${job.id}`;
}

export function iso(instant: number | null | undefined): string | null {
  return instant == null ? null : new Date(instant).toISOString();
}

/** The wish to stop that covers all of these tasks, if any. */
export function stopOf({ stop, taskStop }: JobRecord, indexes: Ranges | null): StopRecord | null {
  return taskStop && indexes && subtract(indexes, taskStop.indexes).length === 0 ? taskStop : stop;
}

function unsentParts(job: JobRecord, submission: SubmissionRecord, state: JobState): Part[] {
  const { reason, sent, rest, phase } = submission;
  const part = (indexes: Ranges | null, result: Outcome, stop = job.stop): Part => {
    const endedAt = isFinal(result.state) ? (stop?.at ?? sent?.at ?? job.createdAt) : null;
    return { indexes, status: { ...result, ...NOT_STARTED, endedAt }, submission, task: null };
  };
  if (!submission.indexes) return [part(null, outcome(state, reason))];
  const all = unionOf([...submission.indexes, ...rest]);
  const { taskStop } = job;
  // Tasks that may have reached the scheduler are cancelled only once it says so.
  const isInDoubt = phase === 'sending' || phase === 'unconfirmed' || phase === 'lost';
  const stopped = intersect(isInDoubt ? rest : all, taskStop?.indexes ?? []);
  return [
    part(subtract(all, stopped), outcome(state, reason)),
    ...(taskStop ? [part(stopped, outcome(taskStop.state, taskStop.reason), taskStop)] : []),
  ].filter(({ indexes }) => indexes?.length);
}

export function partsOfSubmission(job: JobRecord, submission: SubmissionRecord): Part[] {
  const { phase } = submission;
  if (phase === 'abandoned') return [];
  if (phase !== 'accepted') {
    const isSkipped = phase === 'withdrawn' && job.stop?.state === 'skipped';
    return unsentParts(job, submission, isSkipped ? 'skipped' : PHASE_STATES[phase]);
  }
  return submission.tasks.map((task) => ({
    indexes: task.indexes,
    status: statusOf(task, { isOwn: job.own !== null, stop: stopOf(job, task.indexes) }),
    submission,
    task,
  }));
}

/** Each task as its latest submission has it. */
export function partsOf(job: JobRecord): Part[] {
  const last = lastSubmission(job);
  if (last.indexes === null) return partsOfSubmission(job, last);
  const parts: Part[] = [];
  let covered: Ranges = [];
  for (const submission of job.submissions.toReversed()) {
    const own = partsOfSubmission(job, submission);
    for (const part of own) {
      const indexes = subtract(part.indexes ?? [], covered);
      if (indexes.length > 0) parts.push({ ...part, indexes });
    }
    covered = unionOf([...covered, ...own.flatMap((part) => part.indexes ?? [])]);
  }
  return parts;
}

export function tasksOf(parts: Part[]): Ranges {
  return unionOf(parts.flatMap(({ indexes }) => indexes ?? []));
}

/** The submissions that the scheduler has, with tasks that have not ended. Oldest first. */
export function liveSubmissions(job: JobRecord): SubmissionRecord[] {
  const live = partsOf(job).filter(({ task, status }) => task && !isFinal(status.state));
  return [...new Set(live.map(({ submission }) => submission))].toSorted((a, b) => a.number - b.number);
}

function combined(
  parts: Part[],
  field: 'startedAt' | 'endedAt' | 'elapsedSeconds' | 'runningSince',
  pick: (a: number, b: number) => number,
): number | null {
  return parts.reduce<number | null>(
    (sofar, { status }) =>
      status[field] === null || sofar === null ? (sofar ?? status[field]) : pick(sofar, status[field]),
    null,
  );
}

function arrayStatus(job: JobRecord, parts: Part[], counts: NonNullable<Job['taskCounts']>): TaskStatus {
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  let state = ARRAY_PRECEDENCE.find((candidate) => counts[candidate]) ?? 'unknown';
  if (isFinal(state) && job.stop && counts[job.stop.state]) state = job.stop.state;
  const telling = parts.find(({ status }) => status.state === state)?.status;
  const result: Outcome = { ...outcome(state, null), ...telling };
  const isMixed = isFinal(state) && counts[state] !== total;
  const unsuccessful = `${(total - (counts.succeeded ?? 0)).toLocaleString('en')} of ${plural(total, 'task')} did not succeed`;
  const hasOneCause = parts.every(
    ({ status }) => status.state === 'succeeded' || status.reason === result.reason,
  );
  return {
    ...result,
    reason: isMixed ? [unsuccessful, hasOneCause && result.reason].filter(Boolean).join(': ') : result.reason,
    startedAt: combined(parts, 'startedAt', Math.min),
    endedAt: isFinal(state) ? combined(parts, 'endedAt', Math.max) : null,
    elapsedSeconds: combined(parts, 'elapsedSeconds', Math.max),
    runningSince: combined(parts, 'runningSince', Math.min),
    hosts: null,
    ...combineMeasurements(parts.map(({ status }) => status)),
  };
}

function countTasks(parts: Part[]): Job['taskCounts'] {
  if (!parts[0]?.indexes) return null;
  const counts: Job['taskCounts'] = {};
  for (const { indexes, status } of parts)
    counts[status.state] = (counts[status.state] ?? 0) + countOf(indexes ?? []);
  return counts;
}

function mostRequeuesOf(parts: Part[]): number {
  const requeues = ({ earlierAttempts, sighting, report }: TaskRecord): number =>
    Math.max(earlierAttempts.length, sighting?.restarts ?? report?.restarts ?? 0);
  return parts.reduce((most, { task }) => Math.max(most, task ? requeues(task) : 0), 0);
}

/** That of the furthest of these tasks, among the live ones if there are any. */
export function continuationOf(
  parts: Part[],
  { resources: { maxParts } }: SubmissionRecord,
): Job['continuation'] {
  if (!maxParts) return null;
  const live = parts.filter(({ status }) => !isFinal(status.state));
  return { part: Math.min(maxParts, mostRequeuesOf(live.length > 0 ? live : parts) + 1), maxParts };
}

function derive(job: JobRecord): Job {
  const last = lastSubmission(job);
  const parts = partsOf(job);
  const taskCounts = countTasks(parts);
  const status = taskCounts ? arrayStatus(job, parts, taskCounts) : parts[0]!.status;
  const schedulerIds = job.submissions.flatMap(({ phase, schedulerId }) =>
    phase === 'accepted' && schedulerId ? [schedulerId] : [],
  );
  const { logs: _logs, ...description } = last.description;
  const snapshot = job.own?.code?.snapshot;
  const session = job.own?.request.session;
  const attempts = 1 + last.retries + mostRequeuesOf(parts);
  return {
    id: publicId(job),
    cluster: job.cluster,
    origin: job.own ? 'jobdeck' : 'outside',
    schedulerId: schedulerIds[0] ?? null,
    schedulerIds,
    server: last.server,
    ...description,
    partOf: job.own?.request.partOf ?? null,
    code: snapshot
      ? { hash: snapshot.hash, commit: snapshot.commit, branch: snapshot.branch, dirty: snapshot.dirty }
      : null,
    ...status,
    ...consumptionOf(
      parts,
      job.submissions.length === 1
        ? parts
        : job.submissions.flatMap((submission) => partsOfSubmission(job, submission)),
    ),
    submittedAt: iso(job.own ? job.createdAt : job.submissions[0]!.notBefore),
    startedAt: iso(status.startedAt),
    endedAt: iso(status.endedAt),
    runningSince: iso(status.runningSince),
    taskCounts,
    attempts,
    continuation: continuationOf(parts, last),
    cancelRequested: job.stop !== null && !isFinal(status.state),
    needsDecision: last.phase === 'unconfirmed' && last.doubt?.needsDecision === true,
    dismissed: job.dismissed,
    tags: job.tags ?? [],
    note: job.note || null,
    alerts: (status.state === 'running' && job.alerts) || [],
    session: session
      ? {
          opens: session.path ? 'browser' : 'shell',
          isReady: status.state === 'running' && job.session?.attempt === attempts,
        }
      : null,
    warnings: [...new Set(parts.flatMap(({ task }) => task?.sighting?.warning ?? []))]
      .slice(0, MAX_TASK_WARNINGS)
      .concat(job.finished?.warnings ?? [], job.finished?.fetchWarnings ?? []),
  };
}

const summaries = new WeakMap<JobRecord, Job>();

export function summarize(job: JobRecord): Job {
  const summary = summaries.get(job) ?? derive(job);
  summaries.set(job, summary);
  return summary;
}

export function hasEnded(job: JobRecord): boolean {
  return isFinal(summarize(job).state);
}

export function isLive(job: JobRecord): boolean {
  return !hasEnded(job);
}

/** Some of it has ended or gone, and how is not known. */
export function awaitsOutcome(job: JobRecord): boolean {
  const { state, taskCounts } = summarize(job);
  return (
    state === 'finishing' || state === 'unknown' || Boolean(taskCounts?.finishing ?? taskCounts?.unknown)
  );
}

/** With a running job's elapsed time and hours as of now. */
export function asOfNow(job: Job): Job {
  const now = Date.now();
  return job.runningSince === null
    ? job
    : { ...job, elapsedSeconds: elapsedAt(job, now), ...hoursAt(job, now) };
}
