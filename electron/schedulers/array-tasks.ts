import type { SchedulerRow } from '../../shared/model/scheduler-status.ts';
import { countOf, unionOf } from '../../shared/format/ranges.ts';
import { arrayOf } from './notation.ts';

type Bound = 'first' | 'last' | 'step' | 'count';

/**
 * Wrapper lines for a few tasks of a script's own array that run again. Scripts share out their work by the
 * array's bounds, so with those of the smaller array a task would do another share, and succeed.
 */
export function restoreBounds(written: string, variables: Partial<Record<Bound, string>>): string[] {
  const indexes = arrayOf(written)?.indexes;
  if (!indexes) return [];
  const bounds: Record<string, number> = {
    first: indexes[0]![0],
    last: indexes.at(-1)![1],
    step: Number(/^\d+-\d+:(\d+)(%|$)/.exec(written)?.[1] ?? 1),
    count: countOf(indexes),
  };
  const assignments = Object.entries(variables).map(([bound, name]) => `${name}=${bounds[bound]}`);
  return [`export ${assignments.join(' ')}`];
}

/** Where a scheduler lists every task of an array, those that have not started and are alike become one row. */
export function foldWaitingTasks(rows: SchedulerRow[]): SchedulerRow[] {
  const alike = Map.groupBy(rows, (row) =>
    row.indexes && row.status.startedAt === null ? row.schedulerId + JSON.stringify(row.status) : row,
  );
  return Array.from(alike.values(), (group) => {
    const first = group[0]!;
    return { ...first, indexes: first.indexes && unionOf(group.flatMap(({ indexes }) => indexes ?? [])) };
  });
}
