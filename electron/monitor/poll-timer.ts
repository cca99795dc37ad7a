import type { Asker, PollResult } from './pacing.ts';
import type { Schedule } from './schedules.ts';

/** `followUpInMs` is how soon a job needs another poll, whatever the regular interval. */
export type TimedPoll = () => Promise<PollResult & { followUpInMs: number }>;

/** Starts polls when the schedule says so, one at a time. Its times are on the monotonic clock. */
export class PollTimer {
  readonly #schedule: Schedule;
  readonly #poll: TimedPoll;
  readonly #onChange: () => void;
  readonly #waiters: (() => void)[] = [];
  #timer: NodeJS.Timeout | undefined;
  #current: Promise<void> | null = null;
  #isActive = false;

  constructor(schedule: Schedule, poll: TimedPoll, onChange: () => void) {
    this.#schedule = schedule;
    this.#poll = poll;
    this.#onChange = onChange;
  }

  get isActive(): boolean {
    return this.#isActive;
  }

  get isChecking(): boolean {
    return !this.#schedule.isContinuous && (this.#current !== null || this.#waiters.length > 0);
  }

  resume(): void {
    this.#isActive = true;
    this.askEarly('user', 0);
  }

  pause(): void {
    this.#isActive = false;
    clearTimeout(this.#timer);
    this.#waiters.splice(0).forEach((resolve) => resolve());
  }

  /** Resolves once the poll under way, if any, has ended. */
  async caughtUp(): Promise<void> {
    await this.#current;
  }

  askEarly(asker: Asker, delayMs: number): void {
    this.#schedule.want(asker, performance.now() + delayMs);
    this.reschedule();
  }

  /** Resolves after a poll newer than this call, good or not, or at a pause. */
  refresh(): Promise<void> {
    if (!this.#isActive) return Promise.resolve();
    const polled = new Promise<void>((resolve) => this.#waiters.push(resolve));
    this.askEarly('user', 0);
    this.#onChange();
    return polled;
  }

  jobsChanged(): void {
    if (this.#schedule.isContinuous) this.reschedule();
  }

  reschedule(): void {
    clearTimeout(this.#timer);
    if (!this.#isActive || this.#current) return;
    const delay = this.#delayMs();
    if (delay === Infinity) return;
    this.#timer = setTimeout(() => {
      // A timer may fire a millisecond early, which pacing would book as an early poll.
      if (this.#delayMs() > 0) return this.reschedule();
      this.#current = this.#run().finally(() => {
        this.#current = null;
        this.reschedule();
        this.#onChange();
      });
      this.#onChange();
    }, delay);
  }

  #delayMs(): number {
    return Math.max(0, this.#schedule.nextAt(this.#waiters.length > 0) - performance.now());
  }

  async #run(): Promise<void> {
    const waiters = this.#waiters.splice(0);
    this.#schedule.started(performance.now());
    const result = await this.#poll();
    this.#schedule.ended(performance.now(), result);
    this.#schedule.want('job', performance.now() + result.followUpInMs);
    waiters.forEach((resolve) => resolve());
  }
}
