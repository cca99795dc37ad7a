const LEAST_BYTES = 32 * 1024;
const MOST_BYTES = 4 * 1024 * 1024;
const TOLERATED_DELAY_MS = 300;
const SPEED_SPAN_MS = 2000;

/** How much a transfer may have under way. Polls and keepalives queue behind it, so it shrinks when answers lag. */
export class Pace {
  bytes = 2 * LEAST_BYTES;
  #fastestMs = Infinity;

  /** Doubles or halves, over the answers to one full load. */
  async time<T>(bytes: number, answer: Promise<T>): Promise<T> {
    const sentAt = performance.now();
    const value = await answer;
    const tookMs = performance.now() - sentAt;
    this.#fastestMs = Math.min(this.#fastestMs, tookMs);
    const change = tookMs < this.#fastestMs + TOLERATED_DELAY_MS ? bytes : -Math.ceil(bytes / 2);
    this.bytes = Math.max(LEAST_BYTES, Math.min(MOST_BYTES, this.bytes + change));
    return value;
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

/** Cuts a stream anew, into pieces of whatever size is wanted at the time. */
export async function* inPieces(chunks: AsyncIterable<Buffer>, size: () => number): AsyncIterable<Buffer> {
  let held = Buffer.alloc(0);
  for await (const chunk of chunks) {
    held = Buffer.concat([held, chunk]);
    for (let bytes = size(); held.length >= bytes; bytes = size()) {
      yield held.subarray(0, bytes);
      held = held.subarray(bytes);
    }
  }
  if (held.length > 0) yield held;
}
