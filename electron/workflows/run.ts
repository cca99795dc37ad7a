import { problem, toFailure } from '../../shared/failure.ts';
import { type Ranges, subtract } from '../../shared/ranges.ts';
import type { Entry as LedgerEntry, Ledger } from '../monitor/ledger.ts';
import { hasEnded, publicId } from '../monitor/summary.ts';
import type { JobRecord } from '../store/records.ts';
import { enqueue } from '../submission/enqueue.ts';
import { Chores, type RunSite } from './chores.ts';
import { batchRequest, unitName } from './job-request.ts';
import { type Batch, type Entry, Journal, type Report, rowsIn } from './journal.ts';
import { digestOf, placeOf, type Plan, type PlannedStep } from './model.ts';
import { dueCleaning, dueListings, nextBatches } from './next-steps.ts';
import { listingPlace } from './plan.ts';
import { assess, finalState, openTasks, type Segment, type StepProgress, sumOf } from './progress.ts';
import { ONLY_TASK, plainReport, refusalReport, Reporter, segmentsIn } from './reports.ts';

/** Failures that pass by themselves: the work is tried again, and meanwhile the run says why it waits. */
const PASSING = ['unreachable', 'timeout', 'storage', 'sign-in', 'host-key', 'shell'];
const RETRY_MS = 3000;

export interface RunContext {
  ledger: Ledger;
  siteOf: (cluster: string) => RunSite;
  /** Returns only once the entries are on disk. */
  store: (run: WorkflowRun, entries: Entry[]) => void;
  /** Asks for another `advance`, soon. */
  onChange: (run: WorkflowRun) => void;
}

const asEntries = (reports: Report[]): Entry[] => reports.map((report) => ({ kind: 'report', report }));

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
  readonly #chores: Chores;
  readonly #busy = new Set<string>();
  readonly #troubles = new Map<string, { message: string; retryAt: number }>();
  /** By step: since when its files have been looked for in vain. */
  readonly #unlisted = new Map<number, number>();
  #progress: StepProgress[] | null = null;
  #outage: string | null = null;
  #isClosed = false;

  constructor(stored: { id: number; key: string; plan: Plan; entries: Entry[] }, context: RunContext) {
    this.id = stored.id;
    this.key = stored.key;
    this.plan = stored.plan;
    this.journal = new Journal(stored.plan.sets, stored.entries);
    this.#context = context;
    this.#chores = new Chores(this.plan, this.journal.sets, context.siteOf);
    for (const batch of this.journal.batches) {
      const job = context.ledger.withKey(this.#keyOf(batch));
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

  /** Those with neither a job nor a report. */
  get unsent(): Batch[] {
    return this.journal.batches.filter(
      ({ number }) => !this.jobs.has(number) && this.journal.reports.get(number)!.length === 0,
    );
  }

  /** Takes note of those that are its own. */
  see(jobs: JobRecord[]): void {
    for (const job of jobs) {
      const batch = this.#batchesByKey.get(job.own?.key ?? '');
      if (!batch) continue;
      this.jobs.set(batch.number, job);
      this.#changed();
    }
  }

  append(entries: Entry[]): void {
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
    if (journal.end || this.#isClosed) return;
    this.#noteOutage();
    const failed = plan.steps[this.progress.findIndex(({ counts }) => counts.failed > 0)];
    if (failed && plan.stopsOnFailure && !journal.stop)
      this.append([
        {
          kind: 'stop',
          stop: { state: 'failed', cause: failed.name, reason: `Stopped, as ${failed.name} failed` },
        },
      ]);
    if (journal.stop) this.#chores.cancelTransfers();
    this.#withdrawNeedless();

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
    const unreported = journal.batches.find((batch) => this.#lacksReport(batch));
    if (unreported) this.#inspect(unreported);
    if (journal.isPrepared && !journal.isPaused)
      for (const step of dueListings(journal, this.progress)) this.#list(step);
    const [cleaning] = dueCleaning(plan, journal, this.progress);
    if (cleaning) this.#clean(cleaning);

    const counts = sumOf(this.progress);
    const isIdle =
      this.#busy.size === 0 &&
      !unreported &&
      !cleaning &&
      !toSend &&
      !onLogin &&
      (journal.isPrepared || journal.stop);
    if (isIdle && openTasks(counts) === 0 && this.jobs.values().every(hasEnded))
      this.append([{ kind: 'ended', state: finalState(counts, journal), at: Date.now() }]);
  }

  #changed(): void {
    this.#progress = null;
    this.#context.onChange(this);
  }

  #noteOutage(): void {
    const { error } = this.#context.siteOf(this.plan.cluster.cluster).link;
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

  #siteFor(batch: Batch): RunSite {
    return this.#context.siteOf(placeOf(this.plan, this.#stepOf(batch)).cluster);
  }

  #segmentsOf(batch: Batch): Segment[] {
    const job = this.jobs.get(batch.number);
    if (job) return segmentsIn(job);
    return this.#stepOf(batch).where === 'login' ? [{ positions: ONLY_TASK, state: 'running' }] : [];
  }

  #lacksReport(batch: Batch): boolean {
    const ended = this.#segmentsOf(batch).filter(({ state }) => state === 'ended');
    const reported = ended.length > 0 ? this.journal.reportedIn(batch) : [];
    return ended.some(({ positions }) => subtract(positions, reported).length > 0);
  }

  /** Takes jobs out of the queue once the run has stopped, or none of their tasks can run any more. */
  #withdrawNeedless(): void {
    const { stop, batches } = this.journal;
    const { progress } = this;
    const entries = batches.flatMap((batch): LedgerEntry[] => {
      const job = this.jobs.get(batch.number);
      if (!job || job.stop || hasEnded(job)) return [];
      if (stop) return [{ id: job.id, evidence: { kind: 'stop', state: 'cancelled', reason: stop.reason } }];
      const isDead = batch.steps.every((step) =>
        rowsIn(batch).every((row) => progress[step]!.states[row] === 'skipped'),
      );
      return isDead
        ? [
            {
              id: job.id,
              evidence: { kind: 'stop', state: 'skipped', reason: 'A step that it needs did not succeed' },
            },
          ]
        : [];
    });
    this.#context.ledger.record(entries);
  }

  /** One of each topic at a time. `giveUp` turns a lasting failure into entries. */
  #inBackground(
    topic: string,
    work: () => Promise<Entry[]>,
    giveUp: (error: unknown, words: string) => Entry[],
  ): void {
    if (this.#busy.has(topic) || (this.#troubles.get(topic)?.retryAt ?? 0) > Date.now()) return;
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
        this.#troubles.set(topic, { message: wordsFor(error), retryAt: Date.now() + RETRY_MS }),
      )
      .finally(() => {
        this.#busy.delete(topic);
        this.#changed();
      });
  }

  #prepare(): void {
    this.#inBackground(
      'preparing',
      () => this.#chores.prepare().then(() => [{ kind: 'prepared' }]),
      (_, words) => [
        {
          kind: 'stop',
          stop: { state: 'failed', cause: null, reason: `Its folder could not be prepared. ${words}` },
        },
      ],
    );
  }

  #withdrawn(batch: Batch, state: 'cancelled' | 'skipped', reason: string): Entry[] {
    return asEntries([
      plainReport(batch, [[1, rowsIn(batch).length]], { state, reason, exitCode: null, isRefused: false }),
    ]);
  }

  /** In order, as a batch may name earlier ones. */
  #send(batch: Batch): void {
    const { plan, journal } = this;
    const work = async (): Promise<Entry[]> => {
      if (!journal.stop) await this.#chores.provideFor(batch);
      if (journal.stop) return this.#withdrawn(batch, 'cancelled', journal.stop.reason);
      if (this.#isClosed) return [];
      if (batch.after.some((number) => !this.jobs.has(number)))
        return this.#withdrawn(batch, 'skipped', 'A step that it needs was refused');
      const idsOf = (numbers: number[]): string[] =>
        numbers.flatMap((number) => this.jobs.get(number) ?? []).map(publicId);
      const site = this.#siteFor(batch);
      const partOf = { run: this.publicId, workflow: plan.name, step: unitName(this.#stepOf(batch)) };
      const links = { partOf, after: idsOf(batch.after), afterEnded: idsOf(batch.afterEnded) };
      this.see([
        enqueue(site, this.#keyOf(batch), batchRequest(plan, journal.sets, batch, site.scheduler.info, links))
          .job,
      ]);
      return [];
    };
    this.#inBackground('sending', work, (error) => asEntries([refusalReport(batch, error)]));
  }

  #runOnLoginNode(batch: Batch): void {
    const { plan, journal } = this;
    const work = async (): Promise<Entry[]> => {
      if (!journal.stop) await this.#chores.provideFor(batch);
      if (journal.stop) return this.#withdrawn(batch, 'cancelled', journal.stop.reason);
      return asEntries(await new Reporter(plan, journal.sets, batch, this.#siteFor(batch)).runOnLoginNode());
    };
    this.#inBackground('login', work, (error) => asEntries([refusalReport(batch, error)]));
  }

  #inspect(batch: Batch): void {
    const { plan, journal } = this;
    const reporter = new Reporter(plan, journal.sets, batch, this.#siteFor(batch));
    this.#inBackground(
      'inspecting',
      () => reporter.inspect(this.jobs.get(batch.number)!, journal.reportedIn(batch)).then(asEntries),
      // Without its reports the run could not say what failed, so it keeps trying.
      (error) => {
        throw error;
      },
    );
  }

  #list(step: number): void {
    const set = this.plan.steps[step]!.set!;
    const work = async (): Promise<Entry[]> => {
      const rows = await this.#chores.list(step);
      if (rows.length > 0) return [{ kind: 'listed', set, rows }];
      const hint = this.plan.isInPlace
        ? ''
        : ' in the working folder; files from this computer go under upload';
      const reason = `No file matches ${this.journal.sets[set]!.files!.pattern}${hint}`;
      const since = this.#unlisted.get(step) ?? Date.now();
      this.#unlisted.set(step, since);
      // A shared file system may show them late.
      if (
        this.plan.steps[step]!.parents.length > 0 &&
        Date.now() - since < listingPlace(this.plan, step).lagSeconds * 1000
      )
        throw problem('timeout', `${reason} yet.`, 'Jobdeck looks again.');
      return [{ kind: 'fault', step, reason }];
    };
    this.#inBackground(`listing ${step}`, work, (_, reason) => [{ kind: 'fault', step, reason }]);
  }

  #clean(due: { step: number; rows: Ranges }): void {
    const cleaned: Entry = { kind: 'cleaned', ...due };
    this.#inBackground(
      'cleaning',
      () => this.#chores.removeScratch(due.step, due.rows).then(() => [cleaned]),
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
