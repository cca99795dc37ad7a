import { REFRESH_GAP_SECONDS } from '../../shared/model/cluster.ts';

/** Who wants a poll before the regular one: the user, or a job whose state is about to change. */
export type Asker = 'user' | 'job';

const EARLY_GAP_SECONDS: Record<Asker, number> = { user: REFRESH_GAP_SECONDS, job: 20 };
const EASING_PER_QUIET_POLL = 1.5;
const MOST_EASING = 3;
const LONGEST_BACK_OFF_SECONDS = 600;
/** Resting four times as long as a poll took keeps the scheduler busy a fifth of the time at most. */
const REST_FACTOR = 4;
/** A short rest spares a busy lab at any pace. After one stalled poll, a long one would outlast a test. */
const UNPACED_REST_MS = 10_000;

export interface PollResult {
  outcome: 'changed' | 'quiet' | 'failed';
  /** How long the scheduler was kept busy. */
  busyMs: number;
}

/** Decides when the scheduler may next be asked. It keeps no clock of its own. */
export class Pacing {
  readonly #paced: (ms: number) => number;
  readonly #wanted: Record<Asker, number> = { user: Infinity, job: Infinity };
  readonly #lastEarly: Record<Asker, number> = { user: -Infinity, job: -Infinity };
  #lastStart = -Infinity;
  #restUntil = -Infinity;
  #quietPolls = 0;
  #failures = 0;

  /** `paced` may shorten the pauses. */
  constructor(paced = (ms: number): number => ms) {
    this.#paced = paced;
  }

  want(asker: Asker, at: number): void {
    this.#wanted[asker] = Math.min(this.#wanted[asker], at);
  }

  /** Infinity when there is no reason to ask. A null interval is manual mode. */
  nextAt(intervalSeconds: number | null): number {
    const due = Math.min(
      this.#regularAt(intervalSeconds),
      this.#earlyAt('user', intervalSeconds),
      this.#earlyAt('job', intervalSeconds),
    );
    return Math.max(due, this.#restUntil);
  }

  started(now: number, intervalSeconds: number | null): void {
    // A poll serves everyone, but only uses up the allowance of whoever caused it.
    if (now < this.#regularAt(intervalSeconds)) {
      this.#lastEarly[this.#earlyAt('user', intervalSeconds) <= now ? 'user' : 'job'] = now;
    }
    this.#lastStart = now;
    this.#wanted.user = this.#wanted.job = Infinity;
  }

  ended(now: number, { outcome, busyMs }: PollResult): void {
    const rest = REST_FACTOR * busyMs;
    this.#restUntil = now + Math.max(this.#paced(rest), Math.min(rest, UNPACED_REST_MS));
    this.#quietPolls = outcome === 'quiet' ? this.#quietPolls + 1 : 0;
    this.#failures = outcome === 'failed' ? this.#failures + 1 : 0;
  }

  #regularAt(intervalSeconds: number | null): number {
    if (this.#lastStart === -Infinity) return -Infinity;
    if (intervalSeconds === null) return Infinity;
    const seconds =
      this.#failures > 0
        ? Math.min(
            intervalSeconds * 2 ** (this.#failures - 1),
            Math.max(intervalSeconds, LONGEST_BACK_OFF_SECONDS),
          )
        : intervalSeconds * Math.min(MOST_EASING, EASING_PER_QUIET_POLL ** this.#quietPolls);
    return this.#lastStart + this.#paced(seconds * 1000);
  }

  #earlyAt(asker: Asker, intervalSeconds: number | null): number {
    if (asker === 'job' && (intervalSeconds === null || this.#failures > 0)) return Infinity;
    const gapSeconds = Math.min(EARLY_GAP_SECONDS[asker], intervalSeconds ?? Infinity);
    return Math.max(this.#wanted[asker], this.#lastEarly[asker] + this.#paced(gapSeconds * 1000));
  }
}
