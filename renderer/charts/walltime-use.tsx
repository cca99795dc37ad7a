import type { ReactElement } from 'react';
import { CartesianGrid, ReferenceArea, Scatter, ScatterChart, Tooltip, XAxis, YAxis, ZAxis } from 'recharts';
import { formatDuration } from '../../shared/format/duration.ts';
import {
  type HistoryCharts,
  type HistoryFilter,
  type Outcome,
  OUTCOMES,
  type WalltimePoint,
} from '../../shared/model/history.ts';
import { WARNING_SHARE } from '../../shared/model/usage.ts';
import { plural } from '../../shared/format/words.ts';
import { percentText } from '../history/filter-words.ts';
import { FILTERS } from '../jobs/job-query.ts';
import { AXIS } from '../plots/axes.ts';
import { CHART, ChartCard, Key, type Mark, openMark, TOOLTIP } from './chart-card.tsx';
import { drillDown } from './drill-down.ts';

const LIMIT_TICKS = [10, 60, 900, 3600, 14_400, 86_400, 604_800, 2_592_000];
const WARNING_PERCENT = WARNING_SHARE * 100;

/** Outcomes stand side by side at their limit, so that none hides another. */
const LOOKS = {
  succeeded: { shape: 'circle', nudge: 1, key: <circle cx={5} cy={5} r={4.5} /> },
  problems: { shape: 'triangle', nudge: 1.14, key: <path d="M5 0 10 10H0z" /> },
  cancelled: { shape: 'square', nudge: 0.88, key: <rect x={1} y={1} width={8} height={8} /> },
} as const satisfies Record<Outcome, unknown>;

function markOf(
  point: WalltimePoint,
  scope: HistoryFilter,
): Mark & { x: number; y: number; size: number; outcome: Outcome } {
  const { limitSeconds, range, outcome, count } = point;
  return {
    x: limitSeconds * LOOKS[outcome].nudge,
    y: ((range.from ?? 0) + (range.below ?? 100)) / 2,
    size: Math.sqrt(count),
    outcome,
    label: `${percentText(range)} of ${formatDuration(limitSeconds)}`,
    value: `${FILTERS[outcome].label}: ${plural(count, 'job')}`,
    open: drillDown(point, scope, {
      outcome,
      ranges: { walltimeShare: range, limit: { from: limitSeconds, below: limitSeconds + 1 } },
    }),
  };
}

export function WalltimeUse({
  charts,
  scope,
}: {
  charts: HistoryCharts | null;
  scope: HistoryFilter;
}): ReactElement {
  const points = charts?.walltime ?? [];
  const marks = points
    .toSorted((a, b) => b.range.from! - a.range.from! || a.limitSeconds - b.limitSeconds)
    .map((point) => markOf(point, scope));
  const total = (some: WalltimePoint[]): number => some.reduce((sum, { count }) => sum + count, 0);
  const close = total(points.filter(({ range }) => range.from! >= WARNING_PERCENT));
  const leftOut = (charts?.started ?? 0) - total(points);
  const limits = points.map(({ limitSeconds }) => limitSeconds);
  const domain = [Math.min(...limits) / 1.6, Math.max(...limits) * 1.6] as const;
  const ticks = LIMIT_TICKS.filter((tick) => tick > domain[0] && tick < domain[1]);
  return (
    <ChartCard
      title="Walltime used"
      summary={
        points.length > 0
          ? `${close.toLocaleString()} of ${plural(total(points), 'job')} used ${WARNING_PERCENT}% of the limit or more`
          : 'Against what was requested'
      }
      marks={charts && marks}
      emptyText="No job with a time limit ran in this period."
      footer={
        <>
          {OUTCOMES.map((outcome) => (
            <Key
              key={outcome}
              label={FILTERS[outcome].label}
              fill={`var(--chart-${outcome})`}
              shape={LOOKS[outcome].key}
            />
          ))}
          {leftOut > 0 && (
            <span title="Without a time limit or a run time, or the rarest of very many points">
              {leftOut.toLocaleString()} not shown
            </span>
          )}
        </>
      }
    >
      <ScatterChart {...CHART} title="Share of the time limit used, by the limit requested">
        <CartesianGrid vertical={false} stroke="var(--line)" />
        <ReferenceArea y1={WARNING_PERCENT} y2={100} fill="var(--chart-warning)" fillOpacity={0.2} />
        <XAxis
          {...AXIS}
          type="number"
          dataKey="x"
          scale="log"
          domain={domain}
          ticks={ticks.length > 1 ? ticks : [...new Set(limits)].toSorted((a, b) => a - b)}
          tickFormatter={(seconds: number) => formatDuration(seconds)}
          height={34}
          label={{ value: 'Requested', position: 'insideBottom', ...AXIS.tick }}
        />
        <YAxis
          {...AXIS}
          type="number"
          dataKey="y"
          domain={[0, 100]}
          ticks={[0, 25, 50, 75, WARNING_PERCENT]}
          unit="%"
          width={46}
        />
        <ZAxis dataKey="size" domain={[1, Math.max(4, ...marks.map(({ size }) => size))]} range={[22, 130]} />
        <Tooltip {...TOOLTIP} cursor={false} />
        {OUTCOMES.map((outcome) => (
          <Scatter
            key={outcome}
            data={marks.filter((mark) => mark.outcome === outcome)}
            shape={LOOKS[outcome].shape}
            fill={`var(--chart-${outcome})`}
            fillOpacity={0.8}
            isAnimationActive={false}
            onClick={openMark}
          />
        ))}
      </ScatterChart>
    </ChartCard>
  );
}
