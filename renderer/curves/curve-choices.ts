import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { Goal } from '../../shared/model/comparison.ts';
import type { Axis } from '../../shared/model/curves.ts';

/** What is left out is chosen for the user. */
export interface CurveChoices {
  names?: string[];
  axis?: Axis;
  isLog?: boolean;
  smoothing?: number;
  pattern?: string;
  /** For comparisons: the value that decides, the curve and the parameter that are drawn, and what is averaged over. */
  rankedBy?: string;
  goal?: Goal;
  overlaid?: string;
  against?: string;
  over?: string;
}

const NONE: CurveChoices = {};
const MAX_REMEMBERED = 100;

/** By job name, so that they also hold for the next run of the same script. The latest comes last. */
const useStore = create<{ byName: [string, CurveChoices][] }>()(
  persist(() => ({ byName: [] as [string, CurveChoices][] }), { name: 'curve-choices' }),
);

export function useCurveChoices(name: string): [CurveChoices, (change: CurveChoices) => void] {
  const choices = useStore(({ byName }) => byName.find(([known]) => known === name)?.[1] ?? NONE);
  const change = (changed: CurveChoices): void =>
    void useStore.setState(({ byName }) => ({
      byName: [
        ...byName.filter(([known]) => known !== name).slice(-MAX_REMEMBERED),
        [name, { ...choices, ...changed }],
      ],
    }));
  return [choices, change];
}
