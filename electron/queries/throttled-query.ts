import { type Failure, toFailure } from '../../shared/model/failure.ts';
import { type Freshness, MAX_AGE_MS } from '../../shared/model/freshness.ts';

/** Asks a cluster something once for all who want to know, and not again too soon, even if it failed. */
export class ThrottledQuery<Answer> {
  readonly #ask: () => Promise<Answer>;
  #asking: Promise<void> | null = null;
  /** By the wall clock, which goes on while the computer sleeps. */
  #askedAt = -Infinity;
  /** The last good answer. */
  answer: Answer | null = null;
  error: Failure | null = null;

  constructor(ask: () => Promise<Answer>) {
    this.#ask = ask;
  }

  async refresh(freshness: Freshness): Promise<void> {
    if (freshness === 'known') return;
    const maxAgeMs = Math.min(MAX_AGE_MS[freshness], this.error ? MAX_AGE_MS.recent : Infinity);
    if (Math.abs(Date.now() - this.#askedAt) >= maxAgeMs) this.#asking ??= this.#askOnce();
    await this.#asking;
  }

  /** For when the question has changed. */
  async outdate(): Promise<void> {
    await this.#asking;
    this.#askedAt = -Infinity;
  }

  #askOnce(): Promise<void> {
    return this.#ask()
      .then((answer) => {
        this.answer = answer;
        this.error = null;
      })
      .catch((error: unknown) => {
        this.error = toFailure(error);
      })
      .finally(() => {
        this.#askedAt = Date.now();
        this.#asking = null;
      });
  }
}
