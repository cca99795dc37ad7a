import { isDeepStrictEqual } from 'node:util';
import type { Json } from '../../shared/model/job.ts';
import { type Ranges, subtract, unionOf } from '../../shared/format/ranges.ts';
import { requestSchema, type Resources } from '../../shared/model/request.ts';
import type { UsageAlert } from '../../shared/model/usage.ts';
import type { JobRecord, StopRecord } from '../store/records.ts';
import { applySubmitEvent, type SubmitEvent, withLast, withNextChunk } from './submit-events.ts';
import { mayRerun, partsToRerun, type RerunChoice, retryIfAsked, runAgain } from './retry.ts';
import { type Observation, observe } from './submission-facts.ts';
import { hasEnded, lastSubmission, summarize } from './summary.ts';
import { sameOr } from './task-set.ts';
import { type NewVersion, withVersion } from './versions.ts';

export type JobEvent =
  /** Names its submission, so that a late event never touches the one that replaced it. */
  | { kind: 'submit'; submission: number; event: SubmitEvent }
  | { kind: 'observation'; submission: number; observation: Observation }
  | ({ kind: 'stop' } & Pick<StopRecord, 'state' | 'reason'>)
  | { kind: 'stop-tasks'; indexes: Ranges }
  | { kind: 'stop-sent' }
  | ({ kind: 'rerun'; resources: Resources; version?: NewVersion } & RerunChoice)
  /** Another job has taken over its submissions. */
  | { kind: 'merged' }
  | { kind: 'finished'; warnings: string[] }
  | { kind: 'uploaded'; marks: NonNullable<JobRecord['inputMarks']> }
  | { kind: 'files-fetched'; files: NonNullable<JobRecord['fetchedFiles']> }
  | { kind: 'code-placed'; warnings: string[] }
  | { kind: 'code-shared' }
  | { kind: 'fetched'; warnings: string[] }
  | { kind: 'results'; results: Json }
  | { kind: 'alerts'; alerts: UsageAlert[] }
  | { kind: 'session-ready'; attempt: number }
  | { kind: 'session-connected'; attempt: number; node: string; port: number }
  | { kind: 'session-forwarded'; localPort: number }
  | { kind: 'dismiss'; dismissed: boolean }
  | ({ kind: 'annotate' } & Pick<JobRecord, 'tags' | 'note'>)
  | { kind: 'delete' }
  | { kind: 'folder-removed' };

export const CANCEL: Extract<JobEvent, { kind: 'stop' }> = {
  kind: 'stop',
  state: 'cancelled',
  reason: 'Cancelled from Jobdeck',
};

function withStop(
  job: JobRecord,
  { state, reason }: Pick<StopRecord, 'state' | 'reason'>,
  now: number,
): JobRecord {
  // The scheduler may have removed the child of a failed job before we knew of the failure.
  if (job.stop || (hasEnded(job) && state !== 'skipped')) return job;
  const stopped = { ...job, stop: { state, reason, at: now, sentAt: null } };
  const { phase } = lastSubmission(job);
  return phase === 'waiting' || phase === 'blocked'
    ? withLast(stopped, { phase: 'withdrawn', reason })
    : stopped;
}

function withTaskStop(job: JobRecord, indexes: Ranges, now: number): JobRecord {
  if (job.stop || hasEnded(job)) return job;
  const { state, reason } = CANCEL;
  const all = unionOf([...indexes, ...(job.taskStop?.indexes ?? [])]);
  return { ...job, taskStop: { state, reason, at: now, sentAt: null, indexes: all } };
}

/** A waiting submission whose tasks have all been cancelled has nothing left to send. */
function withoutEmptyChunk(job: JobRecord): JobRecord {
  const { phase, indexes } = lastSubmission(job);
  return phase === 'waiting' &&
    indexes &&
    job.taskStop &&
    subtract(indexes, job.taskStop.indexes).length === 0
    ? withLast(job, { phase: 'withdrawn', reason: job.taskStop.reason })
    : job;
}

/** Keeps only what stops the scheduler's records from bringing the job back. */
function erase(job: JobRecord): JobRecord {
  return {
    ...job,
    deletion: 'done',
    results: null,
    inputMarks: undefined,
    fetchedFiles: undefined,
    own: job.own && {
      key: job.own.key,
      folder: job.own.folder,
      request: requestSchema.parse({ script: '' }),
    },
    submissions: job.submissions.map((submission) => ({ ...submission, sent: null })),
  };
}

function rerun(
  job: JobRecord,
  { resources, version, ...choice }: Extract<JobEvent, { kind: 'rerun' }>,
): JobRecord {
  const parts = mayRerun(job, choice) ? partsToRerun(job, choice) : [];
  if (parts.length === 0) return job;
  // Its folder may have been purged since it ended, so its code is laid out again.
  const ready = hasEnded(job) ? { ...job, codeState: undefined } : job;
  return runAgain(version ? withVersion(ready, version) : ready, parts, resources, version?.resources);
}

function apply(job: JobRecord, event: JobEvent, now: number): JobRecord {
  switch (event.kind) {
    case 'submit':
      return event.submission === lastSubmission(job).number ? applySubmitEvent(job, event.event, now) : job;
    case 'observation': {
      const observed = job.submissions.map((submission) =>
        submission.number === event.submission ? observe(submission, event.observation, now) : submission,
      );
      const submissions = sameOr(job.submissions, observed);
      return submissions === job.submissions ? job : { ...job, submissions };
    }
    case 'stop':
      return withStop(job, event, now);
    case 'stop-tasks':
      return withTaskStop(job, event.indexes, now);
    case 'stop-sent': {
      const { stop, taskStop } = job;
      return stop || taskStop
        ? {
            ...job,
            stop: stop && { ...stop, sentAt: now },
            taskStop: taskStop && { ...taskStop, sentAt: now },
          }
        : job;
    }
    case 'rerun':
      return rerun(job, event);
    case 'merged':
      return withLast(erase(job), { phase: 'lost', schedulerId: null, tasks: [] });
    case 'finished':
      return hasEnded(job) ? { ...job, finished: { warnings: event.warnings } } : job;
    case 'uploaded':
      return {
        ...job,
        uploaded: true,
        staleInputs: undefined,
        inputMarks: { ...job.inputMarks, ...event.marks },
      };
    case 'files-fetched':
      return job.deletion ? job : { ...job, fetchedFiles: { ...job.fetchedFiles, ...event.files } };
    case 'code-placed':
      return { ...job, codeState: 'placed', codeWarnings: event.warnings };
    case 'code-shared':
      return hasEnded(job) && job.codeState ? { ...job, codeState: 'shared' } : job;
    case 'fetched':
      return job.finished ? { ...job, finished: { ...job.finished, fetchWarnings: event.warnings } } : job;
    case 'results':
      return job.deletion || isDeepStrictEqual(job.results, event.results)
        ? job
        : { ...job, results: event.results };
    case 'alerts':
      return hasEnded(job) || isDeepStrictEqual(job.alerts ?? [], event.alerts)
        ? job
        : { ...job, alerts: event.alerts };
    case 'session-ready':
      return job.session?.attempt === event.attempt ? job : { ...job, session: { attempt: event.attempt } };
    case 'session-connected': {
      const { attempt, node, port } = event;
      const isKnown = job.session?.attempt === attempt && job.session.server;
      return isKnown ? job : { ...job, session: { attempt, server: { node, port } } };
    }
    case 'session-forwarded':
      return job.session?.server
        ? {
            ...job,
            session: { ...job.session, server: { ...job.session.server, localPort: event.localPort } },
          }
        : job;
    case 'dismiss':
      return job.dismissed === event.dismissed ? job : { ...job, dismissed: event.dismissed };
    case 'annotate':
      return { ...job, tags: event.tags ?? job.tags, note: event.note ?? job.note };
    case 'delete':
      return job.deletion ? job : { ...withStop(job, CANCEL, now), deletion: 'requested' };
    case 'folder-removed':
      return erase(job);
  }
}

/** The one way a job changes. Pure; returns the same record when the event is nothing new. */
export function advance(job: JobRecord, event: JobEvent, now: number): JobRecord {
  const next = withoutEmptyChunk(withNextChunk(apply(job, event, now)));
  if (next === job || hasEnded(next) === hasEnded(job)) return next;
  if (hasEnded(next)) return retryIfAsked(next.alerts ? { ...next, alerts: undefined } : next);
  // Someone requeued it: an old cancel is spent, unless we had only lost sight of the job.
  return { ...next, finished: null, stop: summarize(job).state === 'unknown' ? next.stop : null };
}
