import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { type Capacity, type ClusterChoices, NO_CHOICES } from '../../shared/capacity.ts';
import type { Cluster, HostFacts } from '../../shared/cluster.ts';
import { JobdeckError, problem, toFailure } from '../../shared/failure.ts';
import type { Ask } from '../../shared/prompt.ts';
import type { Link } from '../connection/link.ts';
import type { Ledger } from '../monitor/ledger.ts';
import { Monitor } from '../monitor/monitor.ts';
import { type Site, targetOf } from '../monitor/site.ts';
import { isLive, iso, lastSubmission, summarize } from '../monitor/summary.ts';
import { schedulersNamed } from '../schedulers/registry.ts';
import type { Scheduler } from '../schedulers/scheduler.ts';
import type { ClusterStore } from '../store/cluster-store.ts';
import type { ClusterRecord } from '../store/records.ts';
import { Canceller } from '../submission/canceller.ts';
import { Dispatcher } from '../submission/dispatcher.ts';
import { Finisher } from '../submission/finisher.ts';
import { JobFiles } from '../submission/job-files.ts';
import { enforceOutputLimits, outputLimitOf } from '../submission/output-guard.ts';
import { Recovery } from '../submission/recovery.ts';
import { survey } from './survey.ts';

const TICK_MS = 5000;
const GUARD_INTERVAL_SECONDS = 30;
const CAPACITY_MS = 30_000;
const DRAIN_MS = 15_000;
/** Polls of plain processes come every second, and their time alone is not worth a write each. */
const SAVE_CHECKED_EVERY_MS = 4000;

export interface SessionContext {
  ledger: Ledger;
  store: ClusterStore;
  hasClients(): boolean;
  onChange(): void;
}

/** One cluster at work: wires its link, monitor and submission queues. Clusters share nothing that can block. */
export class ClusterSession implements Site {
  readonly ledger: Ledger;
  readonly scheduler: Scheduler;
  readonly link: Link;
  readonly monitor: Monitor;
  readonly canceller: Canceller;
  readonly finisher = new Finisher(this);
  readonly files = new JobFiles(this);
  readonly #context: SessionContext;
  readonly #dispatcher: Dispatcher;
  readonly #warnings = new Map<string, string>();
  readonly #running = new Set<string>();
  readonly #tick = setInterval(() => this.nudge(), TICK_MS);
  #saved: ClusterRecord;
  #surveyed: Promise<void> | null = null;
  #choices: ClusterChoices | null = null;
  #capacity: { at: number; value: Capacity } | null = null;
  #nudge: NodeJS.Immediate | undefined;
  #guardedAt = 0;
  #isClosed = false;
  record: ClusterRecord;

  constructor(record: ClusterRecord, link: Link, context: SessionContext) {
    this.record = this.#saved = record;
    this.link = link;
    this.#context = context;
    this.ledger = context.ledger;
    this.scheduler = schedulersNamed(record.scheduler)[0];
    const recovery = new Recovery(this);
    this.monitor = new Monitor(this, {
      beforePoll: () => this.#survey().then(() => recovery.beforePoll()),
      afterGoodPoll: () => recovery.afterGoodPoll(),
      isWatched: () => context.hasClients() || this.hasWaitingWork,
      onChange: () => this.#changed(),
    });
    this.canceller = new Canceller(this, this.monitor);
    this.#dispatcher = new Dispatcher(this, this.monitor, (error) =>
      error ? this.#warnOf('submitting', error) : this.nudge(),
    );
    link.onChange = () => this.#followLink();
    if (link.state === 'connected') this.#followLink();
    else link.connectInBackground();
  }

  get host(): HostFacts {
    if (this.record.host) return this.record.host;
    const cause = this.link.error ?? this.monitor.error;
    throw cause
      ? new JobdeckError(cause)
      : problem('unreachable', `${this.record.name} has not been reached yet.`, 'Try again in a moment.');
  }

  /** Work that stops when the engine does. */
  get hasWaitingWork(): boolean {
    if (this.files.hasWaitingWork) return true;
    return this.ledger.where(this.record.name, isLive).some((job) => {
      const { phase, retries } = lastSubmission(job);
      if (phase !== 'accepted') return phase !== 'blocked' && !summarize(job).needsDecision;
      return (
        job.stop !== null ||
        job.taskStop?.sentAt === null ||
        retries < (job.own?.request.retry?.times ?? 0) ||
        outputLimitOf(this, job) !== undefined
      );
    });
  }

  get view(): Cluster {
    const { name, settings, host, checkedAt } = this.record;
    return {
      name,
      settings,
      scheduler: this.scheduler.info,
      host,
      link: this.link.state,
      hasSecrets: this.link.secrets.hasAny(),
      stale: !this.monitor.isFresh,
      error: this.link.error ?? this.monitor.error,
      otherServers: this.monitor.poll.otherServers,
      checkedAt: iso(checkedAt),
      checking: this.monitor.isChecking,
      warnings: [...this.#warnings.values()],
    };
  }

  update(change: Partial<ClusterRecord>): void {
    const record = { ...this.record, ...change };
    const isRecent = (record.checkedAt ?? 0) - (this.#saved.checkedAt ?? 0) < SAVE_CHECKED_EVERY_MS;
    if (!isRecent || !isDeepStrictEqual({ ...record, checkedAt: 0 }, { ...this.#saved, checkedAt: 0 })) {
      this.#context.store.save(record);
      this.#saved = record;
    }
    this.record = record;
    this.#changed();
  }

  warn(topic: string, message: string | null): void {
    if ((this.#warnings.get(topic) ?? null) === message) return;
    if (message === null) this.#warnings.delete(topic);
    else this.#warnings.set(topic, message);
    this.#context.onChange();
  }

  /** For a user's action: connects, prompting if need be. Throws the cause if that fails. */
  async signIn(ask: Ask | null): Promise<void> {
    await this.link.connect(ask);
    await this.#survey();
  }

  /** For reads that must never prompt or start a login: waits out a login that is under way. */
  async settled(): Promise<void> {
    if (this.link.state === 'connecting' && !this.link.error) await this.link.connect(null).catch(() => {});
    if (this.link.state === 'connected' && !this.record.host) await this.#survey();
  }

  /** What `choices` has learnt, for those who must not ask. */
  get knownChoices(): ClusterChoices {
    return this.#choices ?? NO_CHOICES;
  }

  /** Asked once per login, however often the form is opened. */
  async choices(): Promise<ClusterChoices> {
    const query = this.scheduler.choices?.(targetOf(this, null));
    return (this.#choices ??= query ? await this.link.query(query) : NO_CHOICES);
  }

  async capacity(): Promise<Capacity> {
    if (this.#capacity && Date.now() - this.#capacity.at < CAPACITY_MS) return this.#capacity.value;
    const query = this.scheduler.capacity?.(targetOf(this, null));
    const value = query ? await this.link.query(query) : { nodes: [], standing: [] };
    this.#capacity = { at: Date.now(), value };
    return value;
  }

  /** Sends what can go now, and brings up to date why the rest waits. */
  dispatch(): void {
    const fault = this.link.error ?? this.monitor.error;
    if (this.#isClosed) return;
    this.files.pump();
    this.#dispatcher.pump(fault && `Waiting until ${this.record.name} can be reached`);
  }

  /** Has the queues look for work, once however often it is called. */
  nudge(): void {
    if (this.#isClosed) return;
    this.#nudge ??= setImmediate(() => {
      this.#nudge = undefined;
      this.#work();
    });
  }

  /** Lets submissions under way get their answer, then ends the remote shell. */
  async close(): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#tick);
    clearImmediate(this.#nudge);
    const lastWork = Promise.all([this.#dispatcher.drain(), this.files.transfers.close()]).then(() =>
      this.canceller.flush(),
    );
    await Promise.race([lastWork.catch(() => {}), sleep(DRAIN_MS, undefined, { ref: false })]);
    const paused = this.monitor.pause();
    await this.link.close();
    await Promise.allSettled([paused, lastWork, this.finisher.flush()]);
  }

  #changed(): void {
    this.#context.onChange();
    this.nudge();
  }

  #followLink(): void {
    if (this.link.state === 'connected') this.monitor.resume();
    else {
      this.#surveyed = this.#choices = null;
      void this.monitor.pause();
    }
    this.#changed();
  }

  /** Once per login. */
  #survey(): Promise<void> {
    this.#surveyed ??= survey(this.link, [this.scheduler])
      .then(({ host }) => {
        // A scheduler that is down tells less than it did before.
        const traits = { ...this.record.host?.traits, ...host.traits };
        this.update({ host: { ...host, traits }, needsPerson: this.link.needsPerson });
      })
      .catch((error: unknown) => {
        this.#surveyed = null;
        throw error;
      });
    return this.#surveyed;
  }

  #work(): void {
    this.#inBackground('submitting', async () => this.dispatch());
    if (!this.monitor.hasPolled) return;
    if (!this.scheduler.info.hasQueue) this.monitor.reschedule();
    this.#inBackground('cancelling', () => this.canceller.flush());
    this.#inBackground('checking ended jobs', () => this.finisher.flush());
    const guardSeconds = this.scheduler.info.hasQueue
      ? Math.min(GUARD_INTERVAL_SECONDS, this.record.settings.pollSeconds ?? Infinity)
      : 0;
    if (Date.now() - this.#guardedAt < Math.max(guardSeconds * 1000, TICK_MS) - 100) return;
    this.#guardedAt = Date.now();
    this.#inBackground('measuring output', () => enforceOutputLimits(this));
  }

  /** One of each kind at a time. What fails is tried again at a later nudge or tick. */
  #inBackground(topic: string, work: () => Promise<void>): void {
    if (this.#running.has(topic)) return;
    this.#running.add(topic);
    void work()
      .then(
        () => this.warn(topic, null),
        (error: unknown) => this.#warnOf(topic, error),
      )
      .finally(() => this.#running.delete(topic));
  }

  #warnOf(topic: string, error: unknown): void {
    const { code, message, nextStep } = toFailure(error);
    // A lost link is shown once, as the cluster's error.
    if (code !== 'unreachable') this.warn(topic, `A problem with ${topic}: ${message} ${nextStep}`);
  }
}
