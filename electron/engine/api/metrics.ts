import type { Handlers } from '../../../shared/api/contract.ts';
import { WRITTEN_LATER } from '../../../shared/api/logs.ts';
import type { metricsContract } from '../../../shared/api/metrics.ts';
import type { TaskFilter } from '../../../shared/api/tasks.ts';
import { plural } from '../../../shared/format/words.ts';
import { MAX_COMPARED } from '../../../shared/model/comparison.ts';
import { problem, toFailure } from '../../../shared/model/failure.ts';
import { logPath } from '../../jobs/cluster-context.ts';
import { chooseRun, hasStarted, type Run, startedRuns } from '../../jobs/runs.ts';
import { summarize } from '../../jobs/summary.ts';
import { matchingRuns } from '../../jobs/task-list.ts';
import { locateLogs } from '../../logs/locate-logs.ts';
import { explainAbsence } from '../../logs/log-reader.ts';
import { compare, overlay } from '../../metrics/compare.ts';
import { type Brief, type Metrics, NO_DETAIL, valuesOf } from '../../metrics/stored.ts';
import { refreshJobs, resultsWarnings } from '../../metrics/whole-job.ts';
import type { JobRecord } from '../../store/records.ts';
import { usageOfRun } from '../../usage/job-usage.ts';
import type { ClusterSession } from '../cluster-session.ts';
import type { CallContext } from './context.ts';

const SAMPLED_LOG =
  'The log is so long that only stretches of it were read. A number that is printed rarely may be missing.';
const SHARED_LOG = 'Its tasks all write to one log, so their numbers cannot be told apart.';

function logNotice(session: ClusterSession, { job, part }: Run, metrics: Metrics | null): string | null {
  const log = metrics?.brief.log ?? 'missing';
  if (log === 'read') return metrics?.detail.curves.isSampled ? SAMPLED_LOG : null;
  if (log === 'shared' || log === 'later') return log === 'shared' ? SHARED_LOG : WRITTEN_LATER;
  return explainAbsence(job, part, part.task && logPath(session, part.submission, part.task, 'stdout'));
}

/** Why some of these runs show less than they have written. */
function gapsIn(runs: Run[], briefs: (Brief | undefined)[]): string | null {
  const unread = briefs.filter((brief) => brief?.log === 'missing' || brief?.log === 'later').length;
  const gaps = [
    ...(briefs.some((brief) => brief?.log === 'shared') ? [SHARED_LOG] : []),
    ...(unread > 0 ? [`The log of ${plural(unread, 'run')} is missing, or was changed later.`] : []),
    ...resultsWarnings(runs, briefs),
  ];
  return gaps.join(' ') || null;
}

export function metricsCalls({
  clusters,
  repository,
  ask,
}: CallContext): Pick<Handlers, keyof typeof metricsContract> {
  const sessionOf = ({ cluster }: JobRecord): ClusterSession => clusters.get(cluster);
  const byCluster = (runs: Run[]): [ClusterSession, Run[]][] => [
    ...Map.groupBy(runs, ({ job }) => sessionOf(job)),
  ];

  /** Returns why what is stored may be out of date, if it may. A cluster is not needed for runs that are stored whole. */
  async function reading(
    session: ClusterSession,
    runs: Run[],
    signIn: boolean,
    read: () => Promise<unknown>,
  ): Promise<string | null> {
    const isNeeded = session.metrics.briefs(runs).some((brief) => !brief?.hadEnded);
    try {
      if (isNeeded) await (signIn ? session.signIn(ask) : session.settled());
      if (isNeeded || session.link.state === 'connected') await read();
      return null;
    } catch (error) {
      const { code, message } = toFailure(error);
      if (code === 'internal' || code === 'storage') throw error;
      return isNeeded ? `This is what was last read. ${message}` : null;
    }
  }

  /** The scheduler may not have said where the log of a job from a terminal is. */
  async function located(id: string): Promise<JobRecord> {
    const job = repository.require(id);
    return sessionOf(job).link.state === 'connected' ? locateLogs(sessionOf(job), job) : job;
  }

  /** A pattern needs the log itself, so it does not work offline. */
  async function withPattern(runs: Run[], pattern: string, signIn: boolean): Promise<(Metrics | null)[]> {
    const found = await Promise.all(
      byCluster(runs.filter(hasStarted)).map(async ([session, some]) => {
        await (signIn ? session.signIn(ask) : session.settled());
        return [...(await session.metrics.readWithPattern(some, pattern))];
      }),
    );
    const byRun = new Map(found.flat());
    return runs.map((run) => byRun.get(run) ?? null);
  }

  async function refresh(runs: Run[], signIn: boolean): Promise<string | null> {
    const notices = await Promise.all(
      byCluster(runs.filter(hasStarted)).map(([session, some]) =>
        reading(session, some, signIn, () => session.metrics.refresh(some, { logs: true })),
      ),
    );
    return notices.find(Boolean) ?? null;
  }

  function briefsOf(runs: Run[]): (Brief | undefined)[] {
    const found = byCluster(runs).flatMap(([session, some]) =>
      session.metrics.briefs(some).map((brief, at) => [some[at]!, brief] as const),
    );
    const byRun = new Map(found);
    return runs.map((run) => byRun.get(run));
  }

  function runsIn(jobs: JobRecord[], filter: TaskFilter): Run[] {
    const runs = jobs.flatMap((job) =>
      summarize(job).taskCounts ? matchingRuns(job, filter) : chooseRun(job, undefined),
    );
    if (runs.length === 0)
      throw problem(
        'invalid',
        'No task matches that filter.',
        'Write each value as the list of tasks shows it.',
      );
    if (runs.length <= MAX_COMPARED) return runs;
    throw problem(
      'invalid',
      `That is ${plural(runs.length, 'run')}, and at most ${MAX_COMPARED.toLocaleString('en')} can be compared.`,
      'Filter the tasks by state or parameter first. The list of tasks can be sorted by any result.',
    );
  }

  return {
    async readUsage({ id, task, signIn }) {
      const run = chooseRun(repository.require(id), task);
      const session = sessionOf(run.job);
      const notice = run.job.own ? await refresh([run], signIn) : null;
      const usage = await usageOfRun(
        session,
        run,
        session.metrics.stored(run)?.detail.sampled ?? null,
        async () => {
          await (signIn ? session.signIn(ask) : session.settled());
          return session.schedulerUsage.ask(run);
        },
      );
      return { ...usage, notice: notice ?? usage.notice };
    },

    async readCurves({ id, task, pattern, signIn }) {
      const run = chooseRun(await located(id), task);
      const session = sessionOf(run.job);
      const notice = pattern === undefined ? await refresh([run], signIn) : null;
      const [metrics = null] =
        pattern === undefined ? [session.metrics.stored(run)] : await withPattern([run], pattern, signIn);
      // Results that were stored before tasks had their own belong to the job.
      const results = metrics?.brief.results ?? (run.task === null ? run.job.results : null);
      return {
        ...(metrics?.detail ?? NO_DETAIL).curves,
        task: run.task,
        results,
        values: valuesOf({ results, latest: metrics?.brief.latest ?? [] }),
        notice: notice ?? logNotice(session, run, metrics),
      };
    },

    async readTaskValues({ id, signIn }) {
      const job = await located(id);
      const session = sessionOf(job);
      const runs = startedRuns(job);
      const notice = await reading(session, runs, signIn, () => refreshJobs(session.metrics, [job]));
      return { notice: notice ?? (resultsWarnings(runs, briefsOf(runs)).join(' ') || null) };
    },

    async compareRuns({ ids, filter, pattern, signIn }) {
      const runs = runsIn(await Promise.all([...new Set(ids)].map(located)), filter);
      const notice = pattern === undefined ? await refresh(runs, signIn) : null;
      const briefs =
        pattern === undefined
          ? briefsOf(runs)
          : (await withPattern(runs, pattern, signIn)).map((metrics) => metrics?.brief);
      return { ...compare(runs, briefs), notice: notice ?? gapsIn(runs, briefs) };
    },

    async compareCurves({ ids, filter, pattern, name, axis }) {
      const runs = runsIn(
        [...new Set(ids)].map((id) => repository.require(id)),
        filter,
      );
      const found =
        pattern === undefined
          ? runs.map((run) => sessionOf(run.job).metrics.stored(run))
          : await withPattern(runs, pattern, false);
      return overlay(
        runs,
        found.map((metrics) => metrics?.detail.curves),
        name,
        axis,
      );
    },
  };
}
