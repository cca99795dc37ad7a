import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useShallow } from 'zustand/shallow';
import { type Comparison, type Goal, numberIn, usualGoal } from '../../shared/model/comparison.ts';
import { isFinal } from '../../shared/model/job.ts';
import { engineQuery, keepPreviousOf, useRefetchOnChange } from '../engine/queries.ts';
import { useJobs } from '../jobs/jobs-store.ts';
import type { Compared } from '../navigation/navigation-store.ts';
import { type CurveChoices, useCurveChoices } from './curve-choices.ts';

const FOLLOW_MS = 15_000;

interface Comparing {
  query: UseQueryResult<Comparison>;
  /** Those of the first job's name. */
  choices: CurveChoices;
  change: (change: CurveChoices) => void;
}

export function useComparison({ ids, filter }: Compared): Comparing {
  const states = useJobs(useShallow(({ jobs }) => ids.map((id) => jobs.get(id)?.state)));
  const [choices, change] = useCurveChoices(useJobs(({ jobs }) => jobs.get(ids[0]!)?.name ?? ''));
  const query = useQuery({
    ...engineQuery('compareRuns', { ids, filter, pattern: choices.pattern }),
    ...keepPreviousOf(ids.join()),
    refetchInterval: states.some((state) => state && !isFinal(state)) ? FOLLOW_MS : false,
  });
  useRefetchOnChange(query, states);
  return { query, choices, change };
}

/** The numbers that runs can be ranked by, and the one that they are. */
export function rankingOf(
  comparison: Comparison | undefined,
  { rankedBy, goal }: CurveChoices,
): { names: string[]; name: string | undefined; goal: Goal } {
  const { valueNames = [], runs = [] } = comparison ?? {};
  const names = valueNames.filter((name) => runs.some(({ values }) => numberIn(values, name) !== null));
  const name = names.find((candidate) => candidate === rankedBy) ?? names[0];
  return { names, name, goal: (name === rankedBy && goal) || usualGoal(name ?? '') };
}
