import type { answerContract } from '../../shared/answers.ts';
import type { Handlers } from '../../shared/contract.ts';
import type { WaitDetails } from '../../shared/job.ts';
import { adviseSize, RUNS_CONSIDERED } from '../../shared/right-size.ts';
import { explainFailure } from '../monitor/failure-causes.ts';
import { handleOf, targetOf } from '../monitor/site.ts';
import { liveSubmissions, summarize } from '../monitor/summary.ts';
import type { JobRecord } from '../store/records.ts';
import { parentsOf } from '../submission/after.ts';
import type { CallContext } from './call-context.ts';
import type { ClusterSession } from './cluster-session.ts';

const ANSWER_KEPT_MS = 60_000;

/** A job's record is replaced whenever something about it changes, and its answer goes with it. */
const answers = new WeakMap<JobRecord, { at: number; details: WaitDetails }>();

async function askScheduler(session: ClusterSession, job: JobRecord): Promise<WaitDetails> {
  const kept = answers.get(job);
  if (kept && Date.now() - kept.at < ANSWER_KEPT_MS) return kept.details;
  const [submission] = liveSubmissions(job);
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
      return { ...(await askScheduler(session, job)), parents };
    },

    async whyFailed({ id }) {
      const session = clusters.get(ledger.require(id).cluster);
      await session.settled();
      return explainFailure(session, ledger.require(id));
    },

    adviseSize: ({ cluster, name }) =>
      adviseSize(ledger.latestRuns(clusters.get(cluster).record.name, name, RUNS_CONSIDERED)),
  };
}
