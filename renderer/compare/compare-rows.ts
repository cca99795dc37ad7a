// What the table and the dots of a comparison show: its runs, or their means.
import {
  type ComparedRun,
  type Comparison,
  type Goal,
  groupsOver,
  numberIn,
  ranked,
  wentWrong,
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
  /** How many of its runs went wrong. */
  faulty: number;
  isBest: boolean;
}

export function parametersOf(
  { parameters }: Comparison,
  run: ComparedRun,
  over?: string,
): Map<string, string> {
  return new Map(parameters.flatMap((name, at) => (name === over ? [] : [[name, run.parameters[at]!]])));
}

/** The best first. Several that tie are all the best, unless every one does. */
export function rowsOf(comparison: Comparison, { name = '', goal, over }: Ranking): CompareRow[] {
  const runs = ranked(comparison.runs, name, goal);
  const groups = over
    ? groupsOver({ ...comparison, runs }, over, name, goal)
    : runs.map((run) => ({
        runs: [run],
        mean: numberIn(run.values, name),
        deviation: null,
        faulty: Number(wentWrong(run, name)),
      }));
  const isLikeFirst = ({ mean, faulty }: (typeof groups)[number]): boolean =>
    mean === groups[0]!.mean && faulty > 0 === groups[0]!.faulty > 0;
  const isTie = groups.length > 1 && groups.every(isLikeFirst);
  return groups.map(({ runs: members, mean, deviation, faulty }, row) => ({
    runs: members,
    parameters: parametersOf(comparison, members[0]!, over),
    score: mean,
    deviation,
    faulty,
    isBest: mean !== null && isLikeFirst(groups[row]!) && !isTie,
  }));
}

export function describeRow({ runs, parameters }: Pick<CompareRow, 'runs' | 'parameters'>): string {
  const settings = Array.from(parameters, ([name, value]) => `${name}=${value}`).join(' ');
  return runs.length === 1 ? [runs[0]!.label, settings].filter(Boolean).join(' · ') : settings || 'All runs';
}
