import { setImmediate as nextTurn } from 'node:timers/promises';

const TURN_MS = 8;

/** May be paused at each `yield`. */
export type Work<Result = void> = Generator<void, Result>;

/** Does long work a few milliseconds at a time, as the engine's thread is also the window's. */
export async function inTurns<Result>(work: Work<Result>): Promise<Result> {
  // What came before may have used up this turn.
  await nextTurn();
  for (let began = performance.now(); ;) {
    const step = work.next();
    if (step.done) return step.value;
    if (performance.now() - began < TURN_MS) continue;
    await nextTurn();
    began = performance.now();
  }
}

/** For a caller that cannot wait, and has little to do. */
export function atOnce<Result>(work: Work<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

export function* slicesOf<Item>(items: readonly Item[], size: number): Generator<Item[]> {
  for (let first = 0; first < items.length; first += size) yield items.slice(first, first + size);
}
