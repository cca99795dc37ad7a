// Draws a plot's lines as plain paths. A component of recharts for each would be too slow for a thousand.
import { createContext, memo, type PointerEvent, type ReactNode, use } from 'react';
import { usePlotArea, useXAxisScale, useYAxisScale } from 'recharts';
import type { Point } from '../../shared/model/curves.ts';

export interface PlotLine {
  label: string;
  /** A null value breaks the line. */
  points: Point[];
  color: string;
  weight?: 'faint' | 'bold';
  /** Its points are not joined, and each has a bar of this length above and below it. */
  spread?: number;
  onPick?: () => void;
}

export interface Pointed {
  line: PlotLine;
  point: Point;
  /** In pixels. */
  left: number;
  top: number;
}

type Scale = (value: number) => number | undefined;

const NEAR_PIXELS = 40;

function pathOf({ points, spread }: PlotLine, x: Scale, y: Scale): string {
  const at = (px: number, py: number): string => `${x(px)?.toFixed(1)},${y(py)?.toFixed(1)}`;
  return points
    .map(([px, py], position) => {
      if (py === null) return '';
      const isJoined = spread === undefined && (points[position - 1]?.[1] ?? null) !== null;
      // A line of no length shows as a dot.
      return isJoined ? `L${at(px, py)}` : `M${at(px, py)}h0`;
    })
    .join('');
}

interface LineProps {
  line: PlotLine;
  x: Scale;
  y: Scale;
}

/** recharts makes new scales whenever an axis is rendered. Three points tell a linear or a log scale from another. */
function isUnmoved(before: LineProps, now: LineProps): boolean {
  return (
    before.line === now.line &&
    [1, 2, 4].every((at) => before.x(at) === now.x(at) && before.y(at) === now.y(at))
  );
}

const Line = memo(function Line({ line, x, y }: LineProps): ReactNode {
  const { points, color, weight, spread } = line;
  const [px, py] = points[0] ?? [0, null];
  const [top, bottom] = [1, -1].map((side) => (spread && py !== null ? y(py + side * spread) : undefined));
  return (
    <>
      {top !== undefined && (
        <path className="plot-line" stroke={color} d={`M${x(px)},${top}V${bottom ?? y(py!)}`} />
      )}
      <path
        className="plot-line"
        data-weight={weight}
        data-dots={spread !== undefined || points.length === 1 || undefined}
        stroke={color}
        d={pathOf(line, x, y)}
      />
    </>
  );
}, isUnmoved);

function nearest(lines: PlotLine[], x: Scale, y: Scale, left: number, top: number): Pointed | null {
  let [found, least] = [null as Pointed | null, NEAR_PIXELS];
  for (const line of lines)
    for (const point of line.points) {
      const across = x(point[0])! - left;
      if (point[1] === null || Math.abs(across) > least) continue;
      const down = y(point[1])! - top;
      const distance = Math.hypot(across, down);
      if (distance <= least)
        [found, least] = [{ line, point, left: left + across, top: top + down }, distance];
    }
  return found;
}

/** They go round the chart's props, so that it is not rendered again when only they change. */
export const Highlights = createContext<PlotLine[]>([]);

function HighlightMarks({ x, y }: Omit<LineProps, 'line'>): ReactNode {
  return use(Highlights).map((line, position) => <Line key={position} line={line} x={x} y={y} />);
}

interface MarksProps {
  lines: PlotLine[];
  onPoint: (pointed: Pointed | null) => void;
}

export const PlotMarks = memo(function PlotMarks({ lines, onPoint }: MarksProps): ReactNode {
  const [x, y, area] = [useXAxisScale(), useYAxisScale(), usePlotArea()];
  if (!x || !y || !area) return null;
  const pointedBy = ({ currentTarget, clientX, clientY }: PointerEvent<SVGRectElement>): Pointed | null => {
    const { left, top } = currentTarget.ownerSVGElement!.getBoundingClientRect();
    return nearest(lines, x, y, clientX - left, clientY - top);
  };
  return (
    <g>
      {lines.map((line, position) => (
        <Line key={position} line={line} x={x} y={y} />
      ))}
      <HighlightMarks x={x} y={y} />
      <rect
        {...area}
        fill="transparent"
        onPointerMove={(event) => onPoint(pointedBy(event))}
        onPointerLeave={() => onPoint(null)}
        onPointerUp={(event) => pointedBy(event)?.line.onPick?.()}
      />
    </g>
  );
});
