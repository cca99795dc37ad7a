import { EventEmitter, once } from 'node:events';
import { problem } from '../../shared/model/failure.ts';
import type { RunSummary } from '../../shared/model/workflow.ts';
import type { JobRepository } from '../jobs/repository.ts';
import { iso } from '../jobs/summary.ts';
import type { RunStore } from '../store/run-store.ts';
import type { RunCluster } from './staging.ts';
import type { JournalEntry } from './journal.ts';
import { type Place, type Plan, stateFolder } from './model.ts';
import { needsEngine } from './progress.ts';
import { type RunContext, type StoredRun, WorkflowRun } from './run.ts';
import { summaryOf } from './views.ts';

/** Tasks that end within this time release their children together. */
const GATHER_MS = 50;
const TICK_MS = 3000;
const MAX_LISTED_RUNS = 200;

type Home = Pick<Plan, 'name'> & { cluster: Pick<Place, 'cluster' | 'folder'> };

export interface RunClusters {
  get(cluster: string): RunCluster;
}

/** All workflow runs: the live ones at work, and the ended ones on demand. */
export class Runs {
  readonly #store: RunStore<Plan, JournalEntry>;
  readonly #clusters: RunClusters;
  readonly #context: RunContext;
  readonly #live = new Map<number, WorkflowRun>();
  readonly #due = new Set<WorkflowRun>();
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #tick = setInterval(() => this.#live.forEach((run) => this.#advance(run)), TICK_MS);
  #gathering: NodeJS.Timeout | undefined;
  /** The ended run that was last asked for, as its tasks are asked for page by page. */
  #shown: WorkflowRun | null = null;
  #isClosed = false;
  /** Starts from the clock, so that no client mistakes that of an earlier engine for it. */
  revision = Date.now();

  constructor(store: RunStore<Plan, JournalEntry>, repository: JobRepository, clusters: RunClusters) {
    this.#store = store;
    this.#clusters = clusters;
    this.#context = {
      repository,
      clusterOf: (cluster) => clusters.get(cluster),
      store: (run, entries) => store.append(run.id, entries),
      onChange: (run) => this.#changed(run),
    };
    for (const id of store.liveIds()) this.#start(store.load(id)!);
    repository.subscribe((jobs) => this.#live.forEach((run) => run.see(jobs)));
  }

  /** Where runs would stand still without this engine. */
  get clustersWithWaitingWork(): string[] {
    const needsUs = ({ plan, journal, progress, unsent, dueForPause }: WorkflowRun): boolean =>
      unsent.length + dueForPause.length > 0 ||
      (!journal.isPaused && plan.steps.some((step, number) => needsEngine(step, progress[number]!)));
    return [...this.#live.values()].filter(needsUs).map(({ plan }) => plan.cluster.cluster);
  }

  /** The jobs of a paused run are not submitted. `run` is an id such as w3. */
  isPaused(run: string): boolean {
    return this.#context.repository.pausedRuns.has(run);
  }

  withKey(key: string): WorkflowRun | null {
    const id = this.#store.idOfKey(key);
    return id === undefined ? null : this.require(`w${id}`);
  }

  require(id: string): WorkflowRun {
    const number = /^w\d{1,15}$/.test(id) ? Number(id.slice(1)) : 0;
    const known = this.#live.get(number) ?? (this.#shown?.id === number ? this.#shown : null);
    if (known) return known;
    const stored = this.#store.load(number);
    if (!stored)
      throw problem(
        'not-found',
        `There is no run ${id}.`,
        'Use an id such as w3, as `jobdeck workflow list` shows them.',
      );
    return (this.#shown = new WorkflowRun(stored, this.#context));
  }

  list(): RunSummary[] {
    return this.#store.summaries(MAX_LISTED_RUNS).flatMap(({ id, summary }) => {
      const run = this.#live.get(id);
      return run ? summaryOf(run) : (summary ?? []);
    });
  }

  /** The run in this one's folder that wrote the records with that mark, if it is still among the listed ones. */
  withMark({ plan }: WorkflowRun, mark: number): WorkflowRun | null {
    const found = this.#store
      .summaries(MAX_LISTED_RUNS)
      .find(
        ({ summary }) =>
          summary?.startedAt === iso(mark) &&
          summary.name === plan.name &&
          summary.cluster === plan.cluster.cluster,
      );
    return found ? new WorkflowRun(this.#store.load(found.id)!, this.#context) : null;
  }

  /** The live run that keeps its records in the same folder. */
  rivalOf(plan: Home): WorkflowRun | undefined {
    const machineOf = ({ cluster }: Home): string =>
      this.#clusters.get(cluster.cluster).record.settings.connection.kind === 'local' ? '' : cluster.cluster;
    const homeOf = (other: Home): string =>
      [machineOf(other), other.cluster.folder, stateFolder(other)].join('\n');
    return this.#live
      .values()
      .find((run) => !run.journal.end && !this.#isOrphan(run) && homeOf(run.plan) === homeOf(plan));
  }

  formerUploads({ cluster, folder }: Place): string[] {
    return this.#store.formerUploads(cluster, folder);
  }

  ends(): [mark: number, end: number][] {
    return this.list().map(({ startedAt, endedAt }) => [
      Date.parse(startedAt),
      endedAt ? Date.parse(endedAt) : Infinity,
    ]);
  }

  add(key: string, plan: Plan): WorkflowRun {
    return this.#start({ id: this.#store.add(key, plan.cluster.cluster, plan), key, plan, entries: [] });
  }

  delete(run: WorkflowRun): void {
    if (!run.journal.end)
      throw problem('invalid', `${run.publicId} has not ended.`, 'Wait for it, or cancel it first.');
    this.#store.delete(run.id);
    this.#live.delete(run.id);
    this.#shown = null;
    this.#announce();
  }

  /** Resolves once the revision is another than this one, or `signal` aborts. */
  async changeSince(revision: number | undefined, signal: AbortSignal): Promise<void> {
    if (revision === this.revision) await once(this.#events, 'change', { signal }).catch(() => {});
  }

  close(): void {
    this.#isClosed = true;
    clearInterval(this.#tick);
    clearTimeout(this.#gathering);
    this.#live.forEach((run) => run.close());
  }

  #start(stored: StoredRun): WorkflowRun {
    const run = new WorkflowRun(stored, this.#context);
    this.#live.set(run.id, run);
    this.#changed(run);
    return run;
  }

  #changed(run: WorkflowRun): void {
    if (this.#isClosed) return;
    const { pausedRuns } = this.#context.repository;
    if (run.journal.isPaused) pausedRuns.add(run.publicId);
    else pausedRuns.delete(run.publicId);
    this.#due.add(run);
    this.#gathering ??= setTimeout(() => {
      this.#gathering = undefined;
      const due = [...this.#due];
      this.#due.clear();
      due.forEach((one) => this.#advance(one));
      this.#announce();
    }, GATHER_MS);
  }

  #announce(): void {
    this.revision++;
    this.#events.emit('change');
  }

  /** Its cluster has been removed, and its stored form with it. */
  #isOrphan({ key }: WorkflowRun): boolean {
    return this.#store.idOfKey(key) === undefined;
  }

  #advance(run: WorkflowRun): void {
    if (!this.#live.has(run.id)) return;
    try {
      if (this.#isOrphan(run)) run.close();
      else {
        run.advance();
        if (!run.journal.end) return;
        this.#store.finish(run.id, summaryOf(run));
      }
      this.#live.delete(run.id);
      this.#announce();
    } catch (error) {
      // What could not be stored has not happened, and is tried again at the next tick.
      console.error(`${run.publicId} could not go on:`, error);
    }
  }
}
