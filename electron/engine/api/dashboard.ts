import type { Handlers } from '../../../shared/api/contract.ts';
import { type dashboardContract, MAX_TAGS } from '../../../shared/api/dashboard.ts';
import { problem } from '../../../shared/model/failure.ts';
import type { AccountHours } from '../../../shared/model/history.ts';
import type { ReportRow } from '../../../shared/model/report.ts';
import { runTimesOfTasks } from '../../jobs/run-times.ts';
import { targetOf } from '../../jobs/cluster-context.ts';
import { asOfNow, summarize } from '../../jobs/summary.ts';
import type { JobRecord } from '../../store/records.ts';
import type { CallContext } from './context.ts';
import type { Dashboard } from '../dashboard.ts';

function tagsAfter(job: JobRecord, added: string[], removed: string[]): string[] {
  const tags = [...new Set([...(job.tags ?? []).filter((tag) => !removed.includes(tag)), ...added])];
  if (tags.length <= MAX_TAGS) return tags;
  throw problem(
    'invalid',
    `${summarize(job).name} would have more than ${MAX_TAGS} tags.`,
    'Remove some, or use its note.',
    'tags',
  );
}

function accountHoursOf({
  cluster,
  account = null,
  cpuHours,
  gpuHours,
  unmeasuredRuns,
}: ReportRow): AccountHours {
  return {
    cluster: cluster!,
    account,
    unmeasured: unmeasuredRuns,
    cpuHours: cpuHours === 0 && unmeasuredRuns > 0 ? null : cpuHours,
    gpuHours: gpuHours || null,
  };
}

export function dashboardCalls(
  { clusters, repository, ask }: CallContext,
  dashboard: Dashboard,
): Pick<Handlers, keyof typeof dashboardContract> {
  const { store, history, reports } = dashboard;
  return {
    readPreferences() {
      // Only a page asks for these, and it does so as it opens.
      history.prepare();
      return store.preferences();
    },
    savePreferences(changed) {
      store.savePreferences(changed);
      return null;
    },

    annotateJobs({ ids, tags, removedTags, note }) {
      const jobs = ids.map((id) => repository.require(id));
      repository.record(
        jobs.map((job) => ({
          id: job.id,
          event: { kind: 'annotate', tags: tagsAfter(job, tags, removedTags), note: note?.trim() },
        })),
      );
      return ids.map((id) => asOfNow(summarize(repository.require(id))));
    },

    async listOtherJobs({ cluster, queue }) {
      const session = clusters.get(cluster);
      const { scheduler, record } = session;
      if (!scheduler.listOthers)
        throw problem(
          'invalid',
          `On ${record.name} (${scheduler.info.label}), Jobdeck cannot list other users’ jobs.`,
          'Choose a cluster with a queue.',
        );
      await session.signIn(ask);
      return session.link.query(scheduler.listOthers(targetOf(session, null), queue));
    },

    listHistory: (request) => history.page(request),
    countHistory: ({ filter }) => history.aggregates.outcomes(filter),
    async historyTotals({ edges }) {
      const spans = [{ from: edges[0]!, below: edges.at(-1)! }];
      const { rows, gaps } = await reports.read({ spans, by: ['cluster', 'account'], only: {} });
      return {
        overTime: await history.aggregates.overTime(edges),
        accounts: rows.map(accountHoursOf),
        isCounting: gaps.some(({ kind }) => kind === 'counting'),
      };
    },
    historyCharts: ({ filter }) => history.aggregates.charts(filter),
    runTimesOfJobs: ({ filter }) => history.aggregates.runTimes(filter),
    runTimesOfTasks: ({ id }) => runTimesOfTasks(repository.require(id)),

    importHistory({ cluster, days }) {
      dashboard.importOf(clusters.get(cluster)).want(days);
      dashboard.startImporting();
      return null;
    },
    stopImport({ cluster }) {
      dashboard.importOf(clusters.get(cluster)).stop();
      return null;
    },
    listImports: () =>
      clusters
        .all()
        .filter(({ scheduler }) => scheduler.accounting !== undefined)
        .map((session) => dashboard.importStatus(session)),
  };
}
