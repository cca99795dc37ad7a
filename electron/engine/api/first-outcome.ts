// What a submission or a rerun answers with.
import pTimeout from 'p-timeout';
import type { Submitted } from '../../../shared/api/submit.ts';
import { SENDING_CODE_REASON } from '../../../shared/model/code.ts';
import { ignoredNotes } from '../../../shared/model/ignored-paths.ts';
import { policyOf } from '../../jobs/policy.ts';
import { asOfNow, lastSubmission, summarize } from '../../jobs/summary.ts';
import type { JobRecord } from '../../store/records.ts';
import type { ClusterSession } from '../cluster-session.ts';
import { type CallContext, jobWhen } from './context.ts';

const LONGEST_WAIT_MS = 90_000;
/** After a poll that hung, pacing may put the next one off for minutes. */
const WAIT_FOR_POLL_MS = 15_000;

function hasFirstOutcome(job: JobRecord): boolean {
  const { phase, reason, doubt } = lastSubmission(job);
  // Code is mostly sent in a moment.
  if (phase === 'waiting') return reason !== null && reason !== SENDING_CODE_REASON;
  // A refusal in words that we do not know is settled by the next poll, which is worth waiting for.
  if (phase === 'unconfirmed') return doubt?.transient !== false;
  return phase !== 'sending';
}

function codeNotes({ own, codeWarnings = [] }: JobRecord): string[] {
  const snapshot = own?.code?.snapshot;
  return snapshot ? [...snapshot.notes, ...ignoredNotes(own.request, snapshot), ...codeWarnings] : [];
}

/** Returns once the job is submitted, refused, or has a reason to wait. */
export async function firstOutcome(
  { repository, ask, gone }: CallContext,
  session: ClusterSession,
  job: JobRecord,
  notes: string[],
): Promise<Submitted> {
  const wasFailing = session.fault !== null;
  // If this fails the job waits, and says why.
  await session.signIn(ask).catch(() => {});
  // What the job says it is waiting for may be over already; a poll tells.
  if (wasFailing)
    await pTimeout(session.monitor.refresh(), { milliseconds: WAIT_FOR_POLL_MS, message: false });
  // A reason to wait must be brought up to date before it is told. Without one, a burst of jobs can share one look.
  if (hasFirstOutcome(repository.get(job.id) ?? job)) session.dispatch();
  else session.nudge();
  await jobWhen(
    repository,
    job,
    hasFirstOutcome,
    AbortSignal.any([gone, AbortSignal.timeout(LONGEST_WAIT_MS)]),
  );
  // A plain process never queues, and looking at it costs nobody anything.
  if (!policyOf(session.scheduler).isShared) await session.monitor.refresh();
  const current = repository.get(job.id) ?? job;
  return {
    job: asOfNow(summarize(current)),
    refusal: lastSubmission(current).refusal,
    notes: [...notes, ...codeNotes(current)],
  };
}
