import './plots.css';
import { memo, type ReactElement, useState } from 'react';
import { CartesianGrid, Line, LineChart, ReferenceLine, XAxis, YAxis } from 'recharts';
import { formatNumber } from '../../shared/format/number.ts';
import type { Point } from '../../shared/model/curves.ts';
import { AXIS, logTicks, roundTicks } from './axes.ts';
import { Highlights, type PlotLine, PlotMarks, type Pointed } from './plot-marks.tsx';

export interface PlotAxis {
  /** Says in a tip what the value is. */
  name?: string;
  format?: (value: number) => string;
  ticks?: (least: number, most: number) => number[];
  /** Values that are not above 0 are then left out. */
  isLog?: boolean;
  /** Values that it always spans, such as 0. */
  includes?: number[];
  /** The share of its length that stays free at each end. */
  margin?: number;
}

interface PlotProps {
  label: string;
  lines: PlotLine[];
  /** Some of the lines once more, to be drawn on top. */
  highlights?: PlotLine[];
  x: PlotAxis;
  y: PlotAxis;
  limit?: { value: number; label: string };
}

const NO_LINES: PlotLine[] = [];

export const LINE_COLORS = Array.from({ length: 8 }, (_, at) => `var(--series-${at + 1})`);
export const colorAt = (position: number): string => LINE_COLORS[position % LINE_COLORS.length]!;

function spanOf(values: number[], { isLog, includes = [], margin = 0 }: PlotAxis): [number, number] {
  const drawn = values.concat(includes).filter((value) => !isLog || value > 0);
  const scaled = (end: number): number => (isLog ? Math.log(end) : end);
  const least = drawn.length > 0 ? scaled(drawn.reduce((a, b) => Math.min(a, b))) : 0;
  const most = drawn.length > 0 ? scaled(drawn.reduce((a, b) => Math.max(a, b))) : 1;
  const room = most > least ? (most - least) * margin : Math.abs(most) / 10 || 1;
  const span = [least === 0 && !isLog && includes.includes(0) ? 0 : least - room, most + room];
  return span.map((end) => (isLog ? Math.exp(end) : end)) as [number, number];
}

function axisProps(axis: PlotAxis, domain: [number, number]): object {
  const { format = formatNumber, isLog, ticks = isLog ? logTicks : roundTicks } = axis;
  return {
    ...AXIS,
    type: 'number',
    scale: isLog ? 'log' : 'linear',
    domain,
    allowDataOverflow: true,
    ticks: ticks(...domain),
    tickFormatter: format,
  };
}

function drawnOn({ isLog }: PlotAxis, lines: PlotLine[]): PlotLine[] {
  const drawn = ([px, py]: Point): Point => [px, py !== null && py > 0 ? py : null];
  return isLog ? lines.map((line) => ({ ...line, points: line.points.map(drawn) })) : lines;
}

const Chart = memo(function Chart({
  lines: given,
  x,
  y,
  limit,
  onPoint,
}: Omit<PlotProps, 'label' | 'highlights'> & { onPoint: (pointed: Pointed | null) => void }): ReactElement {
  const lines = drawnOn(y, given);
  const places: number[] = [];
  const heights = limit ? [limit.value] : [];
  for (const { points, spread = 0 } of lines)
    for (const [px, py] of points) {
      places.push(px);
      if (py !== null) heights.push(py - spread, py + spread);
    }
  const across = spanOf(places, x);
  const up = spanOf(heights, { margin: limit ? 0.14 : 0.05, ...y });
  const corners = [0, 1].map((end) => ({ x: across[end], y: up[end] }));
  return (
    <LineChart
      responsive
      style={{ width: '100%', height: '100%' }}
      margin={{ top: 8, right: 18 }}
      data={corners}
      accessibilityLayer={false}
    >
      <CartesianGrid syncWithTicks vertical={false} stroke="var(--line)" />
      <XAxis {...axisProps(x, across)} dataKey="x" height={20} />
      <YAxis {...axisProps(y, up)} width={56} />
      <Line dataKey="y" stroke="none" dot={false} activeDot={false} isAnimationActive={false} />
      {limit && (
        <ReferenceLine
          y={limit.value}
          stroke="var(--muted)"
          strokeDasharray="4 4"
          label={{ value: limit.label, position: 'insideBottomRight', ...AXIS.tick }}
        />
      )}
      <PlotMarks lines={lines} onPoint={onPoint} />
    </LineChart>
  );
});

/** Lines or dots over two number axes. Its figures must also stand nearby as text. */
export function Plot({ label, highlights = NO_LINES, ...chart }: PlotProps): ReactElement {
  const [pointed, point] = useState<Pointed | null>(null);
  const { x, y } = chart;
  return (
    <figure className="line-plot" aria-label={label} data-picks={pointed?.line.onPick ? true : undefined}>
      <Highlights value={drawnOn(y, highlights)}>
        <Chart {...chart} onPoint={point} />
      </Highlights>
      {pointed && (
        <div
          className="plot-pointer"
          style={{ left: pointed.left, top: pointed.top, color: pointed.line.color }}
        >
          <div
            className="chart-tip numeric"
            data-side={pointed.left > 220 ? 'left' : 'right'}
            data-below={pointed.top < 60 || undefined}
          >
            <b>{pointed.line.label}</b>
            <p className="muted">
              {(y.format ?? formatNumber)(pointed.point[1]!)} at {x.name}{' '}
              {(x.format ?? formatNumber)(pointed.point[0])}
            </p>
          </div>
        </div>
      )}
    </figure>
  );
}

export function Legend({ entries }: { entries: Pick<PlotLine, 'label' | 'color'>[] }): ReactElement {
  return (
    <ul className="plot-legend muted">
      {entries.map(({ label, color }) => (
        <li key={label} title={label}>
          <i style={{ background: color }} /> <span className="clipped">{label}</span>
        </li>
      ))}
    </ul>
  );
}
