interface Answer<Value> {
  value: Value;
  /** ISO 8601. */
  askedAt: string;
}

/** The last answer to one question, for as long as each caller finds it fresh enough. */
export class CachedQuery<Value> {
  readonly #ask: () => Promise<Value>;
  #kept: (Answer<Value> & { cameAt: number }) | null = null;
  #asking: Promise<Answer<Value>> | null = null;

  constructor(ask: () => Promise<Value>) {
    this.#ask = ask;
  }

  get known(): Value | undefined {
    return this.#kept?.value;
  }

  async get(maxAgeMs: number): Promise<Answer<Value>> {
    // The wall clock goes on while the computer sleeps.
    if (this.#kept && Math.abs(Date.now() - this.#kept.cameAt) < maxAgeMs) return this.#kept;
    // Commands that start side by side share one query.
    this.#asking ??= this.#askAgain().finally(() => (this.#asking = null));
    return this.#asking;
  }

  forget(): void {
    this.#kept = null;
  }

  async #askAgain(): Promise<Answer<Value>> {
    const askedAt = new Date().toISOString();
    const value = await this.#ask();
    this.#kept = { value, askedAt, cameAt: Date.now() };
    return this.#kept;
  }
}
