import { problem, toFailure } from '../../shared/model/failure.ts';
import { type Ranges, subtract } from '../../shared/format/ranges.ts';
import type { JobUpdate, JobRepository, Tracked } from '../jobs/repository.ts';
import { hasEnded, publicId } from '../jobs/summary.ts';
import type { JobRecord } from '../store/records.ts';
import { enqueue } from '../submission/enqueue.ts';
import { Staging, type RunCluster } from './staging.ts';
import { batchRequest, unitName } from './job-request.ts';
import { type Batch, type JournalEntry, Journal, type Completion, rowsIn } from './journal.ts';
import { lockFolder, unlockFolder } from './lock.ts';
import { lastActivity } from './last-activity.ts';
import { isLastBatch } from './last-batch.ts';
import { digestOf, listingPlace, placeOf, type Plan, type PlannedStep, refuseManyTasks } from './model.ts';
import { dueCleaning, dueListings, nextBatches } from './next-steps.ts';
import { dueForPause, PauseSender } from './pause.ts';
import { assess, finalState, openTasks, type Segment, type StepProgress, sumOf } from './progress.ts';
import {
  ONLY_TASK,
  plainCompletion,
  refusalCompletion,
  CompletionReader,
  segmentsIn,
} from './task-outcomes.ts';

/** Failures that pass by themselves: the work is tried again, and meanwhile the run says why it waits. */
const PASSING = ['unreachable', 'timeout', 'storage', 'sign-in', 'host-key', 'shell'];
const RETRY_MS = 3000;

export interface StoredRun {
  id: number;
  key: string;
  plan: Plan;
  entries: JournalEntry[];
}

export interface RunContext {
  repository: JobRepository;
  clusterOf: (cluster: string) => RunCluster;
  /** Returns only once the entries are on disk. */
  store: (run: WorkflowRun, entries: JournalEntry[]) => void;
  /** Asks for another `advance`, soon. */
  onChange: (run: WorkflowRun) => void;
}

const asEntries = (completions: Completion[]): JournalEntry[] =>
  completions.map((completion) => ({ kind: 'report', report: completion }));

function keepTrying(error: unknown): never {
  throw error;
}

/** One run at work. All that it knows follows from its plan, its journal and its jobs, so a restart changes nothing. */
export class WorkflowRun {
  readonly id: number;
  readonly key: string;
  readonly plan: Plan;
  readonly journal: Journal;
  /** By batch number. */
  readonly jobs = new Map<number, JobRecord>();
  readonly #batchesByKey = new Map<string, Batch>();
  readonly #context: RunContext;
  readonly #staging: Staging;
  readonly #pauses = new PauseSender();
  readonly #busy = new Set<string>();
  readonly #troubles = new Map<string, { message: string; retryAt: number }>();
  /** By step: since when its files have been looked for in vain. */
  readonly #unlisted = new Map<number, number>();
  #progress: StepProgress[] | null = null;
  #outage: string | null = null;
  #isClosed = false;

  constructor(stored: StoredRun, context: RunContext) {
    this.id = stored.id;
    this.key = stored.key;
    this.plan = stored.plan;
    this.journal = new Journal(stored.plan.sets, stored.entries);
    this.#context = context;
    this.#staging = new Staging(this.plan, this.journal.sets, context.clusterOf);
    for (const batch of this.journal.batches) {
      const job = context.repository.withKey(this.#keyOf(batch));
      this.#batchesByKey.set(this.#keyOf(batch), batch);
      if (job) this.jobs.set(batch.number, job);
    }
  }

  get publicId(): string {
    return `w${this.id}`;
  }

  get progress(): StepProgress[] {
    return (this.#progress ??= assess(this.plan, this.journal, (batch) => this.#segmentsOf(batch)));
  }

  get trouble(): string | null {
    return this.#outage ?? this.#troubles.values().next().value?.message ?? null;
  }

  /** Those with neither a job nor a completion. */
  get unsent(): Batch[] {
    return this.journal.batches.filter(
      ({ number }) => !this.jobs.has(number) && this.journal.completions.get(number)!.length === 0,
    );
  }

  get dueForPause(): Tracked[] {
    return dueForPause(this.journal, this.jobs);
  }

  /** Keeps the jobs that belong to this run. */
  see(jobs: JobRecord[]): void {
    for (const job of jobs) {
      const batch = this.#batchesByKey.get(job.own?.key ?? '');
      if (!batch) continue;
      this.jobs.set(batch.number, job);
      this.#changed();
    }
  }

  append(entries: JournalEntry[]): void {
    if (entries.length === 0 || this.#isClosed) return;
    this.#context.store(this, entries);
    for (const entry of entries) {
      this.journal.add(entry);
      if (entry.kind === 'batch') this.#batchesByKey.set(this.#keyOf(entry.batch), entry.batch);
    }
    this.#changed();
  }

  close(): void {
    this.#isClosed = true;
  }

  /** Does whatever is due. */
  advance(): void {
    const { plan, journal } = this;
    if (journal.end || this.#isClosed || this.#busy.has('ending')) return;
    this.#noteOutage();
    const failed = plan.steps[this.progress.findIndex(({ counts }) => counts.failed > 0)];
    if (failed && plan.stopsOnFailure && !journal.stop)
      this.append([
        {
          kind: 'stop',
          stop: { state: 'failed', cause: failed.name, reason: `Stopped, as ${failed.name} failed` },
        },
      ]);
    if (journal.stop) this.#staging.cancelTransfers();
    this.#withdrawNeedless();
    this.#holdOrRelease();

    if (journal.isPrepared)
      this.append(
        nextBatches(plan, journal, this.progress, Date.now()).map((batch) => ({ kind: 'batch', batch })),
      );
    else if (!journal.stop) this.#prepare();
    const { login: [onLogin] = [], jobs: [toSend] = [] } = Object.groupBy(this.unsent, (batch) =>
      this.#stepOf(batch).where === 'login' ? 'login' : 'jobs',
    );
    if (toSend) this.#send(toSend);
    if (onLogin) this.#runOnLoginNode(onLogin);
    const unread = journal.batches.find((batch) => this.#lacksCompletion(batch));
    if (unread) this.#inspect(unread);
    if (journal.isPrepared && !journal.isPaused)
      for (const step of dueListings(journal, this.progress)) this.#list(step);
    const [cleaning] = dueCleaning(plan, journal, this.progress);
    if (cleaning) this.#clean(cleaning);

    const counts = sumOf(this.progress);
    const isIdle =
      this.#busy.size === 0 &&
      !unread &&
      !cleaning &&
      !toSend &&
      !onLogin &&
      (journal.isPrepared || journal.stop);
    if (isIdle && openTasks(counts) === 0 && this.jobs.values().every(hasEnded))
      this.#end(finalState(counts, journal));
  }

  get #home(): RunCluster {
    return this.#context.clusterOf(this.plan.cluster.cluster);
  }

  /** A run ends also while its cluster is out of reach. Our next run there takes over a lock that stays. */
  #end(state: ReturnType<typeof finalState>): void {
    const work = async (): Promise<JournalEntry[]> => {
      await unlockFolder(this.#home, this).catch(() => {});
      return [{ kind: 'ended', state, at: state === 'cancelled' ? Date.now() : lastActivity(this) }];
    };
    this.#inBackground('ending', work, () => []);
  }

  #changed(): void {
    this.#progress = null;
    this.#context.onChange(this);
  }

  #noteOutage(): void {
    const { error } = this.#home.link;
    const outage = error && `${error.message} ${error.nextStep}`;
    if (outage !== this.#outage) this.#context.onChange(this);
    this.#outage = outage;
  }

  #keyOf({ number }: Batch): string {
    return digestOf([this.key, number]);
  }

  #stepOf({ steps }: Batch): PlannedStep {
    return this.plan.steps[steps[0]!]!;
  }

  #clusterFor(batch: Batch): RunCluster {
    return this.#context.clusterOf(placeOf(this.plan, this.#stepOf(batch)).cluster);
  }

  #segmentsOf(batch: Batch): Segment[] {
    const job = this.jobs.get(batch.number);
    if (job) return segmentsIn(job);
    return this.#stepOf(batch).where === 'login' ? [{ positions: ONLY_TASK, state: 'running' }] : [];
  }

  #lacksCompletion(batch: Batch): boolean {
    const ended = this.#segmentsOf(batch).filter(({ state }) => state === 'ended');
    const completed = ended.length > 0 ? this.journal.completedIn(batch) : [];
    return ended.some(({ positions }) => subtract(positions, completed).length > 0);
  }

  /** Takes jobs out of the queue once the run has stopped, or none of their tasks can run any more. */
  #withdrawNeedless(): void {
    const { stop, batches } = this.journal;
    const { progress } = this;
    const entries = batches.flatMap((batch): JobUpdate[] => {
      const job = this.jobs.get(batch.number);
      if (!job || job.stop || hasEnded(job)) return [];
      if (stop) return [{ id: job.id, event: { kind: 'stop', state: 'cancelled', reason: stop.reason } }];
      const isDead = batch.steps.every((step) =>
        rowsIn(batch).every((row) => progress[step]!.states[row] === 'skipped'),
      );
      return isDead
        ? [
            {
              id: job.id,
              event: { kind: 'stop', state: 'skipped', reason: 'A step that it needs did not succeed' },
            },
          ]
        : [];
    });
    this.#context.repository.record(entries);
  }

  #holdOrRelease(): void {
    const due = this.dueForPause;
    if (due.length === 0) return void this.#troubles.delete('pausing');
    const cluster = this.#context.clusterOf(due[0]!.job.cluster);
    const own = due.filter(({ job }) => job.cluster === cluster.record.name);
    this.#inBackground('pausing', () => this.#pauses.send(cluster, this.journal.isPaused, own), keepTrying);
  }

  /** One of each topic at a time. `giveUp` turns a lasting failure into entries. */
  #inBackground(
    topic: string,
    work: () => Promise<JournalEntry[]>,
    giveUp: (error: unknown, words: string) => JournalEntry[],
  ): void {
    if (this.#busy.has(topic) || (this.#troubles.get(topic)?.retryAt ?? 0) > performance.now()) return;
    this.#busy.add(topic);
    const wordsFor = (error: unknown): string => `${toFailure(error).message} ${toFailure(error).nextStep}`;
    void work()
      .catch((error: unknown) =>
        PASSING.includes(toFailure(error).code) ? Promise.reject(error) : giveUp(error, wordsFor(error)),
      )
      .then((entries) => {
        this.append(entries);
        this.#troubles.delete(topic);
      })
      .catch((error: unknown) =>
        this.#troubles.set(topic, { message: wordsFor(error), retryAt: performance.now() + RETRY_MS }),
      )
      .finally(() => {
        this.#busy.delete(topic);
        this.#changed();
      });
  }

  #prepare(): void {
    this.#inBackground(
      'preparing',
      async () => {
        await lockFolder(this.#home, this);
        await this.#staging.prepare();
        return [{ kind: 'prepared' }];
      },
      (_, words) => [
        {
          kind: 'stop',
          stop: { state: 'failed', cause: null, reason: `Its folder could not be prepared. ${words}` },
        },
      ],
    );
  }

  #withdrawn(batch: Batch, state: 'cancelled' | 'skipped', reason: string): JournalEntry[] {
    return asEntries([
      plainCompletion(batch, [[1, rowsIn(batch).length]], {
        state,
        reason,
        exitCode: null,
        isRefused: false,
      }),
    ]);
  }

  /** In order, as a batch may name earlier ones. */
  #send(batch: Batch): void {
    const { plan, journal } = this;
    const work = async (): Promise<JournalEntry[]> => {
      if (!journal.stop) await this.#staging.provideFor(batch);
      if (journal.stop) return this.#withdrawn(batch, 'cancelled', journal.stop.reason);
      if (this.#isClosed) return [];
      if (batch.after.some((number) => !this.jobs.has(number)))
        return this.#withdrawn(batch, 'skipped', 'A step that it needs was refused');
      const idsOf = (numbers: number[]): string[] =>
        numbers.flatMap((number) => this.jobs.get(number) ?? []).map(publicId);
      const cluster = this.#clusterFor(batch);
      const partOf = {
        run: this.publicId,
        workflow: plan.name,
        step: unitName(this.#stepOf(batch)),
        ...(isLastBatch(plan, journal.sets, batch) && { isLast: true as const }),
      };
      const links = { partOf, after: idsOf(batch.after), afterEnded: idsOf(batch.afterEnded) };
      this.see([
        enqueue(
          cluster,
          this.#keyOf(batch),
          batchRequest(plan, journal.sets, batch, cluster.scheduler.info, links),
          plan.callerEnvironment,
        ).job,
      ]);
      return [];
    };
    this.#inBackground('sending', work, (error) => asEntries([refusalCompletion(batch, error)]));
  }

  #runOnLoginNode(batch: Batch): void {
    const { plan, journal } = this;
    const work = async (): Promise<JournalEntry[]> => {
      if (!journal.stop) await this.#staging.provideFor(batch);
      if (journal.stop) return this.#withdrawn(batch, 'cancelled', journal.stop.reason);
      return asEntries(
        await new CompletionReader(plan, journal.sets, batch, this.#clusterFor(batch)).runOnLoginNode(),
      );
    };
    this.#inBackground('login', work, (error) => asEntries([refusalCompletion(batch, error)]));
  }

  #inspect(batch: Batch): void {
    const { plan, journal } = this;
    const reader = new CompletionReader(plan, journal.sets, batch, this.#clusterFor(batch));
    this.#inBackground(
      'inspecting',
      () => reader.inspect(this.jobs.get(batch.number)!, journal.completedIn(batch)).then(asEntries),
      // Without its completions the run could not say what failed, so it keeps trying.
      keepTrying,
    );
  }

  #list(step: number): void {
    const set = this.plan.steps[step]!.set!;
    const work = async (): Promise<JournalEntry[]> => {
      const rows = await this.#staging.list(step);
      refuseManyTasks(this.journal.sets.with(set, { ...this.journal.sets[set]!, rows }), this.plan.steps);
      if (rows.length > 0) return [{ kind: 'listed', set, rows }];
      const hint = this.plan.isInPlace
        ? ''
        : ' in the working folder; files from this computer go under upload';
      const reason = `No file matches ${this.journal.sets[set]!.files!.pattern}${hint}`;
      const since = this.#unlisted.get(step) ?? performance.now();
      this.#unlisted.set(step, since);
      // A shared file system may show them late.
      if (
        this.plan.steps[step]!.parents.length > 0 &&
        performance.now() - since < listingPlace(this.plan, step).lagSeconds * 1000
      )
        throw problem('timeout', `${reason} yet.`, 'Jobdeck looks again.');
      return [{ kind: 'fault', step, reason }];
    };
    this.#inBackground(`listing ${step}`, work, (_, reason) => [{ kind: 'fault', step, reason }]);
  }

  #clean(due: { step: number; rows: Ranges }): void {
    const cleaned: JournalEntry = { kind: 'cleaned', ...due };
    this.#inBackground(
      'cleaning',
      () => this.#staging.removeScratch(due.step, due.rows).then(() => [cleaned]),
      (_, words) => [
        cleaned,
        {
          kind: 'notice',
          text: `A scratch folder of ${this.plan.steps[due.step]!.name} was not removed. ${words}`,
        },
      ],
    );
  }
}
