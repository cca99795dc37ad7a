import { binSecondsFor } from '../../shared/model/bins.ts';
import type { Bin, HistoryFilter } from '../../shared/model/history.ts';
import { showHistory } from '../history/history-store.ts';
import { openJob } from '../navigation/navigation-store.ts';

/** A mark of one job opens it; one of several lists them. `scope` is what the whole chart is about. */
export function drillDown(
  { count, id }: Pick<Bin, 'count' | 'id'>,
  scope: HistoryFilter,
  own: HistoryFilter,
): () => void {
  if (count === 1) return () => openJob(id);
  return () => showHistory({ ...scope, ...own, ranges: { ...scope.ranges, ...own.ranges } });
}

/** About five round durations from zero, the last of which is at least `seconds`. */
export function durationTicks(seconds: number): number[] {
  const step = binSecondsFor(0, seconds * 5);
  return Array.from({ length: Math.max(1, Math.ceil(seconds / step)) + 1 }, (_, position) => position * step);
}
