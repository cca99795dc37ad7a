import type { diagnosisContract } from '../../../shared/api/diagnosis.ts';
import type { Handlers } from '../../../shared/api/contract.ts';
import { isWaiting, type WaitDetails } from '../../../shared/model/job.ts';
import { adviseSize, RUNS_CONSIDERED } from '../../../shared/model/right-size.ts';
import { explainFailure } from '../../diagnosis/failure-causes.ts';
import { handleOf, targetOf } from '../../jobs/cluster-context.ts';
import { continuationOf, type Part, partsOf, summarize } from '../../jobs/summary.ts';
import { shorterLimit } from '../../places/sooner.ts';
import type { JobRecord } from '../../store/records.ts';
import { parentsOf } from '../../submission/after.ts';
import type { CallContext } from './context.ts';
import type { ClusterSession } from '../cluster-session.ts';

const CACHE_MS = 60_000;

/** A job's record is replaced whenever something about it changes, and its cached details go with it. */
const cache = new WeakMap<JobRecord, { at: number; details: WaitDetails }>();

/** The oldest first, as they are the next to start. */
function waitingParts(job: JobRecord): Part[] {
  return partsOf(job)
    .filter(({ status }) => isWaiting(status.state))
    .toSorted((a, b) => a.submission.number - b.submission.number);
}

function nextPartOf(waiting: Part | undefined, { isEarly }: WaitDetails): string[] {
  const next = waiting && continuationOf([waiting], waiting.submission);
  if (!next || next.part === 1) return [];
  const pause = isEarly ? ' The scheduler makes a job pause between its parts.' : '';
  return [`It waits for part ${next.part} of at most ${next.maxParts}.${pause}`];
}

export async function askWhyWaiting(session: ClusterSession, job: JobRecord): Promise<WaitDetails> {
  const kept = cache.get(job);
  if (kept && performance.now() - kept.at < CACHE_MS) return kept.details;
  const submission = waitingParts(job).find(({ task }) => task)?.submission;
  const query =
    submission &&
    session.scheduler.whyWaiting?.(targetOf(session, submission.server), handleOf({ job, submission }));
  if (!query) return { estimatedStartAt: null, findings: [] };
  await session.settled();
  const details = await session.link.query(query);
  cache.set(job, { at: performance.now(), details });
  return details;
}

export function diagnosisCalls({
  clusters,
  repository,
}: CallContext): Pick<Handlers, keyof typeof diagnosisContract> {
  return {
    async whyWaiting({ id }) {
      const job = repository.require(id);
      const session = clusters.get(job.cluster);
      const details = await askWhyWaiting(session, job);
      const { estimatedStartAt, findings, isOverBudget, parentIds = [] } = details;
      const named = parentIds.flatMap(
        (parent) => repository.withSchedulerId(job.cluster, parent)[0]?.job ?? [],
      );
      const parents = [
        ...new Map([...parentsOf(session, job), ...named].map((parent) => [parent.id, parent])).values(),
      ]
        .filter(({ deletion }) => !deletion)
        .map(summarize)
        .filter(({ state }) => state !== 'succeeded')
        .map((parent) => ({ id: parent.id, name: parent.name, state: parent.state }));
      const summary = summarize(job);
      const [first] = waitingParts(job);
      const reason = isWaiting(summary.state) ? summary.reason : (first?.status.reason ?? null);
      return {
        estimatedStartAt,
        findings: [...nextPartOf(first, details), ...findings],
        isOverBudget,
        reason,
        parents,
        ...shorterLimit(session, job, details),
      };
    },

    async whyFailed({ id }) {
      const session = clusters.get(repository.require(id).cluster);
      await session.settled();
      return explainFailure(session, repository.require(id), () => session.choicesIfAvailable());
    },

    adviseSize: ({ cluster, name }) =>
      adviseSize(repository.latestRuns(clusters.get(cluster).record.name, name, RUNS_CONSIDERED)),
  };
}
