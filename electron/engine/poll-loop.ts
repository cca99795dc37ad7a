import type { Cluster } from '../../shared/model/cluster.ts';
import { type Failure, toFailure } from '../../shared/model/failure.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { cancelStrays } from '../lifecycle/strays.ts';
import type { AccountingReader } from '../monitor/accounting-reader.ts';
import { InboxReader } from '../monitor/inbox.ts';
import type { Asker, PollResult } from '../monitor/pacing.ts';
import type { PollStatus } from '../monitor/poll-status.ts';
import { PollTimer } from '../monitor/poll-timer.ts';
import { Poll } from '../monitor/poll.ts';
import { scheduleFor } from '../monitor/schedules.ts';
import { Recovery } from '../submission/recovery.ts';
import type { ClusterFacts } from './cluster-facts.ts';

/** Gives the scheduler time to notice the end that a wrapper has just recorded. */
const FINAL_STATE_DELAY_MS = 1000;
/** Longer than the default interval at its most eased, so that a cancel seldom waits for a poll. */
const IDS_HOLD_MS = 240_000;

interface Options {
  facts: ClusterFacts;
  accounting: AccountingReader;
  /** Whether anyone would see a change at once. */
  isWatched: () => boolean;
  onChange: () => void;
}

/** Polls one connected cluster again and again, and passes what each poll finds to those who act on it. */
export class PollLoop implements PollStatus {
  readonly #cluster: ClusterContext;
  readonly #facts: ClusterFacts;
  readonly #poll: Poll;
  readonly #recovery: Recovery;
  readonly #timer: PollTimer;
  readonly #inbox: InboxReader;
  isFresh = false;
  hasPolled = false;
  lastPollEnd = -Infinity;
  goodPollStart = -Infinity;
  error: Failure | null = null;

  constructor(cluster: ClusterContext, { facts, accounting, isWatched, onChange }: Options) {
    this.#cluster = cluster;
    this.#facts = facts;
    this.#poll = new Poll(cluster, accounting);
    this.#recovery = new Recovery(cluster);
    this.#timer = new PollTimer(scheduleFor(cluster, this), () => this.#cycle(), onChange);
    this.#inbox = new InboxReader(cluster, isWatched, () =>
      this.askEarly('job', this.#poll.followUpInMs() + FINAL_STATE_DELAY_MS),
    );
  }

  get isChecking(): boolean {
    return this.#timer.isChecking;
  }

  get otherServers(): Cluster['otherServers'] {
    return this.#poll.otherServers;
  }

  reaches(server: string | null): boolean {
    return server === null ? this.isFresh : this.hasPolled && this.otherServers[server] !== false;
  }

  confirmsIds(server: string | null): boolean {
    return this.reaches(server) && performance.now() - this.lastPollEnd < IDS_HOLD_MS;
  }

  resume(): void {
    this.#inbox.resume();
    this.#timer.resume();
  }

  /** Resolves once the poll under way, if any, has ended. */
  pause(): Promise<void> {
    this.isFresh = this.hasPolled = false;
    this.#inbox.pause();
    this.#timer.pause();
    return this.caughtUp();
  }

  /** Resolves once nothing that the scheduler said before this call is left to be applied. */
  caughtUp(): Promise<void> {
    return this.#timer.caughtUp();
  }

  askEarly(asker: Asker, delayMs = 0): void {
    this.#timer.askEarly(asker, delayMs);
  }

  /** Resolves after a poll newer than this call, good or not, or when the link goes. */
  refresh(): Promise<void> {
    return this.#timer.refresh();
  }

  settingsChanged(): void {
    this.#timer.reschedule();
  }

  jobsChanged(): void {
    this.#timer.jobsChanged();
  }

  async #cycle(): Promise<PollResult & { followUpInMs: number }> {
    const result = await this.#pollAndReact().catch((error: unknown) => this.#failed(toFailure(error)));
    this.lastPollEnd = performance.now();
    this.hasPolled = this.#timer.isActive;
    const followUpInMs = this.#poll.followUpInMs();
    this.#cluster.repository.forgetOld();
    return { ...result, followUpInMs };
  }

  /** The order matters: a submission is given up only if a good poll that began after its claim was read lacks it. */
  async #pollAndReact(): Promise<PollResult> {
    const startedAt = Date.now();
    const began = performance.now();
    await this.#facts.survey();
    const claims = await this.#recovery.readClaims();
    const { changes, strays, fault } = await this.#poll.run();
    await cancelStrays(this.#cluster, strays);
    if (!fault) {
      this.goodPollStart = began;
      this.#cluster.update({ checkedAt: startedAt });
    }
    this.error = fault;
    this.isFresh = this.#timer.isActive && !fault;
    if (!fault) await this.#recovery.settle(claims);
    return { outcome: changes > 0 ? 'changed' : 'quiet', busyMs: this.#poll.busyMs };
  }

  #failed(failure: Failure): PollResult {
    this.isFresh = false;
    // The link reports its own loss and reconnects, and the scheduler was not kept busy.
    if (failure.code === 'unreachable') return { outcome: 'changed', busyMs: 0 };
    this.error = failure;
    return { outcome: 'failed', busyMs: this.#poll.busyMs };
  }
}
