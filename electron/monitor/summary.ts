// Derives what users see of a job from its record.
import { elapsedAt, isFinal, type Job, type JobState } from '../../shared/job.ts';
import { countOf, type Ranges, subtract, unionOf } from '../../shared/ranges.ts';
import { plural } from '../../shared/words.ts';
import type { JobRecord, SubmissionPhase, SubmissionRecord, TaskRecord } from '../store/records.ts';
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
// prettier-ignore
const ARRAY_PRECEDENCE: readonly JobState[] = [
  'running', 'suspended', 'unconfirmed', 'submitting', 'waiting', 'queued', 'held', 'blocked', 'finishing',
  'failed', 'out_of_memory', 'timed_out', 'cancelled', 'unknown', 'skipped', 'succeeded',
];

const NOT_STARTED = { startedAt: null, endedAt: null, elapsedSeconds: null, runningSince: null, hosts: null };

export function lastSubmission(job: JobRecord): SubmissionRecord {
  return job.submissions.at(-1)!;
}

export function publicId(job: Pick<JobRecord, 'id'>): string {
  return `j${job.id}`;
}

export function iso(instant: number | null | undefined): string | null {
  return instant == null ? null : new Date(instant).toISOString();
}

export function partsOfSubmission(job: JobRecord, submission: SubmissionRecord): Part[] {
  const { phase, indexes } = submission;
  if (phase === 'abandoned') return [];
  if (phase === 'accepted') {
    const context = { isOwn: job.own !== null, stop: job.stop };
    return submission.tasks.map((task) => ({
      indexes: task.indexes,
      status: statusOf(task, context),
      submission,
      task,
    }));
  }
  const result = outcome(PHASE_STATES[phase], submission.reason);
  const endedAt = isFinal(result.state) ? (job.stop?.at ?? submission.sent?.at ?? job.createdAt) : null;
  return [{ indexes, status: { ...result, ...NOT_STARTED, endedAt }, submission, task: null }];
}

/** Each task as its latest submission has it. */
export function partsOf(job: JobRecord): Part[] {
  const last = lastSubmission(job);
  let parts = partsOfSubmission(job, last);
  if (last.indexes === null) return parts;
  for (const submission of job.submissions.slice(0, -1).toReversed()) {
    const covered = unionOf(parts.flatMap((part) => part.indexes ?? []));
    const older = partsOfSubmission(job, submission).map((part) => ({
      ...part,
      indexes: subtract(part.indexes ?? [], covered),
    }));
    parts = parts.concat(older.filter((part) => part.indexes.length > 0));
  }
  return parts;
}

function extreme(
  parts: Part[],
  field: 'startedAt' | 'endedAt' | 'elapsedSeconds' | 'runningSince',
  pick: (a: number, b: number) => number,
): number | null {
  return parts.reduce<number | null>(
    (best, { status }) => (status[field] === null ? best : pick(best ?? status[field], status[field])),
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
  return {
    ...result,
    reason: isMixed ? [unsuccessful, result.reason].filter(Boolean).join(': ') : result.reason,
    startedAt: extreme(parts, 'startedAt', Math.min),
    endedAt: isFinal(state) ? extreme(parts, 'endedAt', Math.max) : null,
    elapsedSeconds: extreme(parts, 'elapsedSeconds', Math.max),
    runningSince: extreme(parts, 'runningSince', Math.min),
    hosts: null,
  };
}

function countTasks(parts: Part[]): Job['taskCounts'] {
  if (!parts[0]?.indexes) return null;
  const counts: Job['taskCounts'] = {};
  for (const { indexes, status } of parts)
    counts[status.state] = (counts[status.state] ?? 0) + countOf(indexes ?? []);
  return counts;
}

function countAttempts(job: JobRecord, parts: Part[]): number {
  const requeues = ({ earlierAttempts, sighting }: TaskRecord): number =>
    Math.max(earlierAttempts.length, sighting?.restarts ?? 0);
  const mostRequeues = parts.reduce((most, { task }) => Math.max(most, task ? requeues(task) : 0), 0);
  return 1 + lastSubmission(job).retries + mostRequeues;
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
  return {
    id: publicId(job),
    cluster: job.cluster,
    origin: job.own ? 'jobdeck' : 'outside',
    schedulerId: schedulerIds[0] ?? null,
    schedulerIds,
    ...description,
    ...status,
    submittedAt: iso(job.own ? job.createdAt : last.notBefore),
    startedAt: iso(status.startedAt),
    endedAt: iso(status.endedAt),
    runningSince: iso(status.runningSince),
    taskCounts,
    attempts: countAttempts(job, parts),
    cancelRequested: job.stop !== null && !isFinal(status.state),
    needsDecision: last.phase === 'unconfirmed' && last.doubt?.needsDecision === true,
    dismissed: job.dismissed,
    warnings: job.finished?.warnings ?? [],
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

/** With a running job's elapsed time as of now. */
export function asOfNow(job: Job): Job {
  return job.runningSince === null ? job : { ...job, elapsedSeconds: elapsedAt(job, Date.now()) };
}
