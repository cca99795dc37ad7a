import { DAY_MS } from '../../shared/format/duration.ts';
import { type Failure, toFailure } from '../../shared/model/failure.ts';
import { BackgroundTasks } from './background-tasks.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { paced } from '../jobs/pace.ts';
import { policyOf } from '../jobs/policy.ts';
import { isLive, lastSubmission, summarize } from '../jobs/summary.ts';
import type { Canceller } from '../lifecycle/canceller.ts';
import type { Finisher } from '../lifecycle/finisher.ts';
import { expireJobFolders } from '../lifecycle/footprint.ts';
import { enforceOutputLimits, outputLimitOf } from '../lifecycle/output-limit.ts';
import type { AccountingReader } from '../monitor/accounting-reader.ts';
import { checkReadiness } from '../sessions/readiness.ts';
import type { SessionPorts } from '../sessions/session-ports.ts';
import { Dispatcher } from '../submission/dispatcher.ts';
import type { JobCode } from '../submission/job-code.ts';
import type { JobFiles } from '../submission/job-files.ts';
import { checkUsage } from '../usage/alerts.ts';
import type { PollLoop } from './poll-loop.ts';

const TICK_MS = 5000;
const MEASURE_OUTPUT_SECONDS = 30;
const CHECK_USAGE_MS = 120_000;

interface Parts {
  monitor: PollLoop;
  accounting: AccountingReader;
  canceller: Canceller;
  finisher: Finisher;
  files: JobFiles;
  code: JobCode;
  sessionPorts: SessionPorts;
  isConnected: () => boolean;
  isPaused: (run: string) => boolean;
  /** Why the cluster cannot be reached, if that is known. */
  fault: () => Failure | null;
}

/** Reacts to changes of one cluster's jobs: submits, cancels and finishes whatever the stored jobs show to be due. */
export class WorkLoop {
  readonly #cluster: ClusterContext;
  readonly #parts: Parts;
  readonly #dispatcher: Dispatcher;
  readonly #tasks = new BackgroundTasks();
  readonly #tick: NodeJS.Timeout;
  #nudge: NodeJS.Immediate | undefined;
  #measuredAt = -Infinity;
  #usageCheckedAt = -Infinity;
  #expired: { keepDays: number | undefined; at: number } | null = null;
  #isClosed = false;

  constructor(cluster: ClusterContext, parts: Parts) {
    this.#cluster = cluster;
    this.#parts = parts;
    this.#dispatcher = new Dispatcher(cluster, {
      polls: parts.monitor,
      accounting: parts.accounting,
      isPaused: parts.isPaused,
      onSent: (error) => (error ? this.#warnOf('submitting', error) : this.nudge()),
    });
    this.#tick = setInterval(() => this.nudge(), paced(cluster.record, TICK_MS));
  }

  /** Work that stops when the engine does. */
  get hasWaitingWork(): boolean {
    const { files, sessionPorts } = this.#parts;
    const { repository, record } = this.#cluster;
    if (files.hasWaitingWork || sessionPorts.isInUse) return true;
    return repository.where(record.name, isLive).some((job) => {
      const { phase, retries } = lastSubmission(job);
      if (phase !== 'accepted') return phase !== 'blocked' && !summarize(job).needsDecision;
      return (
        job.stop !== null ||
        job.taskStop?.sentAt === null ||
        retries < (job.own?.request.retry?.times ?? 0) ||
        outputLimitOf(this.#cluster, job) !== undefined
      );
    });
  }

  /** Sends what can go now, and brings up to date why the rest waits. */
  dispatch(): void {
    const { files, code, isConnected, fault } = this.#parts;
    const obstacle = fault() && `Waiting until ${this.#cluster.record.name} can be reached`;
    if (this.#isClosed) return;
    if (isConnected()) code.pump();
    files.pump();
    this.#dispatcher.pump(obstacle);
  }

  /** Looks for work soon, once however often it is called. */
  nudge(): void {
    if (this.#isClosed) return;
    this.#nudge ??= setImmediate(() => {
      this.#nudge = undefined;
      this.#work();
    });
  }

  /** Starts nothing more. Resolves once the submissions under way have their replies, and due cancels are sent. */
  async close(): Promise<void> {
    const { files, canceller, sessionPorts } = this.#parts;
    this.#isClosed = true;
    clearInterval(this.#tick);
    clearImmediate(this.#nudge);
    await Promise.all([this.#dispatcher.drain(), files.close(), sessionPorts.close()]);
    await canceller.flush();
  }

  #work(): void {
    const { monitor, canceller, finisher, sessionPorts } = this.#parts;
    this.#start('submitting', async () => this.dispatch());
    this.#start('sessions’ ports', () => sessionPorts.follow());
    if (!monitor.hasPolled) return;
    monitor.jobsChanged();
    this.#start('cancelling', () => canceller.flush());
    this.#start('checking ended jobs', () => finisher.flush());
    this.#start('looking for sessions', () => checkReadiness(this.#cluster));
    this.#expireIfDue();
    this.#checkUsageIfDue();
    // A tick may come slightly early, and should still count.
    if (performance.now() - this.#measuredAt < this.#measureEveryMs() - 100) return;
    this.#measuredAt = performance.now();
    this.#start('measuring output', () => enforceOutputLimits(this.#cluster));
  }

  #checkUsageIfDue(): void {
    if (performance.now() - this.#usageCheckedAt < paced(this.#cluster.record, CHECK_USAGE_MS)) return;
    this.#usageCheckedAt = performance.now();
    this.#start('reading usage', () => checkUsage(this.#cluster));
  }

  /** Once a day, and when the setting changes. */
  #expireIfDue(): void {
    const { keepDays } = this.#cluster.record.settings;
    if (keepDays === this.#expired?.keepDays && performance.now() - (this.#expired?.at ?? -Infinity) < DAY_MS)
      return;
    this.#expired = { keepDays, at: performance.now() };
    this.#start('removing old job folders', () => expireJobFolders(this.#cluster));
  }

  #measureEveryMs(): number {
    const { scheduler, record } = this.#cluster;
    const seconds = policyOf(scheduler).isShared
      ? Math.min(MEASURE_OUTPUT_SECONDS, record.settings.pollSeconds ?? Infinity)
      : 0;
    return paced(record, Math.max(seconds * 1000, TICK_MS));
  }

  /** What fails is tried again at a later nudge or tick. */
  #start(topic: string, work: () => Promise<void>): void {
    this.#tasks.start(topic, () =>
      work().then(
        () => this.#cluster.warn(topic, null),
        (error: unknown) => this.#warnOf(topic, error),
      ),
    );
  }

  #warnOf(topic: string, error: unknown): void {
    const { code, message, nextStep } = toFailure(error);
    // A lost link is shown once, as the cluster's error.
    if (code !== 'unreachable') this.#cluster.warn(topic, `A problem with ${topic}: ${message} ${nextStep}`);
  }
}
