// The numbers that a job prints as it runs.
import { type Job, totalWith } from './job.ts';

/** `count` numbers the times that a value was printed, from 1. The others are what the log itself counts. */
export const AXES = ['step', 'epoch', 'time', 'count'] as const;
export type Axis = (typeof AXES)[number];

/** Stored as it is, so fields may be added but never changed. */
export interface Series {
  name: string;
  /** Null is a NaN or an infinity. */
  values: (number | null)[];
  /** Where each value lies on each axis that the log gives. */
  positions: Partial<Record<Axis, (number | null)[]>>;
  /** The first axis along which it only ever moves forward. */
  axis: Axis;
}

export type Point = [x: number, y: number | null];

export interface Progress {
  /** Such as `step` or `epoch`; empty for a bar that does not say what it counts. */
  unit: string;
  done: number;
  total: number;
  /** Where this run began, which is above 0 after a checkpoint. */
  from: number;
  /** The program's own estimate. */
  secondsLeft: number | null;
}

export interface Curves {
  /** The most telling first. */
  series: Series[];
  progress: Progress | null;
  /** The log was too long to read whole, so a value that is printed rarely may be missing. */
  isSampled: boolean;
}

export const NO_CURVES: Curves = { series: [], progress: null, isSampled: false };

export function pointsOf({ values, positions, axis: own }: Series, axis = own): Point[] {
  return (positions[axis] ?? []).flatMap((x, at): Point[] => (x === null ? [] : [[x, values[at] ?? null]]));
}

export function isCurve({ values }: Pick<Series, 'values'>): boolean {
  return values.some((value) => value !== values[0]);
}

/** At most about `most`, evenly spread by `positionOf`, and always with the first and the last. */
export function thinned<Item>(
  items: Item[],
  most: number,
  positionOf: (item: Item, at: number) => number = (_, at) => at,
): Item[] {
  if (items.length <= most) return items;
  const last = items.length - 1;
  const gap = (positionOf(items[last]!, last) - positionOf(items[0]!, 0)) / most;
  let due = -Infinity;
  return items.filter((item, at) => {
    if (positionOf(item, at) < due && at < last) return false;
    due = positionOf(item, at) + gap;
    return true;
  });
}

/** An exponential moving average, corrected so that its start is not drawn towards 0. `weight` is from 0 to below 1. */
export function smoothed(points: Point[], weight: number): Point[] {
  if (weight === 0) return points;
  let [sum, share] = [0, 0];
  return points.map(([x, y]) => {
    if (y === null) return [x, y];
    sum = weight * sum + y;
    share = weight * share + 1;
    return [x, sum / share];
  });
}

/** The program's own estimate, or else one from the pace so far. */
export function secondsLeftOf(progress: Progress, elapsedSeconds: number): number | null {
  const { done, total, from, secondsLeft } = progress;
  if (done >= total) return null;
  return secondsLeft ?? (done > from ? (elapsedSeconds * (total - done)) / (done - from) : null);
}

/** How long the run still needs, and by how much that exceeds its limit. The log of a job in parts holds them all. */
export function outlookOf(
  progress: Progress,
  run: Job,
  elapsedSeconds: number,
): { left: number | null; excess: number } {
  const { continuation, limitSeconds, taskCounts } = run;
  // How long a task's earlier parts took is not told.
  if (continuation && continuation.part > 1 && (taskCounts || run.totalSeconds === null))
    return { left: progress.secondsLeft ?? null, excess: 0 };
  const left = secondsLeftOf(progress, (continuation && totalWith(run, elapsedSeconds)) ?? elapsedSeconds);
  const parts = continuation ? continuation.maxParts - continuation.part + 1 : 1;
  return { left, excess: left !== null && limitSeconds ? elapsedSeconds + left - parts * limitSeconds : 0 };
}

export function describeProgress({ unit, done, total }: Progress): string {
  const count = (amount: number): string => amount.toLocaleString('en', { maximumFractionDigits: 1 });
  return `${unit && `${unit} `}${count(done)} of ${count(total)}`;
}

// oxfmt-ignore
const TELLING = [
  /(^|[^a-z])(val|eval|test|dev).*loss/i, /loss(?! ?scale)/i,
  /acc|f1|auc|score|reward|return|ppl|perplexity|err|rmse|mae|mse|residual|energy|eng$/i,
];
const BOOKKEEPING =
  /time|second|per |_per_|\/s|mem|batch|sample|token|rank|number|threads|_mi?b$|id$|^v_num$|^eta$|^data$/i;

/** Lower for a name that says more about how a run is going. It decides only the order in which they are offered. */
export function rankOfName(name: string): number {
  const rank = TELLING.findIndex((pattern) => pattern.test(name));
  return rank >= 0 ? rank : TELLING.length + Number(BOOKKEEPING.test(name));
}
