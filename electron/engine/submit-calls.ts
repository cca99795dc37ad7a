import { setTimeout as sleep } from 'node:timers/promises';
import type { Handlers } from '../../shared/contract.ts';
import { newSubmission } from '../monitor/submission-facts.ts';
import { asOfNow, lastSubmission, summarize } from '../monitor/summary.ts';
import type { JobRecord } from '../store/records.ts';
import { ownPart, prepareFirst } from '../submission/prepare.ts';
import { type CallContext, jobWhen } from './call-context.ts';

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

export function submitCalls({
  clusters,
  ledger,
  ask,
  gone,
}: CallContext): Pick<Handlers, 'preview' | 'submit'> {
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
      // If this fails the job waits, and says why.
      const signIn = (): Promise<void> => session.signIn(ask).catch(() => {});
      if (!session.record.host) await signIn();
      const own = ownPart(session, key, request);
      const { plan, token, notes } = prepareFirst(session, own);
      const { description, server, indexes } = plan;
      const first = newSubmission({
        number: 1,
        token,
        description,
        server,
        indexes,
        resources: request.resources,
      });
      const job =
        ledger.withKey(key) ?? ledger.add([{ cluster: session.record.name, own, submissions: [first] }])[0]!;

      const wasFailing = session.view.error !== null;
      await signIn();
      // What the job says it is waiting for may be over already; a poll tells.
      if (wasFailing)
        await Promise.race([session.monitor.refresh(), sleep(WAIT_FOR_POLL_MS, undefined, { ref: false })]);
      session.dispatch();
      await jobWhen(
        ledger,
        job,
        hasFirstAnswer,
        AbortSignal.any([gone, AbortSignal.timeout(LONGEST_WAIT_MS)]),
      );
      // A plain process never queues, and looking at it costs nobody anything.
      if (!session.scheduler.info.hasQueue) await session.monitor.refresh();
      const answered = ledger.get(job.id) ?? job;
      return { job: asOfNow(summarize(answered)), refusal: lastSubmission(answered).refusal, notes };
    },
  };
}
