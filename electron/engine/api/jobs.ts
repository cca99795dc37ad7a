import type { Handlers } from '../../../shared/api/contract.ts';
import { problem } from '../../../shared/model/failure.ts';
import type { Job } from '../../../shared/model/job.ts';
import { CANCEL, type JobEvent } from '../../jobs/advance.ts';
import { detailsOf } from '../../jobs/details.ts';
import { awaitsFetching, submitUpdate } from '../../jobs/repository.ts';
import { asOfNow, hasEnded, summarize } from '../../jobs/summary.ts';
import { chosenTasks } from '../../jobs/task-list.ts';
import { readJobResults } from '../../metrics/whole-job.ts';
import type { JobRecord } from '../../store/records.ts';
import { type CallContext, jobWhen } from './context.ts';
import type { ClusterSession } from '../cluster-session.ts';

type Calls = Pick<
  Handlers,
  | 'listJobs'
  | 'findJobs'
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
  const written = await readJobResults(session, job);
  if (written) session.repository.record([{ id: job.id, event: { kind: 'results', ...written } }]);
}

/** Whoever waits for a job goes on to read the outputs that it fetches. */
function isOver(job: JobRecord): boolean {
  return hasEnded(job) && !awaitsFetching(job);
}

export function jobCalls({ clusters, repository, ask, gone }: CallContext): Calls {
  const current = (job: JobRecord): Job => asOfNow(summarize(repository.get(job.id) ?? job));
  const requireAll = (ids: string[]): JobRecord[] => ids.map((id) => repository.require(id));
  const recordForAll = (jobs: JobRecord[], event: JobEvent): number =>
    repository.record(jobs.map(({ id }) => ({ id, event })));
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
        if (!session.monitor.confirmsIds(null)) await session.monitor.refresh();
        await session.canceller.flush();
      }),
    );

  return {
    listJobs: ({ cluster }) => repository.list(cluster && clusters.get(cluster).record.name),

    findJobs: ({ schedulerId }) =>
      [...new Set(repository.withSchedulerId(null, schedulerId).map(({ job }) => job))]
        .filter(({ deletion }) => !deletion)
        .map(current),

    async showJob({ id }) {
      const job = repository.require(id);
      // The stored details are worth showing without it.
      await readEarlyResults(clusters.get(job.cluster), job).catch(() => {});
      return detailsOf(repository.require(id));
    },

    waitForJob: async ({ id }) => current(await jobWhen(repository, repository.require(id), isOver, gone)),

    async cancelJobs({ ids }) {
      const jobs = requireAll(ids);
      recordForAll(jobs, CANCEL);
      await sendCancels(jobs.filter((job) => current(job).cancelRequested));
      return jobs.map(current);
    },

    async cancelTasks({ id, tasks }) {
      const job = repository.require(id);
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
      const job = repository.require(id);
      if (!summarize(job).needsDecision)
        throw problem(
          'invalid',
          `Job ${id} needs no decision.`,
          'Jobdeck settles unconfirmed jobs by itself wherever that is safe.',
        );
      repository.record([submitUpdate(job, { kind: 'decided', sendAgain })]);
      return current(job);
    },
  };
}
