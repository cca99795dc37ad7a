import type { Handlers } from '../../shared/contract.ts';
import { problem } from '../../shared/failure.ts';
import type { Job } from '../../shared/job.ts';
import { complaint } from '../../shared/shell.ts';
import { CANCEL, type Evidence } from '../monitor/advance.ts';
import { detailsOf } from '../monitor/details.ts';
import { handover } from '../monitor/ledger.ts';
import { readLog } from '../monitor/log-reader.ts';
import { handleOf } from '../monitor/site.ts';
import { asOfNow, hasEnded, lastSubmission, summarize } from '../monitor/summary.ts';
import type { JobRecord } from '../store/records.ts';
import { printResults, RESULTS_FUNCTION, resultsIn } from '../submission/results.ts';
import { type CallContext, jobWhen } from './call-context.ts';
import type { ClusterSession } from './cluster-session.ts';

type Calls = Pick<
  Handlers,
  | 'listJobs'
  | 'showJob'
  | 'waitForJob'
  | 'readLog'
  | 'cancelJobs'
  | 'holdJobs'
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

async function hold(session: ClusterSession, jobs: JobRecord[], held: boolean): Promise<void> {
  const tracked = jobs.map((job) => ({ job, submission: lastSubmission(job) }));
  for (const [server, group] of Map.groupBy(tracked, ({ submission }) => submission.server)) {
    const command = session.scheduler.hold?.(server, group.map(handleOf), held);
    if (!command)
      throw problem('invalid', `Jobs on ${session.record.name} cannot be held.`, 'Cancel the job instead.');
    const output = await session.link.run(command);
    session.monitor.askEarly('user');
    if (output.status !== 0)
      throw problem(
        'scheduler',
        `The scheduler said: ${complaint(output)}`,
        'The job may have started meanwhile, or be held by an administrator.',
      );
  }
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

    waitForJob: async ({ id }) => current(await jobWhen(ledger, ledger.require(id), hasEnded, gone)),

    async readLog({ id, ...options }) {
      const session = clusters.get(ledger.require(id).cluster);
      await session.settled();
      return readLog(session, ledger.require(id), options);
    },

    async cancelJobs({ ids }) {
      const jobs = requireAll(ids);
      recordForAll(jobs, CANCEL);
      await sendCancels(jobs.filter((job) => current(job).cancelRequested));
      return jobs.map(current);
    },

    async holdJobs({ ids, held }) {
      const jobs = requireAll(ids);
      const unfit = jobs.find((job) => hasEnded(job) || lastSubmission(job).phase !== 'accepted');
      if (unfit)
        throw problem(
          'invalid',
          `${current(unfit).name} is not in the scheduler’s queue.`,
          'Only queued jobs can be held or released.',
        );
      await Promise.all(
        perCluster(jobs, (session, group) => session.signIn(ask).then(() => hold(session, group, held))),
      );
      return null;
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
