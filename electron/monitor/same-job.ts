// Whether a row without our token is about the job that we know under its id. Ids get reused, so the id is no evidence.
import { DAY_MS } from '../../shared/format/duration.ts';
import type { SchedulerRow } from '../../shared/model/scheduler-status.ts';
import type { Tracked } from '../jobs/repository.ts';
import { CLOCK_TOLERANCE_MS } from '../jobs/submit-events.ts';
import { hasEnded, summarize } from '../jobs/summary.ts';
import type { SubmissionRecord } from '../store/records.ts';

/** claim.sh ends a submit command after this long. */
const LONGEST_SUBMIT_MS = 120_000;
/** Schedulers requeue only jobs that they still remember. */
const LATEST_REQUEUE_MS = 30 * DAY_MS;

/** What the scheduler has said of a submission so far. */
interface Known {
  submitTimes: Set<number>;
  startTimes: Set<number>;
  /** Of the attempts before the latest. */
  earlierStarts: Set<number>;
  wasInterrupted: boolean;
}

/** An array has a row for each task, and each is compared with all of them. */
const known = new WeakMap<SubmissionRecord, Known>();

function knownOf(submission: SubmissionRecord): Known {
  const { token, notBefore, tasks } = submission;
  const facts = known.get(submission) ?? {
    submitTimes: new Set([
      ...(token === null && notBefore !== null ? [notBefore] : []),
      ...tasks.flatMap(({ sighting }) => sighting?.queuedAt ?? []),
    ]),
    startTimes: new Set(tasks.flatMap(({ sighting }) => sighting?.startedAt ?? [])),
    earlierStarts: new Set(
      tasks.flatMap(({ earlierAttempts }) => earlierAttempts.map(({ startedAt }) => startedAt)),
    ),
    wasInterrupted: tasks.some((task) => task.sighting?.interruption || task.earlierAttempts.length > 0),
  };
  known.set(submission, facts);
  return facts;
}

/** When it can have been submitted, going by the scheduler, else by its reply, else by our own clock, which may be hours off. */
function submitWindow(submission: SubmissionRecord): [number, number] | null {
  const { notBefore, sent } = submission;
  const { submitTimes } = knownOf(submission);
  const earliest = notBefore ?? (sent ? sent.at - DAY_MS : null);
  if (submitTimes.size > 0)
    return [earliest ?? -Infinity, submitTimes.values().reduce((a, b) => Math.max(a, b))];
  if (earliest === null) return null;
  return [
    earliest,
    earliest + (notBefore === null ? 2 * DAY_MS : 2 * CLOCK_TOLERANCE_MS + LONGEST_SUBMIT_MS),
  ];
}

export interface RowContext {
  /** The name under which the scheduler lists a job that we call `name`. */
  listedName: (name: string) => string;
  /** Another row of the same reply tells of an attempt with this id that was cut short. */
  wasInterrupted: boolean;
}

/** No two jobs have one id in the same second, and this holds after a job has been renamed. */
export function knowsAttempt(
  { status: { queuedAt, startedAt } }: SchedulerRow,
  submission: SubmissionRecord,
): boolean {
  const { submitTimes, startTimes, earlierStarts } = knownOf(submission);
  if (startedAt !== null && earlierStarts.has(startedAt)) return true;
  return queuedAt === null ? startedAt !== null && startTimes.has(startedAt) : submitTimes.has(queuedAt);
}

export function isSameJob(row: SchedulerRow, { job, submission }: Tracked, context: RowContext): boolean {
  if (knowsAttempt(row, submission)) return true;
  const { status, description, indexes } = row;
  const { queuedAt, restarts, interruption, source } = status;
  const { earlierStarts, wasInterrupted } = knownOf(submission);

  const { name } = submission.description;
  if (description && description.name !== name && description.name !== context.listedName(name)) return false;

  const isOpen = !hasEnded(job) || summarize(job).state === 'unknown';
  const window = submitWindow(submission);
  if (queuedAt === null || window === null)
    return (
      isOpen ||
      submission.tasks.some(
        ({ sighting }) => sighting?.state === status.state && sighting.endedAt === status.endedAt,
      )
    );
  const [earliest, latest] = window;
  // An outside job may first be seen after a requeue, and its earlier attempts are older.
  if (queuedAt < earliest)
    return (
      submission.token === null &&
      (interruption !== null || indexes !== null) &&
      earlierStarts.values().reduce((a, b) => Math.min(a, b), earliest) - queuedAt < LATEST_REQUEUE_MS
    );
  if (queuedAt <= latest) return true;

  // Only a requeue gives a job a later submit time. A queue that does not count requeues cannot deny one.
  const wasRequeued =
    restarts === null
      ? wasInterrupted || context.wasInterrupted || (isOpen && source === 'queue')
      : restarts > 0;
  return wasRequeued && (isOpen || queuedAt - latest < LATEST_REQUEUE_MS);
}
