const LEAST_BYTES = 32 * 1024;
const MOST_BYTES = 4 * 1024 * 1024;
const TOLERATED_DELAY_MS = 300;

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
