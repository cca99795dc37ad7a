import type { Link } from '../connection/link.ts';

const LEAST_BYTES = 32 * 1024;
const FIRST_BYTES = 128 * 1024;
const MOST_BYTES = 4 * 1024 * 1024;
const MOST_GROWTH = 4;
const TOLERATED_DELAY_MS = { usually: 150, whileTyping: 10 };
const MOST_TOLERATED_MS = 2000;
const TYPING_PAUSE_MS = 5000;
const SPEED_SPAN_MS = 2000;

/** How much a transfer may have under way. Polls, keepalives and keys queue behind it, so it shrinks when answers lag. */
export class Pace {
  bytes = FIRST_BYTES;
  readonly #link: Pick<Link, 'typedAt'>;
  #fastestMs = Infinity;
  /** How long an answer last took under the least load. */
  #unavoidableMs = 0;

  constructor(link: Pick<Link, 'typedAt'>) {
    this.#link = link;
  }

  /** Over the answers to one full load, it moves to the amount that would have caused just the tolerated delay. */
  async time<T>(bytes: number, answer: Promise<T>): Promise<T> {
    const [sentAt, isLeast] = [performance.now(), this.bytes === LEAST_BYTES];
    const value = await answer;
    const tookMs = performance.now() - sentAt;
    this.#fastestMs = Math.min(this.#fastestMs, tookMs);
    if (isLeast) this.#unavoidableMs = tookMs;
    const change = Math.round(bytes * (Math.min(MOST_GROWTH, this.#toleratedMs(sentAt) / tookMs) - 1));
    this.bytes = Math.max(LEAST_BYTES, Math.min(MOST_BYTES, this.bytes + change));
    return value;
  }

  #toleratedMs(at: number): number {
    if (at - this.#link.typedAt < TYPING_PAUSE_MS) return this.#fastestMs + TOLERATED_DELAY_MS.whileTyping;
    // A busy login node or a slow disk delays a piece of any size, and smaller ones would only multiply that.
    const onBusyNode = Math.min(MOST_TOLERATED_MS, 2 * this.#unavoidableMs);
    return Math.max(this.#fastestMs + TOLERATED_DELAY_MS.usually, onBusyNode);
  }
}

/** Gives bytes per second. It starts at the first bytes counted, which may be what an earlier try has left. */
export function speedometer(): (bytesDone: number) => number | null {
  let mark = { at: 0, bytes: 0 };
  let speed: number | null = null;
  return (bytes) => {
    const at = performance.now();
    if (mark.bytes > 0 && at - mark.at < SPEED_SPAN_MS) return speed;
    if (mark.bytes > 0) speed = Math.max(0, Math.round((1000 * (bytes - mark.bytes)) / (at - mark.at)));
    mark = { at, bytes };
    return speed;
  };
}
