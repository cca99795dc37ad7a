import type { answerContract } from '../../shared/answers.ts';
import { NO_CHOICES } from '../../shared/capacity.ts';
import type { Handlers } from '../../shared/contract.ts';
import { isWaiting, type WaitDetails } from '../../shared/job.ts';
import { adviseSize, RUNS_CONSIDERED } from '../../shared/right-size.ts';
import { explainFailure } from '../monitor/failure-causes.ts';
import { handleOf, targetOf } from '../monitor/site.ts';
import { type Part, partsOf, summarize } from '../monitor/summary.ts';
import type { JobRecord } from '../store/records.ts';
import { parentsOf } from '../submission/after.ts';
import type { CallContext } from './call-context.ts';
import type { ClusterSession } from './cluster-session.ts';

const ANSWER_KEPT_MS = 60_000;

/** A job's record is replaced whenever something about it changes, and its answer goes with it. */
const answers = new WeakMap<JobRecord, { at: number; details: WaitDetails }>();

/** The oldest first, as they are the next to start. */
function waitingParts(job: JobRecord): Part[] {
  return partsOf(job)
    .filter(({ status }) => isWaiting(status.state))
    .toSorted((a, b) => a.submission.number - b.submission.number);
}

async function askScheduler(session: ClusterSession, job: JobRecord): Promise<WaitDetails> {
  const kept = answers.get(job);
  if (kept && Date.now() - kept.at < ANSWER_KEPT_MS) return kept.details;
  const submission = waitingParts(job).find(({ task }) => task)?.submission;
  const query =
    submission &&
    session.scheduler.whyWaiting?.(targetOf(session, submission.server), handleOf({ job, submission }));
  if (!query) return { estimatedStartAt: null, findings: [] };
  await session.settled();
  const details = await session.link.query(query);
  answers.set(job, { at: Date.now(), details });
  return details;
}

export function answerCalls({ clusters, ledger }: CallContext): Pick<Handlers, keyof typeof answerContract> {
  return {
    async whyWaiting({ id }) {
      const job = ledger.require(id);
      const session = clusters.get(job.cluster);
      const parents = parentsOf(session, job)
        .map(summarize)
        .filter(({ state }) => state !== 'succeeded')
        .map((parent) => ({ id: parent.id, name: parent.name, state: parent.state }));
      const summary = summarize(job);
      const reason = isWaiting(summary.state)
        ? summary.reason
        : (waitingParts(job)[0]?.status.reason ?? null);
      return { ...(await askScheduler(session, job)), reason, parents };
    },

    async whyFailed({ id }) {
      const session = clusters.get(ledger.require(id).cluster);
      await session.settled();
      return explainFailure(session, ledger.require(id), () => session.choices().catch(() => NO_CHOICES));
    },

    adviseSize: ({ cluster, name }) =>
      adviseSize(ledger.latestRuns(clusters.get(cluster).record.name, name, RUNS_CONSIDERED)),
  };
}
