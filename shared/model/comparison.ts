// Jobs and tasks side by side.
import { csvText } from '../format/csv.ts';
import { formatNumber } from '../format/number.ts';
import { isFinal, type Job, type Json } from './job.ts';
import { meanOf } from './usage.ts';

/** A result, or the last number of a curve. Null is a NaN or an infinity. */
export type Value = string | number | null;
export type Values = Record<string, Value>;

export const MAX_COMPARED = 2000;

export interface ComparedRun extends Pick<Job, 'id' | 'state' | 'elapsedSeconds'> {
  task: number | null;
  label: string;
  /** In the order of the comparison's `parameters`. */
  parameters: string[];
  values: Values;
}

export interface Comparison {
  runs: ComparedRun[];
  /** What differs between the runs: a sweep's columns, arguments, variables, resources and code. */
  parameters: string[];
  /** Both the most telling first. */
  valueNames: string[];
  curveNames: string[];
  notice: string | null;
}

export type Goal = 'lowest' | 'highest';

/** Only where the choice starts. It is always shown, and can be changed. */
export function usualGoal(name: string): Goal {
  return /loss|err|mae|mse|ppl|perplexity|nll|wer\b|residual|energy|cost|time|second/i.test(name)
    ? 'lowest'
    : 'highest';
}

export function isSeed(parameter: string): boolean {
  return /seed|^(rep|repeat|replicate|replica|trial|fold)$/i.test(parameter);
}

export function valueIn(values: Values, name: string): Value | undefined {
  return Object.hasOwn(values, name) ? values[name] : undefined;
}

export function numberIn(values: Values, name: string): number | null {
  const value = valueIn(values, name);
  return typeof value === 'number' ? value : null;
}

export function formatValue(value: Value | undefined): string {
  return typeof value === 'string' ? value : value === undefined ? '' : formatNumber(value);
}

/** `{"test": {"f1": 0.9}}` gives `test.f1`. Lists are left out, as they fit no cell. */
export function flattened(results: Json, name = ''): [name: string, value: Value][] {
  if (results === null || Array.isArray(results)) return [];
  if (typeof results !== 'object')
    return [[name || 'result', typeof results === 'boolean' ? String(results) : results]];
  return Object.entries(results).flatMap(([key, inner]) => flattened(inner, name ? `${name}.${key}` : key));
}

const collator = new Intl.Collator('en', { numeric: true });

/** Numbers by size, also where they are written as text; then other text. What is missing comes last either way. */
export function sortedBy<Row>(
  rows: readonly Row[],
  valueOf: (row: Row) => Value | undefined,
  descending: boolean,
): Row[] {
  const keyed = rows.map((row) => {
    const text = String(valueOf(row) ?? '').trim();
    return { row, text, number: text === '' ? NaN : Number(text) };
  });
  const kindOf = ({ text, number }: (typeof keyed)[number]): number =>
    text === '' ? 2 : Number(Number.isNaN(number));
  return keyed
    .toSorted(
      (a, b) =>
        kindOf(a) - kindOf(b) ||
        (descending ? -1 : 1) * (kindOf(a) === 0 ? a.number - b.number : collator.compare(a.text, b.text)),
    )
    .map(({ row }) => row);
}

/** It was cut short, or ended without the number, so it is no fair rival of those that finished. */
export function wentWrong({ state, values }: ComparedRun, name: string): boolean {
  return isFinal(state) && (state !== 'succeeded' || numberIn(values, name) === null);
}

/** By score, first those where nothing went wrong, then the others, and last those without a score. */
function bestFirst<Row>(
  rows: Row[],
  judge: (row: Row) => [score: number | null, isFaulty: boolean],
  goal: Goal,
): Row[] {
  const classOf = ([score, isFaulty]: [number | null, boolean]): number =>
    score === null ? 2 : Number(isFaulty);
  return sortedBy(rows, (row) => judge(row)[0], goal === 'highest').toSorted(
    (a, b) => classOf(judge(a)) - classOf(judge(b)),
  );
}

export function ranked(runs: ComparedRun[], name: string, goal: Goal): ComparedRun[] {
  return bestFirst(runs, (run) => [numberIn(run.values, name), wentWrong(run, name)], goal);
}

export interface RunGroup {
  /** In the order of the comparison's `parameters`, without the one that was averaged over. */
  parameters: string[];
  runs: ComparedRun[];
  /** Of the runs that have a number. The deviation is the sample's, so it needs two. */
  count: number;
  mean: number | null;
  deviation: number | null;
  /** How many of its runs went wrong. */
  faulty: number;
}

/** Runs that differ only in the parameter `over`, such as a seed. The best mean first. */
export function groupsOver(
  { runs, parameters }: Pick<Comparison, 'runs' | 'parameters'>,
  over: string,
  name: string,
  goal: Goal,
): RunGroup[] {
  const others = (run: ComparedRun): string[] => run.parameters.filter((_, at) => parameters[at] !== over);
  const groups = [...Map.groupBy(runs, (run) => JSON.stringify(others(run))).values()].map((members) => {
    const numbers = members.flatMap(({ values }) => numberIn(values, name) ?? []);
    const [count, mean] = [numbers.length, meanOf(numbers)];
    const squares = numbers.reduce((sum, number) => sum + (number - mean!) ** 2, 0);
    const deviation = count > 1 ? Math.sqrt(squares / (count - 1)) : null;
    const faulty = members.filter((run) => wentWrong(run, name)).length;
    return { parameters: others(members[0]!), runs: members, count, mean, deviation, faulty };
  });
  return bestFirst(groups, ({ mean, faulty }) => [mean, faulty > 0], goal);
}

export function csvCell(value: Value | undefined): Value {
  return value === null ? 'NaN' : (value ?? null);
}

export function comparisonCsv({ runs, parameters, valueNames }: Comparison): string {
  return csvText([
    ['job id', 'task number', 'run state', 'elapsed seconds', ...parameters, ...valueNames],
    ...runs.map((run) => [
      run.id,
      run.task,
      run.state,
      run.elapsedSeconds,
      ...run.parameters,
      ...valueNames.map((name) => csvCell(valueIn(run.values, name))),
    ]),
  ]);
}
