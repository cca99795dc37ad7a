import { type Failure, toFailure } from '../../shared/failure.ts';
import type { JobRecord } from '../store/records.ts';
import { type Asker, Pacing, type PollResult } from './pacing.ts';
import { Poll } from './poll.ts';
import { emptyInbox, reportEntries } from './reports.ts';
import type { Site } from './site.ts';
import { isLive } from './summary.ts';

const INBOX_INTERVAL_MS = 2000;
const PROCESS_INTERVAL_MS = 1000;
/** Gives the scheduler time to notice the end that a note has just told of. */
const VERDICT_DELAY_MS = 1000;

const isSentAndLive = (job: JobRecord): boolean => isLive(job) && job.submissions.some(({ sent }) => sent);

export interface MonitorHooks {
  beforePoll(): Promise<void>;
  afterGoodPoll(): Promise<void>;
  /** Whether anyone would see a change at once. */
  isWatched(): boolean;
  onChange(): void;
}

/** Keeps one connected cluster's jobs up to date: polls when pacing allows, and reads the inbox in between. */
export class Monitor {
  readonly #site: Site;
  readonly #hooks: MonitorHooks;
  readonly #pacing = new Pacing();
  readonly poll: Poll;
  #waiters: (() => void)[] = [];
  #pollTimer: NodeJS.Timeout | undefined;
  #inboxTimer: NodeJS.Timeout | undefined;
  #isLooking = false;
  #isActive = false;
  #current: Promise<void> | null = null;
  /** The last poll on this connection was good. */
  isFresh = false;
  /** A poll has been tried on this connection. */
  hasPolled = false;
  lastPollEnd = 0;
  error: Failure | null = null;

  constructor(site: Site, hooks: MonitorHooks) {
    this.#site = site;
    this.#hooks = hooks;
    this.poll = new Poll(site);
  }

  get isChecking(): boolean {
    return this.#site.scheduler.info.hasQueue && (this.#current !== null || this.#waiters.length > 0);
  }

  /** Whether a job may be sent to that server now. */
  reaches(server: string | null): boolean {
    return server === null ? this.isFresh : this.hasPolled && this.poll.otherServers[server] !== false;
  }

  resume(): void {
    this.#isActive = true;
    if (this.#site.scheduler.info.hasQueue)
      this.#inboxTimer ??= setInterval(() => void this.#lookAtInbox(), INBOX_INTERVAL_MS);
    this.askEarly('user');
  }

  /** Resolves once the poll under way, if any, has ended. */
  async pause(): Promise<void> {
    this.#isActive = this.isFresh = this.hasPolled = false;
    clearTimeout(this.#pollTimer);
    clearInterval(this.#inboxTimer);
    this.#inboxTimer = undefined;
    this.#waiters.splice(0).forEach((resolve) => resolve());
    await this.#current;
  }

  /** Resolves once nothing that the scheduler said before this call is left to be applied. */
  async caughtUp(): Promise<void> {
    await this.#current;
  }

  askEarly(asker: Asker, delayMs = 0): void {
    this.#pacing.want(asker, Date.now() + delayMs);
    this.reschedule();
  }

  /** Resolves after a poll newer than this call, good or not, or when the link goes. */
  refresh(): Promise<void> {
    if (!this.#isActive) return Promise.resolve();
    const polled = new Promise<void>((resolve) => this.#waiters.push(resolve));
    this.askEarly('user');
    this.#hooks.onChange();
    return polled;
  }

  reschedule(): void {
    clearTimeout(this.#pollTimer);
    if (!this.#isActive || this.#current) return;
    const delay = this.#delayMs();
    if (delay === Infinity) return;
    this.#pollTimer = setTimeout(() => {
      // A timer may fire a millisecond early, which pacing would book as an early poll.
      if (this.#site.scheduler.info.hasQueue && this.#delayMs() > 0) return this.reschedule();
      this.#current = this.#cycle().finally(() => {
        this.#current = null;
        this.reschedule();
        this.#hooks.onChange();
      });
      this.#hooks.onChange();
    }, delay);
  }

  #delayMs(): number {
    const { scheduler, record } = this.#site;
    if (scheduler.info.hasQueue)
      return Math.max(0, this.#pacing.nextAt(record.settings.pollSeconds) - Date.now());
    if (this.#waiters.length > 0 || (!this.isFresh && !this.error)) return 0;
    if (!this.error && !this.#hasOwnLiveJobs()) return Infinity;
    return Math.max(0, this.lastPollEnd + PROCESS_INTERVAL_MS - Date.now());
  }

  #hasOwnLiveJobs(): boolean {
    const { ledger, record } = this.#site;
    return ledger.where(record.name, isSentAndLive).length > 0;
  }

  async #cycle(): Promise<void> {
    const waiters = this.#waiters.splice(0);
    this.#pacing.started(Date.now(), this.#site.record.settings.pollSeconds);
    const result = await this.#pollOnce();
    this.lastPollEnd = Date.now();
    this.hasPolled = this.#isActive;
    this.#pacing.ended(Date.now(), result);
    this.#pacing.want('report', this.poll.followUpAt(Date.now()));
    this.#site.ledger.forgetOld();
    waiters.forEach((resolve) => resolve());
  }

  async #pollOnce(): Promise<PollResult> {
    const startedAt = Date.now();
    try {
      await this.#hooks.beforePoll();
      const { changes, fault } = await this.poll.run();
      if (!fault) this.#site.update({ checkedAt: startedAt });
      this.error = fault;
      this.isFresh = this.#isActive && !fault;
      if (!fault) await this.#hooks.afterGoodPoll();
      return { outcome: changes > 0 ? 'changed' : 'quiet', busyMs: this.poll.busyMs };
    } catch (error) {
      const failure = toFailure(error);
      this.isFresh = false;
      // A lost link is the link's to report and to mend, and cost the scheduler nothing.
      if (failure.code === 'unreachable') return { outcome: 'changed', busyMs: 0 };
      this.error = failure;
      return { outcome: 'failed', busyMs: this.poll.busyMs };
    }
  }

  async #lookAtInbox(): Promise<void> {
    const site = this.#site;
    if (this.#isLooking || !this.#hooks.isWatched() || !this.#hasOwnLiveJobs()) return;
    this.#isLooking = true;
    try {
      const { stdout } = await site.link.run(emptyInbox(site));
      if (site.ledger.record(reportEntries(site, stdout)) === 0) return;
      this.askEarly('report', this.poll.followUpAt(Date.now()) - Date.now() + VERDICT_DELAY_MS);
    } catch {
      // Notes only speed things up. The Activity view shows the failed command, and the next poll tells all.
    } finally {
      this.#isLooking = false;
    }
  }
}
