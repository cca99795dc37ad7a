// What the table and the dots of a comparison show: its runs, or their means.
import {
  type ComparedRun,
  type Comparison,
  type Goal,
  groupsOver,
  numberIn,
  ranked,
} from '../../shared/model/comparison.ts';

export interface Ranking {
  name: string | undefined;
  goal: Goal;
  /** The parameter that is averaged over. */
  over: string | undefined;
}

export interface CompareRow {
  /** One, unless they are averaged. The best first. */
  runs: ComparedRun[];
  /** By name. */
  parameters: Map<string, string>;
  score: number | null;
  deviation: number | null;
  isBest: boolean;
}

/** The best first. Several that tie are all the best, unless every one does. */
export function rowsOf(comparison: Comparison, { name = '', goal, over }: Ranking): CompareRow[] {
  const runs = ranked(comparison.runs, name, goal);
  const groups = over
    ? groupsOver({ ...comparison, runs }, over, name, goal)
    : runs.map((run) => ({ runs: [run], mean: numberIn(run.values, name), deviation: null }));
  const isTie = groups.length > 1 && groups.every(({ mean }) => mean === groups[0]!.mean);
  return groups.map(({ runs: members, mean, deviation }) => ({
    runs: members,
    parameters: new Map(
      comparison.parameters.flatMap((parameter, at) =>
        parameter === over ? [] : [[parameter, members[0]!.parameters[at]!]],
      ),
    ),
    score: mean,
    deviation,
    isBest: mean !== null && mean === groups[0]!.mean && !isTie,
  }));
}

export function describeRow({ runs, parameters }: CompareRow): string {
  const settings = Array.from(parameters, ([name, value]) => `${name}=${value}`).join(' ');
  return runs.length === 1 ? [runs[0]!.label, settings].filter(Boolean).join(' · ') : settings || 'All runs';
}
