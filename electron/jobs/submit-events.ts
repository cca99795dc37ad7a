// How a job's last submission moves from waiting to accepted, or is replaced by another.
import { type SubmitOutcome, tokenOf } from '../../shared/model/scheduler-status.ts';
import { type Failure, problem } from '../../shared/model/failure.ts';
import { countOf, unionOf } from '../../shared/format/ranges.ts';
import type { JobRecord, SubmissionRecord } from '../store/records.ts';
import { accept, newSubmission } from './submission-facts.ts';
import { lastSubmission } from './summary.ts';

const MAX_REVOKED_SUBMISSIONS = 10;
/** The login node's clock, which dates a reply, may run ahead of the scheduler's. */
export const CLOCK_TOLERANCE_MS = 300_000;

export type ArrayChunk = Pick<SubmissionRecord, 'indexes' | 'schedulerIndexes' | 'rest'>;

export type SubmitEvent =
  | { kind: 'delayed'; reason: string | null }
  | { kind: 'blocked'; reason: string }
  /** `planned` has as much of an array as this submission takes, and where it goes. */
  | {
      kind: 'sending';
      command: string;
      wrapper: string;
      planned?: ArrayChunk & Pick<SubmissionRecord, 'description' | 'server'>;
    }
  /** Its request ended before it came to this one. */
  | { kind: 'untried' }
  /** The reply was lost, or we were. */
  | { kind: 'unanswered'; reason: string }
  /** Nothing was tried, as one of its folders hangs. */
  | { kind: 'hung'; reason: string }
  /** `liveTasks` is how many of the user's tasks were in the queue, where that is known. */
  | { kind: 'answered'; outcome: SubmitOutcome; clusterTime: number | null; liveTasks?: number }
  /** A good poll did not show the token. */
  | { kind: 'not-found' }
  /** The submission can no longer run the script: we won its claim, or revoked its token. */
  | { kind: 'voided'; how: 'claim' | 'revocation' }
  | { kind: 'undecidable'; reason: string }
  | { kind: 'decided'; sendAgain: boolean };

export function withLast(job: JobRecord, change: Partial<SubmissionRecord>): JobRecord {
  return { ...job, submissions: job.submissions.with(-1, { ...lastSubmission(job), ...change }) };
}

/** Adds a submission with a token of its own, unless a cancel has come meanwhile. */
export function withAnotherSubmission(job: JobRecord, change: Partial<SubmissionRecord>): JobRecord {
  const { number, description, server, retries, resources, indexes, rest, maxTasks } = lastSubmission(job);
  const token = job.own && tokenOf(job.own.key, number + 1);
  const next = newSubmission({
    number: number + 1,
    token,
    description,
    server,
    retries,
    resources,
    indexes: indexes && unionOf([...indexes, ...rest]),
    ...(maxTasks && { maxTasks }),
    ...change,
  });
  return {
    ...job,
    submissions: [
      ...job.submissions,
      job.stop ? { ...next, phase: 'withdrawn', reason: job.stop.reason } : next,
    ],
  };
}

/** Once a chunk of an array has been accepted, the rest of it waits for its turn. */
export function withNextChunk(job: JobRecord): JobRecord {
  const { phase, rest } = lastSubmission(job);
  return phase === 'accepted' && rest.length > 0
    ? withAnotherSubmission(withLast(job, { rest: [] }), { indexes: rest })
    : job;
}

function refuse(job: JobRecord, failure: Failure): JobRecord {
  return withLast(job, { phase: 'refused', reason: failure.message, refusal: failure });
}

function sendAgain(job: JobRecord): JobRecord {
  return withAnotherSubmission(withLast(job, { phase: 'abandoned' }), {});
}

/** For a submission that created nothing, so that nothing need be remembered of it. */
function waitAgain(job: JobRecord, reason: string | null, change: Partial<SubmissionRecord> = {}): JobRecord {
  const next = withAnotherSubmission(job, { reason, ...change });
  return { ...next, submissions: next.submissions.toSpliced(-2, 1) };
}

/** The limit's size is not told. A chunk no larger than what is in the queue will fit in time; a larger one may never. */
function overLimit(job: JobRecord, said: string, liveTasks = Infinity): JobRecord {
  const { indexes } = lastSubmission(job);
  const tasks = indexes ? countOf(indexes) : 1;
  if (tasks > Math.max(1, liveTasks)) return waitAgain(job, null, { maxTasks: Math.ceil(tasks / 2) });
  return waitAgain(
    job,
    liveTasks > 0
      ? `At the site’s limit of queued jobs; it goes in when there is room (${said})`
      : `The site’s limit keeps it out, though you have no job in the queue. Your group may have filled it, or your account may be missing or out of budget (${said})`,
  );
}

function answered(
  job: JobRecord,
  { outcome, clusterTime, liveTasks }: Extract<SubmitEvent, { kind: 'answered' }>,
  now: number,
): JobRecord {
  const last = lastSubmission(job);
  if (outcome.kind === 'accepted') {
    const notBefore = clusterTime === null ? null : clusterTime - CLOCK_TOLERANCE_MS;
    return withLast(job, {
      ...accept(last, outcome.schedulerId, now),
      server: outcome.server ?? last.server,
      notBefore,
    });
  }
  // A poll may have glimpsed the held job that the submit command then withdrew.
  if (outcome.kind === 'parent-gone') return waitAgain(job, null);
  // The wrapper's own start event outweighs any other reply.
  if (last.phase === 'accepted') return job;
  switch (outcome.kind) {
    case 'refused':
      return refuse(job, outcome.failure);
    case 'over-limit':
      return overLimit(job, outcome.reason, liveTasks);
    case 'unclear': {
      if (last.doubt && (last.doubt.needsDecision || last.reason === outcome.reason)) return job;
      const doubt = { searches: 0, needsDecision: false, ...last.doubt, transient: outcome.transient };
      return withLast(job, { phase: 'unconfirmed', reason: outcome.reason, doubt });
    }
  }
}

function revoked(job: JobRecord): JobRecord {
  const { reason, doubt } = lastSubmission(job);
  const earlier = job.submissions.filter(
    (submission) => submission.phase === 'abandoned' && submission.doubt?.searches,
  ).length;
  if (job.stop || (doubt?.transient && earlier < MAX_REVOKED_SUBMISSIONS)) return sendAgain(job);
  const nextStep =
    'The job is not in the queue and cannot start. Correct what the message names and submit it again.';
  return refuse(job, problem('refused', `The scheduler did not take the job: ${reason}`, nextStep).failure);
}

function whileUnconfirmed(job: JobRecord, event: SubmitEvent): JobRecord {
  const { doubt } = lastSubmission(job);
  switch (event.kind) {
    case 'not-found':
      return doubt && !doubt.needsDecision
        ? withLast(job, { doubt: { ...doubt, searches: doubt.searches + 1 } })
        : job;
    case 'voided':
      return event.how === 'claim' ? sendAgain(job) : revoked(job);
    case 'undecidable':
      return doubt?.needsDecision
        ? job
        : withLast(job, {
            reason: event.reason,
            doubt: { transient: true, searches: 0, ...doubt, needsDecision: true },
          });
    case 'decided':
      if (!doubt?.needsDecision) return job;
      return event.sendAgain
        ? sendAgain(job)
        : withLast(job, { phase: 'lost', reason: 'Never confirmed, and not sent again' });
    default:
      return job;
  }
}

/** Only the latest wrapper is shown, and a sweep without a scheduler has one for each row. */
function withoutOldWrapper(job: JobRecord): JobRecord {
  const previous = job.submissions.at(-2);
  if (!previous?.sent) return job;
  return {
    ...job,
    submissions: job.submissions.with(-2, { ...previous, sent: { ...previous.sent, wrapper: '' } }),
  };
}

export function applySubmitEvent(job: JobRecord, event: SubmitEvent, now: number): JobRecord {
  const { phase, reason } = lastSubmission(job);
  if (event.kind === 'answered') {
    const isUnsent = phase === 'waiting' && event.outcome.kind === 'refused';
    return isUnsent || phase === 'sending' || phase === 'unconfirmed' || phase === 'accepted'
      ? answered(job, event, now)
      : job;
  }
  if (phase === 'unconfirmed') return whileUnconfirmed(job, event);
  if (phase === 'sending' && event.kind === 'unanswered')
    return withLast(job, { phase: 'unconfirmed', reason: event.reason });
  if (phase === 'sending' && event.kind === 'untried') return waitAgain(job, null);
  if (phase === 'sending' && event.kind === 'hung') return waitAgain(job, event.reason);
  if (phase !== 'waiting') return job;
  switch (event.kind) {
    case 'delayed':
      return reason === event.reason ? job : withLast(job, { reason: event.reason });
    case 'blocked':
      return withLast(job, { phase: 'blocked', reason: event.reason });
    case 'sending':
      return withLast(withoutOldWrapper(job), {
        ...event.planned,
        phase: 'sending',
        reason: null,
        sent: { at: now, command: event.command, wrapper: event.wrapper },
      });
    default:
      return job;
  }
}
