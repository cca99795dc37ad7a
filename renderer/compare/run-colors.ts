import { type ComparedRun, type Comparison, sortedBy } from '../../shared/model/comparison.ts';
import { colorAt, LINE_COLORS } from '../plots/plot.tsx';

export interface RunColors {
  of: (run: ComparedRun) => string;
  /** Where all share one colour, in which the best would be lost. */
  ofBest?: string;
  legend: { label: string; color: string }[];
}

/** In rising order. */
export function levelsOf({ runs, parameters }: Comparison, parameter: string | undefined): string[] {
  const position = parameters.indexOf(parameter ?? '');
  return sortedBy(
    [...new Set(runs.flatMap((run) => run.parameters[position] ?? []))],
    (level) => level,
    false,
  );
}

/** A few runs get a colour each. More are coloured by the parameter, if it has few enough values. */
export function colorsOf(comparison: Comparison, parameter: string | undefined): RunColors {
  const { runs, parameters } = comparison;
  const isEach = runs.length <= LINE_COLORS.length;
  const keyOf = (run: ComparedRun): string =>
    isEach ? run.label : run.parameters[parameters.indexOf(parameter!)]!;
  const keys = isEach ? runs.map(keyOf) : levelsOf(comparison, parameter);
  if (keys.length === 0 || keys.length > LINE_COLORS.length)
    return { of: () => colorAt(0), ofBest: colorAt(1), legend: [] };
  return {
    of: (run) => colorAt(keys.indexOf(keyOf(run))),
    legend: keys.map((key, position) => ({
      label: isEach ? key : `${parameter}=${key}`,
      color: colorAt(position),
    })),
  };
}
