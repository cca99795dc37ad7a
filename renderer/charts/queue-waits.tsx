import type { ReactElement } from 'react';
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { formatDuration } from '../../shared/format/duration.ts';
import type { HistoryFilter, QueueWait } from '../../shared/model/history.ts';
import { plural } from '../../shared/format/words.ts';
import { showHistory } from '../history/history-store.ts';
import { AXIS } from '../plots/axes.ts';
import { CHART, ChartCard, Key, openMark, TOOLTIP } from './chart-card.tsx';
import { durationTicks } from './drill-down.ts';

const MOST_QUEUES = 10;

export function QueueWaits({
  waits,
  scope,
}: {
  waits: QueueWait[] | undefined;
  scope: HistoryFilter;
}): ReactElement {
  const queued = waits ?? [];
  const marks = queued.map(({ cluster, queue, count, medianSeconds, p90Seconds }) => ({
    medianSeconds,
    p90Seconds,
    rest: p90Seconds - medianSeconds,
    tick:
      queue !== null && queued.filter((other) => other.queue === queue).length === 1
        ? queue
        : [clusterLabel(cluster), queue].filter(Boolean).join('/'),
    label: [queue, clusterLabel(cluster)].filter(Boolean).join(' on '),
    value: `Median ${formatDuration(medianSeconds)}, 9 in 10 within ${formatDuration(p90Seconds)}, ${plural(count, 'job')}`,
    open: () => showHistory({ ...scope, cluster, queue }, { key: 'wait', descending: true }),
  }));
  const drawn = marks.slice(0, MOST_QUEUES).toSorted((a, b) => a.medianSeconds - b.medianSeconds);
  const ticks = durationTicks(Math.max(0, ...drawn.map(({ p90Seconds }) => p90Seconds)));
  const bar = { stackId: 'wait', maxBarSize: 14, isAnimationActive: false, onClick: openMark };
  return (
    <ChartCard
      title="Queue wait"
      summary="From submitting to starting, holds and parents included"
      marks={waits ? marks : null}
      emptyText="No job with a known wait started in this period."
      footer={
        <>
          <Key label="Median" fill="var(--chart-main)" />
          <Key label="Up to the 90th percentile" fill="url(#stripes-waiting)" />
          {marks.length > drawn.length && <span>{marks.length - drawn.length} more in the list</span>}
        </>
      }
    >
      <BarChart {...CHART} layout="vertical" data={drawn} title="Waiting time in each queue">
        <CartesianGrid horizontal={false} stroke="var(--line)" />
        <XAxis
          {...AXIS}
          type="number"
          domain={[0, ticks.at(-1)!]}
          ticks={ticks}
          tickFormatter={(seconds: number) => formatDuration(seconds)}
          height={20}
        />
        <YAxis {...AXIS} type="category" dataKey="tick" interval={0} width={104} />
        <YAxis
          {...AXIS}
          yAxisId="median"
          orientation="right"
          type="category"
          dataKey="label"
          interval={0}
          width={54}
          tickFormatter={(_, position) => formatDuration(drawn[position]?.medianSeconds ?? 0)}
        />
        <Tooltip {...TOOLTIP} />
        <Bar {...bar} dataKey="medianSeconds" fill="var(--chart-main)" minPointSize={2} />
        <Bar {...bar} dataKey="rest" fill="url(#stripes-waiting)" radius={[0, 3, 3, 0]} />
      </BarChart>
    </ChartCard>
  );
}
