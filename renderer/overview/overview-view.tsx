import './overview.css';
import { SegmentedControl } from '@mantine/core';
import { type ReactElement, useMemo } from 'react';
import { create } from 'zustand';
import type { FilterName } from '../../shared/api/dashboard.ts';
import { LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import type { Job } from '../../shared/model/job.ts';
import { useStandings } from '../allocations/standing.ts';
import { standingLines } from '../allocations/standing-lines.ts';
import { Stripes } from '../charts/chart-card.tsx';
import { ClusterNotices, ClusterSummary } from '../clusters/cluster-status.tsx';
import { clusterOrFirst, useClusters } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { failureOf } from '../engine/queries.ts';
import { useImportNote } from '../history/import-menu.tsx';
import { edgesOf, midnight, PERIODS } from '../history/periods.ts';
import { useHistoryRevision, useHistoryQuery } from '../history/use-history.ts';
import { FILTERS } from '../jobs/job-query.ts';
import { showFiltered, useRecentJobs } from '../jobs/jobs-store.ts';
import { WithDetails } from '../job-details/with-details.tsx';
import { useClock } from '../ui/clock.ts';
import { FailureNotice } from '../ui/notice.tsx';
import { Changes } from './changes.tsx';
import { CloseToLimit, needingMe, NeedsMe } from './job-lists.tsx';
import { useLook, useLooking } from './last-look.ts';
import { StandingCard } from './standing-card.tsx';
import { HoursByAccount, JobsOverTime } from './totals.tsx';

const usePeriod = create(() => ({ days: '30' }));

function LiveCounts({ jobs }: { jobs: Job[] }): ReactElement {
  return (
    <>
      {(['running', 'pending'] satisfies FilterName[]).map((filter) => (
        <button
          key={filter}
          type="button"
          className="plain-button live-count"
          onClick={() => showFiltered(filter)}
        >
          <b className="numeric">{jobs.filter(FILTERS[filter].test).length.toLocaleString()}</b>{' '}
          <span className="muted">{filter}</span>
        </button>
      ))}
    </>
  );
}

function Totals({ revision }: { revision: string }): ReactElement {
  const { days } = usePeriod();
  const today = useClock(({ now }) => midnight(0, now));
  // Running jobs add hours with no event to tell of it.
  const minute = useClock(({ now }) => Math.floor(now / 60_000));
  const query = useHistoryQuery(
    {
      queryKey: ['historyTotals', days, today],
      queryFn: async () => {
        const edges = edgesOf(Number(days), today);
        return { edges, ...(await api.historyTotals({ edges })) };
      },
    },
    `${revision} ${minute}`,
  );
  const totals = query.data;
  const failure = failureOf(query);
  const edges = totals?.edges ?? [today];
  const importNote = useImportNote(edges[0]);
  return (
    <>
      <div className="totals-bar">
        <SegmentedControl
          className="page-switch"
          size="xs"
          aria-label="Period"
          data={PERIODS}
          value={days}
          onChange={(value) => usePeriod.setState({ days: value })}
        />
        {failure ? (
          <FailureNotice failure={failure} />
        ) : (
          <p className="muted clipped sentence">
            {totals?.isCounting ? 'the hours of older jobs are still being counted…' : importNote}
          </p>
        )}
      </div>
      <JobsOverTime edges={edges} overTime={totals?.overTime} />
      <HoursByAccount from={edges[0]!} accounts={totals?.accounts} />
    </>
  );
}

export function OverviewView(): ReactElement {
  useLooking();
  const clusters = useClusters((state) => state.clusters);
  const looked = useLook((state) => state.since);
  const jobs = useRecentJobs();
  const needing = useMemo(() => needingMe(jobs), [jobs]);
  const revision = useHistoryRevision();
  const standings = useStandings(clusters, ({ name }) => name !== LOCAL_CLUSTER);
  const minute = useClock(({ now }) => now - (now % 60_000));
  const lines = standingLines(standings, minute);
  return (
    <div className="view">
      <header className="view-header">
        <div>
          <h1>Overview</h1>
          <ClusterSummary clusters={clusters} />
        </div>
        <LiveCounts jobs={jobs} />
      </header>
      <div className="cluster-notices">
        {clusters.map((cluster) => (
          <ClusterNotices key={cluster.name} cluster={cluster} />
        ))}
      </div>
      <Stripes />
      <WithDetails>
        <div className="scrolls board">
          <div className="overview-grid">
            {looked ? (
              <Changes jobs={jobs} looked={looked} revision={revision} />
            ) : (
              <div className="card job-list" />
            )}
            <NeedsMe jobs={needing} limits={lines.filter(({ isNear }) => isNear)} />
            <CloseToLimit jobs={jobs} />
            <Totals revision={revision} />
            <StandingCard standings={standings} lines={lines} first={clusterOrFirst(clusters, null)} />
          </div>
        </div>
      </WithDetails>
    </div>
  );
}
