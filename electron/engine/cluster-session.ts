import pTimeout from 'p-timeout';
import type { Ask } from '../../shared/api/prompt.ts';
import { type CapacityFigures, type ClusterChoices, NO_CHOICES } from '../../shared/model/capacity.ts';
import type { Cluster, HostFacts } from '../../shared/model/cluster.ts';
import { type Failure, JobdeckError, problem } from '../../shared/model/failure.ts';
import type { Snapshots } from '../code/snapshots.ts';
import type { Link } from '../connection/link.ts';
import type { Secrets } from '../connection/secret-vault.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import type { JobRepository } from '../jobs/repository.ts';
import { Canceller } from '../lifecycle/canceller.ts';
import { Finisher } from '../lifecycle/finisher.ts';
import { MetricsReader } from '../metrics/metrics-reader.ts';
import type { Store } from '../metrics/stored.ts';
import { AccountingReader } from '../monitor/accounting-reader.ts';
import { schedulersNamed } from '../schedulers/registry.ts';
import type { Scheduler } from '../schedulers/scheduler.ts';
import { SessionPorts } from '../sessions/session-ports.ts';
import type { ClusterStore } from '../store/cluster-store.ts';
import type { ClusterRecord } from '../store/records.ts';
import { JobCode } from '../submission/job-code.ts';
import { JobFiles } from '../submission/job-files.ts';
import { TransferQueue } from '../transfer/transfer-queue.ts';
import { SchedulerUsage } from '../usage/scheduler-usage.ts';
import { ClusterFacts } from './cluster-facts.ts';
import { clusterView } from './cluster-view.ts';
import { PollLoop } from './poll-loop.ts';
import { StoredCluster } from './stored-cluster.ts';
import { WorkLoop } from './work-loop.ts';

const DRAIN_MS = 15_000;

export interface SessionContext {
  repository: JobRepository;
  store: ClusterStore;
  metrics: Store;
  snapshots: Snapshots;
  hasClients(): boolean;
  /** Whether the jobs of this workflow run are kept back. */
  isPaused: (run: string) => boolean;
  onChange(): void;
}

/** Wires the parts that work on one cluster. Clusters share nothing that can block. */
export class ClusterSession implements ClusterContext {
  readonly repository: JobRepository;
  readonly scheduler: Scheduler;
  readonly link: Link;
  readonly secrets: Secrets;
  readonly snapshots: Snapshots;
  readonly accounting: AccountingReader;
  readonly monitor: PollLoop;
  readonly canceller: Canceller;
  readonly finisher: Finisher;
  readonly metrics: MetricsReader;
  readonly schedulerUsage = new SchedulerUsage(this);
  readonly sessionPorts = new SessionPorts(this);
  readonly transfers = new TransferQueue(this);
  readonly files = new JobFiles(this, this.transfers);
  readonly #context: SessionContext;
  readonly #stored: StoredCluster;
  readonly #facts: ClusterFacts;
  readonly #work: WorkLoop;
  readonly #warnings = new Map<string, string>();

  constructor(record: ClusterRecord, link: Link, secrets: Secrets, context: SessionContext) {
    this.repository = context.repository;
    this.scheduler = schedulersNamed(record.scheduler)[0];
    this.link = link;
    this.secrets = secrets;
    this.snapshots = context.snapshots;
    this.#context = context;
    this.#stored = new StoredCluster(record, context.store);
    this.#facts = new ClusterFacts(this, link);
    this.accounting = new AccountingReader(this);
    this.monitor = new PollLoop(this, {
      facts: this.#facts,
      accounting: this.accounting,
      isWatched: () => context.hasClients() || this.hasWaitingWork,
      onChange: () => this.#changed(),
    });
    this.metrics = new MetricsReader(this, context.metrics);
    this.finisher = new Finisher(this, this.metrics);
    this.canceller = new Canceller(this, this.monitor);
    this.#work = new WorkLoop(this, {
      monitor: this.monitor,
      accounting: this.accounting,
      canceller: this.canceller,
      finisher: this.finisher,
      files: this.files,
      sessionPorts: this.sessionPorts,
      code: new JobCode(this, context.snapshots),
      isConnected: () => link.state === 'connected',
      isPaused: context.isPaused,
      fault: () => this.fault,
    });
    link.onChange = () => this.#followLink();
    if (link.state === 'connected') this.#followLink();
    else link.connectInBackground();
  }

  get record(): ClusterRecord {
    return this.#stored.record;
  }

  get host(): HostFacts {
    if (this.record.host) return this.record.host;
    throw this.fault
      ? new JobdeckError(this.fault)
      : problem('unreachable', `${this.record.name} has not been reached yet.`, 'Try again in a moment.');
  }

  /** Why the last login or poll failed. */
  get fault(): Failure | null {
    return this.link.error ?? this.monitor.error;
  }

  get hasWaitingWork(): boolean {
    return this.#work.hasWaitingWork || this.link.openChannels > 0;
  }

  get view(): Cluster {
    return clusterView(this, [...new Set(this.#warnings.values())]);
  }

  update(change: Partial<ClusterRecord>): void {
    this.#stored.update(change);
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
    await this.#facts.survey();
  }

  /** For reads that must never prompt or start a login: waits out a login that is under way. */
  async settled(): Promise<void> {
    if (this.link.state === 'connecting' && !this.link.error) await this.link.connect(null).catch(() => {});
    if (this.link.state === 'connected' && !this.record.host) await this.#facts.survey();
  }

  /** What `choices` has learnt, for those who must not ask. */
  get knownChoices(): ClusterChoices {
    return this.#facts.knownChoices;
  }

  choices(): Promise<ClusterChoices> {
    return this.#facts.choices();
  }

  /** For checks and advice, which can do without the lists while the scheduler is down. */
  choicesIfAvailable(): Promise<ClusterChoices> {
    return this.choices().catch(() => NO_CHOICES);
  }

  capacity(maxAgeMs?: number): Promise<CapacityFigures> {
    return this.#facts.capacity(maxAgeMs);
  }

  dispatch(): void {
    this.#work.dispatch();
  }

  nudge(): void {
    this.#work.nudge();
  }

  /** Lets submissions under way get their reply, then ends the remote shell. */
  async close(): Promise<void> {
    const lastWork = this.#work.close().catch(() => {});
    await pTimeout(lastWork, { milliseconds: DRAIN_MS, message: false });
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
      this.#facts.loginEnded();
      void this.monitor.pause();
    }
    this.#changed();
  }
}
