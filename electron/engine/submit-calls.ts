import { setTimeout as sleep } from 'node:timers/promises';
import type { Handlers, Submitted } from '../../shared/contract.ts';
import { problem } from '../../shared/failure.ts';
import { advance } from '../monitor/advance.ts';
import { partsToRerun, type RerunChoice } from '../monitor/retry.ts';
import { asOfNow, hasEnded, lastSubmission, summarize } from '../monitor/summary.ts';
import { chosenTasks } from '../monitor/task-list.ts';
import type { JobRecord } from '../store/records.ts';
import { enqueue } from '../submission/enqueue.ts';
import { ownPart, prepare, prepareFirst } from '../submission/prepare.ts';
import { type CallContext, jobWhen } from './call-context.ts';
import type { ClusterSession } from './cluster-session.ts';

const LONGEST_WAIT_MS = 90_000;
/** After a poll that hung, pacing may put the next one off for minutes. */
const WAIT_FOR_POLL_MS = 15_000;

function hasFirstAnswer(job: JobRecord): boolean {
  const { phase, reason, doubt } = lastSubmission(job);
  if (phase === 'waiting') return reason !== null;
  // A refusal in words that we do not know is settled by the next poll, which is worth waiting for.
  if (phase === 'unconfirmed') return doubt?.transient !== false;
  return phase !== 'sending';
}

function refuseRerun(job: JobRecord, id: string, choice: RerunChoice): void {
  if (!job.own)
    throw problem(
      'invalid',
      `Job ${id} was not submitted through Jobdeck.`,
      'Submit its script as a new job.',
    );
  if (!hasEnded(job))
    throw problem('invalid', `Job ${id} has not ended.`, 'Wait for it, or cancel it first.');
  if (partsToRerun(job, choice).length === 0)
    throw problem(
      'invalid',
      `Nothing of job ${id} is known to have failed.`,
      'Rerun all of it, if that is what you want.',
    );
}

export function submitCalls({
  clusters,
  ledger,
  ask,
  gone,
}: CallContext): Pick<Handlers, 'preview' | 'submit' | 'rerun'> {
  // If this fails the job waits, and says why.
  const trySignIn = (session: ClusterSession): Promise<void> => session.signIn(ask).catch(() => {});

  async function firstAnswer(session: ClusterSession, job: JobRecord, notes: string[]): Promise<Submitted> {
    const wasFailing = session.view.error !== null;
    await trySignIn(session);
    // What the job says it is waiting for may be over already; a poll tells.
    if (wasFailing)
      await Promise.race([session.monitor.refresh(), sleep(WAIT_FOR_POLL_MS, undefined, { ref: false })]);
    session.dispatch();
    await jobWhen(ledger, job, hasFirstAnswer, AbortSignal.any([gone, AbortSignal.timeout(LONGEST_WAIT_MS)]));
    // A plain process never queues, and looking at it costs nobody anything.
    if (!session.scheduler.info.hasQueue) await session.monitor.refresh();
    const answered = ledger.get(job.id) ?? job;
    return { job: asOfNow(summarize(answered)), refusal: lastSubmission(answered).refusal, notes };
  }

  return {
    async preview({ cluster, key, request }) {
      const session = clusters.get(cluster);
      if (!session.record.host) await session.settled();
      const { name, workdir, folder, command, wrapper, script, notes } = prepareFirst(
        session,
        ownPart(session, key, request),
      );
      return { name, workdir, folder, command, wrapper, script, notes };
    },

    async submit({ cluster, key, request }) {
      const session = clusters.get(cluster);
      request.after.forEach((id) => ledger.require(id));
      if (!session.record.host) await trySignIn(session);
      const { job, notes } = enqueue(session, key, request);
      return firstAnswer(session, job, notes);
    },

    async rerun({ id, failedOnly, tasks, resources }) {
      const job = ledger.require(id);
      const session = clusters.get(job.cluster);
      const choice = { failedOnly, tasks: tasks === undefined ? undefined : chosenTasks(job, tasks) };
      refuseRerun(job, id, choice);
      const evidence = { kind: 'rerun', ...choice, resources } as const;
      // A request that cannot be submitted must not cost the job its outcome.
      const { notes } = prepare(session, job.own!, lastSubmission(advance(job, evidence, Date.now())), {
        after: [],
        cancelled: [],
      });
      ledger.record([{ id: job.id, evidence }]);
      return firstAnswer(session, job, notes);
    },
  };
}
