import { isDeepStrictEqual } from 'node:util';
import { DAY_MS } from '../../shared/format/duration.ts';
import { messageOf } from '../../shared/model/failure.ts';
import { isFailure, isFinal, type Job } from '../../shared/model/job.ts';
import {
  countIn,
  MAX_LISTED_FAILURES,
  type Pipeline,
  type PipelineDetails,
} from '../../shared/model/pipeline.ts';
import { CANCEL } from '../jobs/advance.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { summarize } from '../jobs/summary.ts';
import type { PollStatus } from '../monitor/poll-status.ts';
import type { PipelineRecord, PipelineStore, StoredPipeline } from '../store/pipeline-store.ts';
import type { JobRecord } from '../store/records.ts';
import { Backlog } from './backlog.ts';
import { Grouping } from './grouping.ts';
import { LogWatcher } from './log-watcher.ts';
import type { PipelineEvent, PipelineEvents } from './events.ts';
import type { Run } from './run.ts';
import { adviceOn, failuresAmong, finalFailuresOf, localFailuresOf, triesOf } from './steps.ts';
import { summarizeRun } from './summary.ts';

/** As long as the job list goes back. */
export const KEPT_MS = 7 * DAY_MS;
const GATHER_MS = 20;
/** Summing up costs more for a large run, so it waits for more changes. */
const GATHER_MS_PER_JOB = 0.03;

export interface PolledCluster extends ClusterContext {
  readonly monitor: Pick<PollStatus, 'lastPollEnd' | 'hasPolled'>;
}

export interface Outlets {
  store: PipelineStore;
  nextId: () => number;
  publish: (changed: Pipeline[], removedIds: string[]) => void;
  announce: (event: PipelineEvent) => void;
}

/** Keeps the runs of one cluster up to date, stores them, and tells of their changes. */
export class ClusterPipelines {
  /** A cluster's session is replaced when its settings change. */
  cluster: PolledCluster;
  readonly #outlets: Outlets;
  readonly #grouping: Grouping;
  readonly #logWatcher: LogWatcher;
  readonly #backlog = new Backlog();
  readonly #summaries = new Map<Run, Pipeline>();
  readonly #saved = new WeakMap<Run, unknown>();
  /** Runs whose news waits for a look at the logs. */
  readonly #untold = new Set<Run>();
  /** The jobs up to this one have been examined. */
  #mark: number | null;
  #isMarkUnsaved = false;
  /** Silence counts only up to here, so that time with the laptop shut ends no run. */
  #lookedAt: number;
  #lookedAfterPoll = -Infinity;
  #looking: Promise<void> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #hasLooked = false;
  #isClosed = false;

  constructor(cluster: PolledCluster, outlets: Outlets) {
    this.cluster = cluster;
    this.#outlets = outlets;
    this.#grouping = new Grouping(cluster.record.name, outlets.nextId);
    this.#logWatcher = new LogWatcher(this.#grouping);
    this.#mark = outlets.store.markOf(cluster.record.name);
    this.#grouping.findsNews = this.#mark !== null;
    this.#lookedAt = cluster.record.checkedAt ?? Date.now();
    for (const job of outlets.store.outsideJobsAfter(
      cluster.record.name,
      this.#mark ?? 0,
      Date.now() - KEPT_MS,
    ))
      this.#backlog.add(job, true);
  }

  get runs(): ReadonlySet<Run> {
    return this.#grouping.runs;
  }

  restore(stored: StoredPipeline): Run {
    const run = this.#grouping.restore(stored);
    this.#summaries.set(run, this.#summarize(run));
    if (run.record.toldEnd === null) this.#untold.add(run);
    return run;
  }

  /** As of now. */
  list(): Pipeline[] {
    this.settle();
    return [...this.#summaries.values()];
  }

  details(run: Run): PipelineDetails {
    const [tries, head] = [triesOf(run), this.#headOf(run)];
    const live = tries.all.filter(({ job }) => !isFinal(job.state));
    const isLiveHead = head !== null && !isFinal(head.state);
    const idsOf = (areGuessed: boolean): string[] => [
      ...(isLiveHead && run.record.head!.isGuess === areGuessed ? [head.id] : []),
      ...live
        .filter(({ facts }) => (facts.proof === null && (run.isGuess || run.members.size > 1)) === areGuessed)
        .map(({ job }) => job.id),
    ];
    return {
      ...this.#summarize(run),
      failures: [...failuresAmong(tries.standing), ...localFailuresOf(run)].slice(0, MAX_LISTED_FAILURES),
      advice: adviceOn(tries),
      live: { known: idsOf(false), guessed: idsOf(true) },
    };
  }

  /** For what a user does, which is stored before it is answered. */
  change(run: Run, change: Partial<PipelineRecord>): void {
    this.#grouping.change(run, change);
    this.#save();
    this.settle();
  }

  jobsChanged(jobs: JobRecord[]): void {
    const headed = Map.groupBy(this.runs, ({ record }) => record.head?.job);
    for (const job of jobs) {
      const isNew = !job.own && job.id > (this.#mark ?? 0);
      if (isNew || this.#grouping.runOf(job.id)) this.#grouping.see(job);
      for (const run of headed.get(job.id) ?? []) this.#grouping.changed.add(run);
      this.#backlog.add(job.id, isNew || headed.has(job.id) || this.#grouping.runOf(job.id) !== undefined);
    }
    const size = this.#grouping.changed.values().reduce((sum, { members }) => sum + members.size, 0);
    if (this.#grouping.changed.size > 0)
      this.#timer ??= setTimeout(() => this.settle(), GATHER_MS + size * GATHER_MS_PER_JOB);
  }

  announcerOf(job: JobRecord): ReturnType<PipelineEvents['announcerOf']> {
    if (this.#grouping.runOf(job.id)?.record.isGrouped) return 'pipeline';
    const summary = summarize(job);
    const { state } = summary;
    const mayBelong = isFinal(state) || (!job.own && job.id > (this.#mark ?? 0));
    if (mayBelong && this.#backlog.has(job.id)) return 'undecided';
    if (!isFinal(state)) return 'job';
    const led = [...this.#summaries].filter(
      ([run, { isGrouped, head }]) =>
        isGrouped && head?.id === summary.id && !head.isGuess && !run.isOutlivedBy(summary),
    );
    // A head that fails while its jobs run on, or after they have all succeeded, is news of its own.
    return led.some(([{ record }, run]) => !isFailure(state) || (isFailure(run.state) && !record.toldByHead))
      ? 'pipeline'
      : 'job';
  }

  /** Resolves once the logs have been looked at since the last poll. */
  lookIfPolled(): Promise<void> {
    const { lastPollEnd, hasPolled } = this.cluster.monitor;
    if (!hasPolled || lastPollEnd === this.#lookedAfterPoll) return this.#looking;
    this.#lookedAfterPoll = lastPollEnd;
    // Polls that end during a slow look share the next one.
    const look = async (): Promise<void> =>
      lastPollEnd === this.#lookedAfterPoll ? this.#look() : undefined;
    return (this.#looking = this.#looking.then(look));
  }

  /** Stores and publishes what has changed. */
  settle(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#isClosed) return;
    const { changed } = this.#grouping;
    const [news, removed]: [Pipeline[], string[]] = [[], []];
    for (const run of changed) {
      if (!this.runs.has(run)) {
        if (this.#summaries.delete(run)) removed.push(run.id);
        continue;
      }
      if (run.live.size > 0) this.#grouping.change(run, { isNews: true });
      const summary = this.#summarize(run);
      if (!isDeepStrictEqual(summary, this.#summaries.get(run))) news.push(summary);
      this.#summaries.set(run, summary);
      this.#untold.add(run);
    }
    if (news.length + removed.length > 0) this.#outlets.publish(news, removed);
    const events = this.#hasLooked ? this.#dueEvents() : [];
    const cancelled = [...changed].filter(({ record }) => record.cancel === 'all');
    try {
      this.#save();
      changed.clear();
      for (const run of cancelled) this.#cancelLatecomers(run);
    } catch {
      // As on a full disk, which the cluster reports. What is not stored is still due the next time.
    }
    for (const event of events) this.#outlets.announce(event);
  }

  close(): void {
    this.settle();
    this.#isClosed = true;
  }

  async #look(): Promise<void> {
    if (this.#isClosed) return;
    const { cluster } = this;
    this.#backlog.lookBegins();
    const now = Date.now();
    this.settle();
    // One that has gone silent may yet log its end.
    const open = [...this.#summaries]
      .filter(
        ([run, { state, log }]) =>
          !isFinal(state) || (log && !run.record.log!.ending && this.#lookedAt - run.activeAt < DAY_MS),
      )
      .map(([run]) => run);
    // Accounting may list a run's shortest jobs only after its end, and with no folder to look in.
    const lacking = [...this.#summaries]
      .filter(([run, { unseenJobs }]) => unseenJobs > 0 && now - run.activeAt < DAY_MS)
      .map(([run]) => run);
    try {
      const { store } = this.#outlets;
      const mark = store.lastJobId();
      const ids = store.outsideJobsAfter(cluster.record.name, this.#mark ?? 0, now - KEPT_MS);
      await this.#logWatcher.look(cluster, ids, [...open, ...(ids.length > 0 ? lacking : [])]);
      this.#isMarkUnsaved ||= ids.length > 0 || this.#mark === null;
      this.#mark = mark;
      this.#lookedAt = now;
      this.#grouping.findsNews = true;
      cluster.warn('pipelines', null);
    } catch (error) {
      if (!this.#isClosed && cluster.monitor.hasPolled && open.length > 0)
        cluster.warn('pipelines', `The logs of pipelines could not be read. ${messageOf(error)}`);
    }
    this.#backlog.lookEnds();
    this.#hasLooked = true;
    // Time alone may have ended them.
    for (const run of open) this.#grouping.changed.add(run);
    this.settle();
    this.#forgetOld(now);
  }

  #forgetOld(now: number): void {
    const old = [...this.#summaries].filter(
      ([run, { state }]) => isFinal(state) && now - run.activeAt > KEPT_MS,
    );
    for (const [run] of old) {
      this.#grouping.forget(run);
      this.#summaries.delete(run);
    }
  }

  #headOf({ record: { head } }: Run): Job | null {
    const job = head && this.cluster.repository.get(head.job);
    return job && !job.deletion ? summarize(job) : null;
  }

  #summarize(run: Run): Pipeline {
    return summarizeRun(run, this.#headOf(run), this.#lookedAt);
  }

  #dueEvents(): PipelineEvent[] {
    const awaitsLook = ({ members, record: { head } }: Run): boolean =>
      (head !== null && this.#backlog.has(head.job)) || members.keys().some((job) => this.#backlog.has(job));
    const due = [...this.#untold].filter((run) => !awaitsLook(run));
    for (const run of due) this.#untold.delete(run);
    return due.flatMap((run): PipelineEvent[] => {
      const pipeline = this.#summaries.get(run);
      if (!pipeline) return [];
      const { toldEnd, toldByHead, isNews, isGrouped, cancel, head, log } = run.record;
      const headJob = head?.isGuess === false ? this.#headOf(run) : null;
      const headState = headJob?.state;
      const goesOn = pipeline.state === 'unknown' && headJob !== null && run.isOutlivedBy(headJob);
      const isWanted = isNews && isGrouped && !cancel && !goesOn;
      if (isFinal(pipeline.state)) {
        this.#grouping.change(run, { toldEnd: pipeline.state });
        const isNew = toldEnd === null || (toldEnd === 'unknown' && pipeline.state !== 'unknown');
        const isRepeat = toldByHead && pipeline.state === headState && log?.ending?.state !== 'failed';
        return isWanted && isNew && !isRepeat && !this.#wasCalledOff(run, pipeline)
          ? [{ kind: 'end', pipeline }]
          : [];
      }
      const failures = countIn(pipeline.counts, isFailure) > 0 ? finalFailuresOf(run, this.#lookedAt) : [];
      // A failure that was retried after all leaves the word to the next one.
      const toldFailure = run.record.toldFailure && (failures.length > 0 || !log);
      const failure = toldFailure
        ? undefined
        : failures.find(({ state }) => pipeline.tool !== 'dask' || state !== 'timed_out');
      this.#grouping.change(run, {
        toldEnd: null,
        toldFailure: toldFailure || failure !== undefined,
        toldByHead: Boolean(headState && isFailure(headState)),
      });
      return isWanted && failure ? [{ kind: 'first-failure', pipeline, failure }] : [];
    });
  }

  /** Whether the user has ended it by cancelling its head or its jobs in Jobdeck. */
  #wasCalledOff({ record: { head }, members }: Run, { state }: Pipeline): boolean {
    const ids = state === 'cancelled' ? [...(head ? [head.job] : []), ...members.keys()] : [];
    return ids.some((id) => this.cluster.repository.get(id)?.stop);
  }

  /** A tool may submit a few more jobs before it stops, and many if nobody stops it. */
  #cancelLatecomers({ live, members }: Run): void {
    const due = [...live].filter((id) => {
      const { job, facts } = members.get(id)!;
      return facts.proof !== null && !job.cancelRequested;
    });
    this.cluster.repository.record(due.map((id) => ({ id, event: CANCEL })));
  }

  #save(): void {
    const { changed, unsavedJobs } = this.#grouping;
    const { kept = [], removed = [] } = Object.groupBy(changed, (run) =>
      this.runs.has(run) ? 'kept' : 'removed',
    );
    const pipelines = kept
      // A live run is loaded at the next start, however long ago that was.
      .map((run) => ({
        run,
        record: run.record,
        activeAt: run.live.size > 0 ? Number.MAX_SAFE_INTEGER : run.activeAt,
      }))
      .filter(({ run, ...row }) => !isDeepStrictEqual(row, this.#saved.get(run)));
    const members = [...unsavedJobs].flatMap((job) => {
      const run = this.#grouping.runOf(job);
      return run ? { job, pipeline: run.record.id, facts: run.members.get(job)!.facts } : [];
    });
    const marks: [string, number][] = this.#isMarkUnsaved ? [[this.cluster.record.name, this.#mark!]] : [];
    if (pipelines.length + members.length + removed.length + marks.length === 0) return;
    this.#outlets.store.save({ pipelines, members, marks, removed: removed.map(({ record }) => record.id) });
    for (const { run, ...row } of pipelines) this.#saved.set(run, row);
    unsavedJobs.clear();
    this.#isMarkUnsaved = false;
  }
}
