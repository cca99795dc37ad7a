import { Button } from '@mantine/core';
import { Download, Printer } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { reportCsv } from '../../shared/model/report-csv.ts';
import { spansOf } from '../../shared/model/report-dates.ts';
import { reportPage } from '../../shared/model/report-page.ts';
import { hoursText } from '../../shared/model/report-words.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { failureOf } from '../engine/queries.ts';
import { ClusterSelect } from '../history/cluster-select.tsx';
import { useHistoryQuery, useHistoryRevision } from '../history/use-history.ts';
import { useClock } from '../ui/clock.ts';
import { FailureNotice } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { saveFile } from '../ui/save-file.ts';
import { groupingOf, narrowReport, useReportChoice } from './report-choice.ts';
import { ReportControls } from './report-controls.tsx';
import { HoursChart, HoursTable } from './report-figures.tsx';
import { ReportGaps } from './report-gaps.tsx';

/** Running jobs add hours, and a backlog shrinks, with no event to tell of it. */
const REREAD_MS = 15_000;

export function ReportView({ pageSwitch }: { pageSwitch: ReactNode }): ReactElement {
  const { dates, dimension, only } = useReportChoice();
  const tick = useClock(({ now }) => Math.floor(now / REREAD_MS));
  const answering = useClusters(({ clusters }) => clusters.map(({ stale }) => stale).join());
  const query = useHistoryQuery(
    {
      queryKey: ['readReport', dates, dimension, only],
      // The last report stays on screen while the next is read, so it carries what it is about.
      queryFn: async () => {
        const by = groupingOf(dimension);
        const report = await api.readReport({ spans: spansOf(dates, dimension === 'month'), by, only });
        return { report, dates, by, only };
      },
    },
    `${useHistoryRevision()} ${tick} ${answering}`,
  );
  const failure = failureOf(query);
  const shown = failure ? undefined : query.data;
  const total = shown?.report.total;
  const fileName = `hours-${shown?.dates.first}-to-${shown?.dates.last}`;
  return (
    <div className="view">
      <header className="view-header">
        <div>
          <h1>Charts</h1>
          <p className="muted clipped numeric">
            {total
              ? `${hoursText(total.cpuHours)} CPU hours and ${hoursText(total.gpuHours)} GPU hours`
              : failure
                ? 'No report'
                : 'Counting…'}
          </p>
        </div>
        <ClusterSelect value={only.cluster} onChange={(cluster) => narrowReport({ cluster })} />
        <Button
          size="xs"
          variant="default"
          leftSection={<Download size={13} aria-hidden />}
          disabled={!shown}
          onClick={() => shown && saveFile(`${fileName}.csv`, reportCsv(shown.report.rows, shown.by))}
        >
          CSV
        </Button>
        <Button
          size="xs"
          variant="default"
          leftSection={<Printer size={13} aria-hidden />}
          disabled={!shown}
          onClick={() =>
            shown && saveFile(`${fileName}.html`, reportPage(shown.report, shown.dates, shown.by, shown.only))
          }
        >
          Printable page
        </Button>
        {pageSwitch}
      </header>
      <ReportControls />
      {failure && <FailureNotice failure={failure} />}
      {shown && <ReportGaps gaps={shown.report.gaps} />}
      {shown ? (
        <div className="scrolls board">
          <div className="charts-grid report-grid">
            <HoursChart report={shown.report} by={shown.by} />
            <HoursTable report={shown.report} by={shown.by} />
          </div>
        </div>
      ) : (
        !failure && <Placeholder />
      )}
    </div>
  );
}
