// Follows a log's counters: where each line stands, and how far the whole job has got.
import type { Axis, Progress } from '../../shared/model/curves.ts';
import type { Counter } from './log-line.ts';

export type Position = Record<Exclude<Axis, 'count'>, number | null>;

interface Seen extends Progress {
  first: number;
  hasMoved: boolean;
  hasRestarted: boolean;
  /** The epoch in which it was first seen. */
  epoch: number | null;
}

const MAX_COUNTERS = 50;
/** A bar may be closed before it has shown its last step. */
const NEARLY_DONE = 0.99;

export class LogPosition {
  current: Position = { step: null, epoch: null, time: null };
  /** The whole number of the epoch that is under way. */
  #epoch: number | null = null;
  /** 1 where the first epoch is called 0. */
  #epochShift: number | null = null;
  /** By unit and total, in the order in which they began. */
  readonly #seen = new Map<string, Seen>();
  #latest: Seen | null = null;

  take(counters: Counter[]): void {
    const next = { ...this.current };
    for (const { done, isFractional } of counters.filter(({ unit }) => unit === 'epoch')) {
      next.epoch = done;
      this.#epoch = isFractional ? null : done;
      this.#epochShift ??= Number(done === 0);
    }
    for (const { unit, done, total } of counters) {
      if (unit === 'step' || unit === 'time') next[unit] = done;
      if (unit === 'epoch' || !total) continue;
      if (this.#epoch !== null) next.epoch = this.#epoch + this.#epochShift! - 1 + done / total;
      else if (!counters.some((other) => other.unit === 'step')) next.step = done;
    }
    this.current = next;
    for (const counter of counters) this.#follow(counter);
  }

  /** Of the outermost loop whose end is known. One that starts again in each epoch says nothing of the whole. */
  get progress(): Progress | null {
    const all = [...this.#seen.values()].filter(({ hasRestarted }) => !hasRestarted);
    const epochs = all.findLast(({ unit }) => unit === 'epoch');
    const outermost =
      (epochs && { ...epochs, done: Math.min(epochs.total, this.current.epoch!) }) ??
      all.find(
        (seen) =>
          seen.hasMoved &&
          (this.#epoch === null || seen.epoch !== this.#epoch) &&
          (seen === this.#latest || seen.done < NEARLY_DONE * seen.total),
      );
    if (!outermost) return null;
    const { unit, done, total, from, secondsLeft } = outermost;
    return { unit, done, total, from, secondsLeft };
  }

  #follow({ unit, done, total, secondsLeft = null }: Counter): void {
    this.#latest = null;
    if (!total || done > total) return;
    const key = `${unit} ${total}`;
    const seen = this.#seen.get(key) ?? {
      unit,
      done,
      total,
      from: Math.max(0, done - 1),
      secondsLeft,
      first: done,
      hasMoved: false,
      hasRestarted: false,
      epoch: this.#epoch,
    };
    // The run began one stride before its first report.
    if (!seen.hasMoved && done > seen.first) seen.from = Math.max(0, 2 * seen.first - done);
    seen.hasMoved ||= done > seen.first;
    seen.hasRestarted ||= done < seen.done;
    this.#latest = Object.assign(seen, { done, secondsLeft });
    if (this.#seen.size < MAX_COUNTERS) this.#seen.set(key, seen);
  }
}
