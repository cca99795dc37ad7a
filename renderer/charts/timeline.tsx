import { type ReactElement } from 'react';
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import { searchJobs } from '../../shared/model/job-search.ts';
import { formatDuration } from '../../shared/format/duration.ts';
import type { HistoryFilter } from '../../shared/model/history.ts';
import { isFinal, type Job } from '../../shared/model/job.ts';
import { clockStopOf, useClusters } from '../clusters/clusters-store.ts';
import { engineQuery } from '../engine/queries.ts';
import { dayText, midnight } from '../history/periods.ts';
import { useHistoryQuery } from '../history/use-history.ts';
import { useRecentJobs } from '../jobs/jobs-store.ts';
import { openJob } from '../navigation/navigation-store.ts';
import { shortTime, useClock } from '../ui/clock.ts';
import { STATE_LOOKS } from '../ui/states.ts';
import { AXIS } from '../plots/axes.ts';
import { CHART, ChartCard, Key, type Mark, openMark, TOOLTIP } from './chart-card.tsx';
import { durationTicks } from './drill-down.ts';

const MOST_JOBS = 12;
const NAME_LENGTH = 16;
const REDRAW_MS = 15_000;

interface Span extends Mark {
  id: string;
  name: string;
  queuedAt: number;
  waited: number;
  ran: number;
}

/** `now` is as far as the job's cluster is known. */
function spanOf(job: Job, now: number): Span {
  const submittedAt = Date.parse(job.submittedAt!);
  const endedAt = job.endedAt === null ? now : Date.parse(job.endedAt);
  const startedAt = job.startedAt === null ? endedAt : Date.parse(job.startedAt);
  const waited = Math.max(0, job.waitSeconds ?? (startedAt - submittedAt) / 1000);
  const ran = Math.max(0, (endedAt - startedAt) / 1000);
  return {
    id: job.id,
    name: job.name.length > NAME_LENGTH ? `${job.name.slice(0, NAME_LENGTH - 1)}…` : job.name,
    queuedAt: startedAt - waited * 1000,
    waited,
    ran,
    label: job.name,
    value: `${STATE_LOOKS[job.state].label}: waited ${formatDuration(waited)}${job.startedAt ? `, ${job.taskCounts ? 'its tasks were spread over' : 'ran'} ${formatDuration(ran)}` : ''}`,
    open: () => openJob(job.id),
  };
}

export function Timeline({ scope, revision }: { scope: HistoryFilter; revision: string }): ReactElement {
  const now = useClock((clock) => clock.now - (clock.now % REDRAW_MS));
  const clusters = useClusters((state) => state.clusters);
  const live = searchJobs(useRecentJobs(scope.cluster), scope.search ?? '').filter(
    ({ state }) => !isFinal(state),
  );
  const { data: ended } = useHistoryQuery(
    engineQuery('listHistory', { filter: scope, limit: MOST_JOBS }),
    revision,
    scope.cluster,
  );
  // A job whose end nobody saw has no place in time.
  const spans = [
    ...new Map(
      [...(ended ?? []).filter(({ endedAt }) => endedAt), ...live].map((job) => [job.id, job]),
    ).values(),
  ]
    .filter(({ submittedAt }) => submittedAt)
    .toSorted((a, b) => (a.submittedAt! < b.submittedAt! ? 1 : -1))
    .slice(0, MOST_JOBS)
    .map((job) => spanOf(job, clockStopOf(clusters, job, false) ?? now))
    .toSorted((a, b) => a.queuedAt - b.queuedAt);

  const first = spans[0]?.queuedAt ?? now;
  const last = Math.max(first, ...spans.map(({ queuedAt, waited, ran }) => queuedAt + (waited + ran) * 1000));
  const stepMs = Math.max(60, durationTicks((last - first) / 1000)[1]!) * 1000;
  const origin = first - ((first - midnight(0, first)) % stepMs);
  const ticks = Array.from(
    { length: Math.floor((last - origin) / stepMs) + 1 },
    (_, position) => (position * stepMs) / 1000,
  );
  const tickText = (seconds: number): string => {
    const instant = origin + seconds * 1000;
    return stepMs >= 86_400_000 || instant === midnight(0, instant)
      ? dayText(instant)
      : shortTime(new Date(instant).toISOString()).slice(-5);
  };
  const bar = { stackId: 'job', maxBarSize: 10, isAnimationActive: false, onClick: openMark };
  return (
    <ChartCard
      title="Timeline"
      summary="The latest jobs, live or ended"
      marks={ended ? spans : null}
      emptyText="No job was submitted in this period."
      footer={
        <>
          <Key label="Waiting" fill="url(#stripes-waiting)" />
          <Key label="Running" fill="var(--chart-main)" />
        </>
      }
    >
      <BarChart
        {...CHART}
        layout="vertical"
        data={spans.map((span) => ({ ...span, before: (span.queuedAt - origin) / 1000 }))}
        barCategoryGap={2}
        title="When each job waited and ran"
      >
        <CartesianGrid horizontal={false} stroke="var(--line)" />
        <XAxis
          {...AXIS}
          type="number"
          domain={[0, Math.max(1, (last - origin) / 1000)]}
          ticks={ticks}
          tickFormatter={tickText}
          height={20}
        />
        <YAxis
          {...AXIS}
          type="category"
          dataKey="id"
          interval={0}
          width={120}
          tickFormatter={(id: string) =>
            spans.find((span) => span.id === id)?.name.replaceAll(' ', '\u00a0') ?? ''
          }
        />
        <Tooltip {...TOOLTIP} />
        <Bar {...bar} dataKey="before" fill="transparent" />
        <Bar {...bar} dataKey="waited" fill="url(#stripes-waiting)" />
        <Bar
          {...bar}
          dataKey="ran"
          fill="var(--chart-main)"
          radius={2}
          minPointSize={(_, position) => (spans[position]?.ran ? 2 : 0)}
        />
      </BarChart>
    </ChartCard>
  );
}
