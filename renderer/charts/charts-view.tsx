import { SegmentedControl } from '@mantine/core';
import { type ReactElement, type ReactNode, useMemo } from 'react';
import { create } from 'zustand';
import type { Efficiency, HistoryFilter } from '../../shared/model/history.ts';
import { plural } from '../../shared/format/words.ts';
import { engineQuery, failureOf } from '../engine/queries.ts';
import { ClusterSelect } from '../history/cluster-select.tsx';
import { useImportNote } from '../history/import-menu.tsx';
import { midnight, PERIODS } from '../history/periods.ts';
import { useHistoryRevision, useHistoryQuery } from '../history/use-history.ts';
import { SearchBox } from '../jobs/job-filters.tsx';
import { WithDetails } from '../job-details/with-details.tsx';
import { useClock } from '../ui/clock.ts';
import { FailureNotice } from '../ui/notice.tsx';
import { Stripes } from './chart-card.tsx';
import { EfficiencyChart, RunTimeSpread } from './histograms.tsx';
import { QueueWaits } from './queue-waits.tsx';
import { useReportChoice } from './report-choice.ts';
import { ReportView } from './report-view.tsx';
import { Timeline } from './timeline.tsx';
import { WalltimeUse } from './walltime-use.tsx';

const useCharts = create<{ days: string; cluster?: string; search: string }>(() => ({
  days: '30',
  search: '',
}));

const hasJobs = ({ bins, missing }: Efficiency): boolean =>
  missing > 0 || bins.some(({ count }) => count > 0);

function JobCharts({ pageSwitch }: { pageSwitch: ReactNode }): ReactElement {
  const { days, cluster, search } = useCharts();
  const from = useClock(({ now }) => midnight(Number(days) - 1, now));
  const scope = useMemo<HistoryFilter>(
    () => ({ cluster, search, started: true, ranges: { ended: { from } } }),
    [cluster, search, from],
  );
  const revision = useHistoryRevision();
  const query = useHistoryQuery(engineQuery('historyCharts', { filter: scope }), revision, cluster);
  const charts = query.data ?? null;
  const failure = failureOf(query);
  const importNote = useImportNote(from, cluster);
  return (
    <div className="view">
      <header className="view-header">
        <div>
          <h1>Charts</h1>
          <p className="muted clipped numeric">
            {[charts ? `${plural(charts.started, 'job')} ran` : 'Counting…', importNote]
              .filter(Boolean)
              .join(' · ')}
          </p>
        </div>
        <SearchBox
          label="Chart only jobs that match"
          value={search}
          onChange={(text) => useCharts.setState({ search: text })}
        />
        <ClusterSelect value={cluster} onChange={(name) => useCharts.setState({ cluster: name })} />
        <SegmentedControl
          className="page-switch"
          size="xs"
          aria-label="Period"
          data={PERIODS}
          value={days}
          onChange={(value) => useCharts.setState({ days: value })}
        />
        {pageSwitch}
      </header>
      {failure && <FailureNotice failure={failure} />}
      <Stripes />
      <WithDetails>
        <div className="scrolls board">
          <div className="charts-grid">
            <WalltimeUse charts={charts} scope={scope} />
            <Timeline scope={scope} revision={revision} />
            <RunTimeSpread charts={charts} scope={scope} revision={revision} />
            <QueueWaits waits={charts?.waits} scope={scope} />
            <EfficiencyChart measure="cpuEfficiency" efficiency={charts?.cpu} scope={scope} />
            <EfficiencyChart measure="memoryEfficiency" efficiency={charts?.memory} scope={scope} />
            {charts && hasJobs(charts.gpu) && (
              <EfficiencyChart
                measure="gpuEfficiency"
                efficiency={charts.gpu}
                scope={{ ...scope, hasGpus: true }}
              />
            )}
          </div>
        </div>
      </WithDetails>
    </div>
  );
}

export function ChartsView(): ReactElement {
  const isReport = useReportChoice(({ isShown }) => isShown);
  const pageSwitch = (
    <SegmentedControl
      className="page-switch"
      size="xs"
      aria-label="Show"
      data={['Jobs', 'Hours']}
      value={isReport ? 'Hours' : 'Jobs'}
      onChange={(value) => useReportChoice.setState({ isShown: value === 'Hours' })}
    />
  );
  return isReport ? <ReportView pageSwitch={pageSwitch} /> : <JobCharts pageSwitch={pageSwitch} />;
}
