import { NativeSelect } from '@mantine/core';
import { type ReactElement, useState } from 'react';
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import { searchJobs } from '../../shared/model/job-search.ts';
import { formatDuration } from '../../shared/format/duration.ts';
import type { Bin, Efficiency, HistoryCharts, HistoryFilter } from '../../shared/model/history.ts';
import { isFinal } from '../../shared/model/job.ts';
import { plural } from '../../shared/format/words.ts';
import { engineQuery } from '../engine/queries.ts';
import { percentText, secondsText } from '../history/filter-words.ts';
import { useHistoryQuery } from '../history/use-history.ts';
import { useRecentJobs } from '../jobs/jobs-store.ts';
import { openJob } from '../navigation/navigation-store.ts';
import { AXIS } from '../plots/axes.ts';
import { CHART, ChartCard, compact, Key, type Mark, openMark, TOOLTIP } from './chart-card.tsx';
import { drillDown } from './drill-down.ts';

interface Column extends Mark {
  tick: string;
  count: number;
  fill?: string;
}

const filled = (columns: Column[]): Column[] => columns.filter(({ count }) => count > 0);
const totalOf = (bins: Bin[]): number => bins.reduce((sum, { count }) => sum + count, 0);

function Histogram({
  title,
  columns,
  interval,
}: {
  title: string;
  columns: Column[];
  interval?: 0;
}): ReactElement {
  return (
    <BarChart {...CHART} data={columns} barCategoryGap={1.5} title={title}>
      <CartesianGrid vertical={false} stroke="var(--line)" />
      <XAxis
        {...AXIS}
        dataKey="tick"
        height={20}
        minTickGap={18}
        interval={interval ?? 'equidistantPreserveStart'}
      />
      <YAxis {...AXIS} allowDecimals={false} niceTicks="snap125" tickFormatter={compact} width={46} />
      <Tooltip {...TOOLTIP} />
      <Bar
        dataKey="count"
        fill="var(--chart-main)"
        radius={[3, 3, 0, 0]}
        maxBarSize={56}
        minPointSize={(count) => (count ? 2 : 0)}
        isAnimationActive={false}
        onClick={openMark}
      />
    </BarChart>
  );
}

const EFFICIENCY_WORDS = {
  cpuEfficiency: {
    title: 'CPU efficiency',
    what: 'their CPU time',
    meaning: 'CPU time used over CPUs × run time',
  },
  memoryEfficiency: {
    title: 'Memory efficiency',
    what: 'their memory',
    meaning: 'Peak over what was requested',
  },
  gpuEfficiency: {
    title: 'GPU efficiency',
    what: 'their GPU time',
    meaning: 'The share of the time that their GPUs were busy',
  },
};

export function EfficiencyChart({
  measure,
  efficiency,
  scope,
}: {
  measure: keyof typeof EFFICIENCY_WORDS;
  efficiency: Efficiency | undefined;
  scope: HistoryFilter;
}): ReactElement {
  const { title, what, meaning } = EFFICIENCY_WORDS[measure];
  const { bins = [], missing = 0 } = efficiency ?? {};
  const columns: Column[] = bins.map((bin) => ({
    tick: `${bin.range.from}%`,
    count: bin.count,
    label: percentText(bin.range),
    value: plural(bin.count, 'job'),
    open: drillDown(bin, scope, { ranges: { [measure]: bin.range } }),
  }));
  if (missing > 0)
    columns.push({
      tick: 'n/a',
      count: missing,
      fill: 'url(#stripes-missing)',
      label: 'Not measured',
      value: plural(missing, 'job'),
      open: drillDown({ count: Infinity, id: null }, scope, { ranges: { [measure]: null } }),
    });
  const wasteful = totalOf(bins.filter(({ range }) => range.from! < 50));
  return (
    <ChartCard
      title={title}
      summary={
        totalOf(bins) > 0
          ? `${wasteful.toLocaleString()} of ${plural(totalOf(bins), 'job')} used under half of ${what}`
          : 'Nothing was measured'
      }
      marks={efficiency ? filled(columns) : null}
      emptyText="No job ran in this period."
      footer={
        <>
          <span className="clipped">{meaning}</span>
          {missing > 0 && (
            <Key label={`${missing.toLocaleString()} not measured`} fill="url(#stripes-missing)" />
          )}
        </>
      }
    >
      <Histogram title={`Jobs by ${title}`} columns={columns} interval={0} />
    </ChartCard>
  );
}

/** A choice is `name:` and a job name, or `array:` and a job's id. */
export function RunTimeSpread({
  charts,
  scope,
  revision,
}: {
  charts: HistoryCharts | null;
  scope: HistoryFilter;
  revision: string;
}): ReactElement {
  const live = searchJobs(useRecentJobs(scope.cluster), scope.search ?? '').filter(
    (job) => job.taskCounts && !isFinal(job.state),
  );
  const arrays = new Map(
    [...live.slice(-50), ...(charts?.arrays ?? [])].map(({ id, name }) => [`array:${id}`, `${name} (${id})`]),
  );
  const groups = [
    {
      group: 'Job names',
      items: (charts?.names ?? []).map(({ name }) => ({ value: `name:${name}`, label: name })),
    },
    { group: 'Sweeps and arrays', items: Array.from(arrays, ([value, label]) => ({ value, label })) },
  ].filter(({ items }) => items.length > 0);
  const choices = groups.flatMap(({ items }) => items.map(({ value }) => value));
  const [picked, setPicked] = useState('');
  const choice = choices.includes(picked) ? picked : (choices[0] ?? 'name:');
  const isArray = choice.startsWith('array:');
  const subject = choice.slice(choice.indexOf(':') + 1);
  const runTimes = isArray
    ? engineQuery('runTimesOfTasks', { id: subject })
    : engineQuery('runTimesOfJobs', { filter: { ...scope, name: subject } });
  const { data } = useHistoryQuery(runTimes, revision, JSON.stringify([scope.cluster, choice]));
  const spread = charts && (data ?? null);
  const noun = isArray ? 'task' : 'job';
  const columns = (spread?.bins ?? []).map((bin) => ({
    tick: formatDuration(bin.range.from!, 3),
    count: bin.count,
    label: secondsText(bin.range),
    value: plural(bin.count, noun),
    open: isArray
      ? () => openJob(subject)
      : drillDown(bin, scope, { name: subject, ranges: { elapsed: bin.range } }),
  }));
  return (
    <ChartCard
      title="Run times"
      summary={
        spread?.medianSeconds == null
          ? 'Of one name or sweep'
          : `Median ${formatDuration(spread.medianSeconds)} of ${plural(totalOf(spread.bins), noun)}`
      }
      control={
        choices.length > 0 && (
          <NativeSelect
            size="xs"
            w={150}
            aria-label="Job name or sweep"
            data={groups}
            value={choice}
            onChange={(event) => setPicked(event.currentTarget.value)}
          />
        )
      }
      marks={spread && filled(columns)}
      emptyText={`No ${noun} has run to an end.`}
      footer={[
        spread?.cutOff && `${spread.cutOff.toLocaleString()} cut off by a limit`,
        spread?.missing && `${spread.missing.toLocaleString()} without a run time`,
      ]
        .filter(Boolean)
        .join(' · ')}
    >
      <Histogram title="Spread of run times" columns={columns} />
    </ChartCard>
  );
}
