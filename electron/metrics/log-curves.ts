// Collects the numbers of a log's lines into series.
import {
  AXES,
  type Axis,
  type Curves,
  isCurve,
  rankOfName,
  type Series,
  thinned,
} from '../../shared/model/curves.ts';
import { NEW_PART } from '../logs/new-part.ts';
import { type LogLine, plainText, readLine } from './log-line.ts';
import { patternReader } from './log-pattern.ts';
import { LogPosition, type Position } from './log-position.ts';
import { LogTable } from './log-table.ts';

interface Entry extends Position {
  count: number;
  value: number | null;
}

const MAX_NAMES = 200;
export const MAX_SERIES = 40;

/** A program may print a few values, such as its settings, before it starts to count. */
function movesForward(positions: (number | null)[]): boolean {
  const known = positions.filter((position) => position !== null);
  const moves = known.slice(1).map((position, at) => position - known[at]!);
  const rises = moves.filter((move) => move > 0).length;
  return known.length > 0 && moves.every((move) => move >= 0) && rises >= (positions.length - 1) / 2;
}

/** A program that resumes from a checkpoint does again what came after that. */
function isRedoneFrom(resumed: Position, entry: Entry): boolean {
  const axis = (['time', 'epoch', 'step'] as const).find((name) => resumed[name] !== entry[name]);
  return axis === undefined ? entry.step !== null : (entry[axis] ?? -Infinity) > (resumed[axis] ?? Infinity);
}

function seriesOf(name: string, entries: Entry[]): Series {
  const columns = AXES.map((axis): [Axis, (number | null)[]] => [axis, entries.map((entry) => entry[axis])]);
  const given = columns.filter(([, positions]) => positions.some((position) => position !== null));
  return {
    name,
    values: entries.map(({ value }) => value),
    positions: Object.fromEntries(given),
    axis: given.find(([, positions]) => movesForward(positions))?.[0] ?? 'count',
  };
}

/** What changes comes before what does not, such as a setting that is printed once. */
export function inOrderOfInterest(series: Series[]): Series[] {
  return series.toSorted(
    (a, b) => Number(isCurve(b)) - Number(isCurve(a)) || rankOfName(a.name) - rankOfName(b.name),
  );
}

export class LogCurves {
  readonly #maxPoints: number;
  readonly #byPattern: ((line: string) => LogLine | null) | undefined;
  readonly #position = new LogPosition();
  readonly #table = new LogTable();
  readonly #entries = new Map<string, Entry[]>();
  /** The series that have had no value since a new part began. */
  #resuming = new Set<string>();

  constructor(maxPoints: number, pattern?: string) {
    this.#maxPoints = maxPoints;
    this.#byPattern = pattern === undefined ? undefined : patternReader(pattern);
  }

  /** The line stands for `weight` lines like it. With 0, it only says where the next one stands. */
  read(text: string, weight = 1): void {
    const line = plainText(text);
    if (NEW_PART.test(line)) return void (this.#resuming = new Set(this.#entries.keys()));
    const usual = this.#table.read(line) ?? readLine(line);
    const { counters, pairs } = this.#byPattern ? (this.#byPattern(line) ?? { ...usual, pairs: [] }) : usual;
    this.#position.take(counters.length > 0 ? counters : usual.counters);
    if (weight === 0) return;
    const isPlaced = counters.some(({ unit, total }) => unit === 'step' || (unit !== 'epoch' && total));
    for (const [name, value] of pairs) this.#add(name, value, weight, isPlaced);
  }

  get curves(): Omit<Curves, 'isSampled'> {
    const series = Array.from(this.#entries, ([name, entries]) => seriesOf(name, this.#thinned(entries)));
    return { series: inOrderOfInterest(series).slice(0, MAX_SERIES), progress: this.#position.progress };
  }

  #thinned(entries: Entry[]): Entry[] {
    return thinned(entries, this.#maxPoints, ({ count }) => count);
  }

  #add(name: string, value: number | null, weight: number, isPlaced: boolean): void {
    if (!this.#entries.has(name) && !this.#makeRoom()) return;
    const [known, position] = [this.#entries.get(name) ?? [], this.#position.current];
    const entries = this.#resuming.delete(name)
      ? known.filter((entry) => !isRedoneFrom(position, entry))
      : known;
    const last = entries.at(-1);
    const isRepeat =
      last?.step === position.step && last.epoch === position.epoch && last.time === position.time;
    // A solver that corrects itself within a time step is judged by its first residual.
    if (isRepeat && position.time !== null) return;
    // A bar is drawn many times at one step, and several ranks may print the same one.
    if (isRepeat && isPlaced) last.value = value;
    else entries.push({ ...position, count: (last?.count ?? 0) + weight, value });
    this.#entries.set(name, entries.length > 2 * this.#maxPoints ? this.#thinned(entries) : entries);
  }

  /** A long list of settings must not crowd out what follows it. */
  #makeRoom(): boolean {
    if (this.#entries.size < MAX_NAMES) return true;
    const [printedOnce] = this.#entries.entries().find(([, entries]) => entries.length === 1) ?? [];
    return printedOnce !== undefined && this.#entries.delete(printedOnce);
  }
}
