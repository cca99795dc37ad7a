import type { Handlers } from '../../shared/contract.ts';
import { problem } from '../../shared/failure.ts';
import type { Job } from '../../shared/job.ts';
import { CANCEL, type Evidence } from '../monitor/advance.ts';
import { detailsOf } from '../monitor/details.ts';
import { awaitsFetching, handover } from '../monitor/ledger.ts';
import { asOfNow, hasEnded, summarize } from '../monitor/summary.ts';
import { chosenTasks } from '../monitor/task-list.ts';
import type { JobRecord } from '../store/records.ts';
import { printResults, RESULTS_FUNCTION, resultsIn } from '../submission/results.ts';
import { type CallContext, jobWhen } from './call-context.ts';
import type { ClusterSession } from './cluster-session.ts';

type Calls = Pick<
  Handlers,
  | 'listJobs'
  | 'showJob'
  | 'waitForJob'
  | 'cancelJobs'
  | 'cancelTasks'
  | 'dismissJobs'
  | 'deleteJobs'
  | 'decideUnconfirmed'
>;

/** Until the job's folder has been checked, its results are read whenever they are asked for. */
async function readEarlyResults(session: ClusterSession, job: JobRecord): Promise<void> {
  if (!job.own || job.finished || session.link.state !== 'connected' || summarize(job).startedAt === null)
    return;
  const { stdout } = await session.link.run({
    purpose: 'Read a job’s results',
    script: `${RESULTS_FUNCTION}\n${printResults(job)}`,
    timeoutSeconds: 5,
  });
  const read = resultsIn(stdout, job);
  if (read && 'results' in read)
    session.ledger.record([{ id: job.id, evidence: { kind: 'results', ...read } }]);
}

/** Whoever waits for a job goes on to read the outputs that it fetches. */
function isOver(job: JobRecord): boolean {
  return hasEnded(job) && !awaitsFetching(job);
}

export function jobCalls({ clusters, ledger, ask, gone }: CallContext): Calls {
  const current = (job: JobRecord): Job => asOfNow(summarize(ledger.get(job.id) ?? job));
  const requireAll = (ids: string[]): JobRecord[] => ids.map((id) => ledger.require(id));
  const recordForAll = (jobs: JobRecord[], evidence: Evidence): number =>
    ledger.record(jobs.map(({ id }) => ({ id, evidence })));
  const perCluster = (
    jobs: JobRecord[],
    work: (session: ClusterSession, jobs: JobRecord[]) => Promise<void>,
  ): Promise<void>[] =>
    [...Map.groupBy(jobs, ({ cluster }) => cluster)].map(([cluster, group]) =>
      work(clusters.get(cluster), group),
    );

  /** A cancel is stored, so one that cannot be sent now is no failure: it goes when the cluster is back. */
  const sendCancels = (jobs: JobRecord[]): Promise<unknown> =>
    Promise.allSettled(
      perCluster(jobs, async (session) => {
        await session.signIn(ask);
        if (!session.monitor.hasPolled) await session.monitor.refresh();
        await session.canceller.flush();
      }),
    );

  return {
    listJobs: ({ cluster }) => ledger.list(cluster && clusters.get(cluster).record.name),

    async showJob({ id }) {
      const job = ledger.require(id);
      // The stored details are worth showing without it.
      await readEarlyResults(clusters.get(job.cluster), job).catch(() => {});
      return detailsOf(ledger.require(id));
    },

    waitForJob: async ({ id }) => current(await jobWhen(ledger, ledger.require(id), isOver, gone)),

    async cancelJobs({ ids }) {
      const jobs = requireAll(ids);
      recordForAll(jobs, CANCEL);
      await sendCancels(jobs.filter((job) => current(job).cancelRequested));
      return jobs.map(current);
    },

    async cancelTasks({ id, tasks }) {
      const job = ledger.require(id);
      recordForAll([job], { kind: 'stop-tasks', indexes: chosenTasks(job, tasks) });
      await sendCancels([job]);
      return current(job);
    },

    dismissJobs({ ids, dismissed }) {
      recordForAll(requireAll(ids), { kind: 'dismiss', dismissed });
      return null;
    },

    async deleteJobs({ ids }) {
      const jobs = requireAll(ids);
      recordForAll(jobs, { kind: 'delete' });
      await sendCancels(jobs);
      await Promise.allSettled(perCluster(jobs, (session) => session.finisher.flush()));
      return null;
    },

    decideUnconfirmed({ id, sendAgain }) {
      const job = ledger.require(id);
      if (!summarize(job).needsDecision)
        throw problem(
          'invalid',
          `Job ${id} needs no decision.`,
          'Jobdeck settles unconfirmed jobs by itself wherever that is safe.',
        );
      ledger.record([handover(job, { kind: 'decided', sendAgain })]);
      return current(job);
    },
  };
}
