// A throttled array's later tasks do not exist yet, so cancelling them is a note on the cluster: JobdeckDropped.
import { indexesIn, type Ranges, unionOf } from '../../../shared/format/ranges.ts';

/** Up to here a list is shorter than a comparison, and HTCondor limits how deeply expressions nest. */
const LONGEST_LISTED_SPAN = 8;

/** True of these tasks. */
export function amongTasks(indexes: Ranges): string {
  const isShort = ([first, last]: Ranges[number]): boolean => last - first < LONGEST_LISTED_SPAN;
  return [
    `member(ProcId, {${indexesIn(indexes.filter(isShort)).join()}})`,
    ...indexes
      .filter((span) => !isShort(span))
      .map(([first, last]) => `(ProcId >= ${first} && ProcId <= ${last})`),
  ].join(' || ');
}

/** Reads back any number of those expressions, as HTCondor prints them. */
export function tasksIn(expression: string): Ranges {
  const listed = [...expression.matchAll(/\{([\d,\s]*)\}/g)].flatMap(([list]) => list.match(/\d+/g) ?? []);
  const compared = expression.matchAll(/>= (\d+) && ProcId <= (\d+)/g);
  return unionOf([
    ...listed.map((index) => [Number(index), Number(index)] as const),
    ...Array.from(compared, ([, first, last]) => [Number(first), Number(last)] as const),
  ]);
}
