import { DAY_MS } from '../../shared/format/duration.ts';
import { type Failure, problem } from '../../shared/model/failure.ts';
import { type Job, jobNumber } from '../../shared/model/job.ts';
import type { JobStore } from '../store/job-store.ts';
import type { JobRecord, SubmissionRecord } from '../store/records.ts';
import { advance, type JobEvent } from './advance.ts';
import { isDuplicate, newlyIdentified } from './duplicates.ts';
import type { SubmitEvent } from './submit-events.ts';
import type { Observation } from './submission-facts.ts';
import { asOfNow, hasEnded, lastSubmission, publicId, summarize } from './summary.ts';

const ENDED_JOBS_IN_SNAPSHOT = 2000;

export interface JobUpdate {
  id: number;
  event: JobEvent;
}

/** One submission of one job. */
export interface Tracked {
  job: JobRecord;
  submission: SubmissionRecord;
}

type JobTest = (job: JobRecord) => boolean;

export type NewJob = Pick<JobRecord, 'cluster' | 'own' | 'submissions'>;

export function submitUpdate(job: JobRecord, event: SubmitEvent): JobUpdate {
  return { id: job.id, event: { kind: 'submit', submission: lastSubmission(job).number, event } };
}

/** For a job that cannot go, though nothing has been sent. */
export function refusedUpdate(job: JobRecord, failure: Failure): JobUpdate {
  return submitUpdate(job, { kind: 'answered', outcome: { kind: 'refused', failure }, clusterTime: null });
}

export function observed({ job, submission }: Tracked, observation: Observation): JobUpdate {
  return { id: job.id, event: { kind: 'observation', submission: submission.number, observation } };
}

export function awaitsFinishing(job: JobRecord): boolean {
  return (
    job.finished === null &&
    job.deletion === null &&
    hasEnded(job) &&
    job.submissions.some(({ sent }) => sent)
  );
}

/** A job that never ran has left nothing, and files of the same names would be another job's. */
export function awaitsFetching(job: JobRecord): boolean {
  if (!job.own?.request.files?.fetchTo || job.finished?.fetchWarnings || job.deletion) return false;
  const { state, startedAt } = summarize(job);
  return job.own.request.outputs.length > 0 && hasEnded(job) && (startedAt !== null || state === 'succeeded');
}

/** A job whose outcome is unknown may still be running. */
export function awaitsSharing(job: JobRecord): boolean {
  if (job.codeState !== 'placed' || job.deletion) return false;
  return hasEnded(job) && !awaitsFinishing(job) && summarize(job).state !== 'unknown';
}

/** When the job ended; null while it is live or leaves us work to do. */
export function settledAt(job: JobRecord): number | null {
  if (
    !hasEnded(job) ||
    awaitsFinishing(job) ||
    awaitsFetching(job) ||
    awaitsSharing(job) ||
    job.deletion === 'requested'
  )
    return null;
  const { endedAt } = summarize(job);
  if (endedAt) return Date.parse(endedAt);
  return lastSubmission(job).tasks.reduce(
    (latest, task) => Math.max(latest, task.missing?.since ?? 0),
    job.createdAt,
  );
}

/** Every change to a job goes through here: first to SQLite, and only then to memory and to listeners. */
export class JobRepository {
  readonly #store: JobStore;
  /** Live jobs and those of the last day; older ones are loaded on demand. */
  readonly #recent = new Map<number, JobRecord>();
  /** The recent jobs that pass each test that `where` has been given. */
  readonly #selections = new Map<JobTest, Map<number, JobRecord>>();
  readonly #listeners = new Set<(changed: JobRecord[]) => void>();
  /** Workflow runs, such as `w3`, whose waiting jobs are kept back. */
  readonly pausedRuns = new Set<string>();
  #lastId: number;

  constructor(store: JobStore) {
    this.#store = store;
    this.#lastId = store.lastId();
    for (const job of store.loadAll(store.recentIds(Date.now() - DAY_MS))) this.#recent.set(job.id, job);
  }

  subscribe(listener: (changed: JobRecord[]) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  get(id: number): JobRecord | null {
    return this.#recent.get(id) ?? this.#store.load(id);
  }

  /** Nothing has happened to the job since this record was read. */
  isCurrent(job: JobRecord): boolean {
    return this.#recent.get(job.id) === job;
  }

  /** By the id that users see. */
  require(id: string): JobRecord {
    const job = /^j\d{1,15}$/.test(id) ? this.get(jobNumber(id)) : null;
    if (job && !job.deletion) return job;
    // Such as Slurm's 42_7, Grid Engine's 42.7 or LSF's 42[7].
    const ofArray = id.replace(/[_.[]\d+\]?$/, '');
    const meant = this.recent().filter((other) => {
      const { schedulerIds, taskCounts } = summarize(other);
      return !other.deletion && (schedulerIds.includes(id) || (taskCounts && schedulerIds.includes(ofArray)));
    });
    const places = meant.map((other) => `${publicId(other)} on ${other.cluster}`).join(' or ');
    throw problem(
      'not-found',
      `There is no job ${id}.`,
      places
        ? `That is the scheduler’s id of ${id === ofArray ? '' : 'a task of '}${places}. For the whole job, use ${meant.map(publicId).join(' or ')}.`
        : /^p\d+$/.test(id)
          ? `That is a pipeline’s id. Use \`jobdeck pipelines show ${id}\` or \`jobdeck pipelines cancel ${id}\`.`
          : 'Use an id such as j12, as `jobdeck jobs` lists them.',
    );
  }

  /** The job that was stored first. */
  firstOf(cluster: string): JobRecord | null {
    const id = this.#store.firstId(cluster);
    return id === undefined ? null : this.get(id);
  }

  withKey(key: string): JobRecord | null {
    const id = this.#store.idOfKey(key);
    return id === undefined ? null : this.get(id);
  }

  /** Newest first. With a null `cluster`, of all clusters. */
  withSchedulerId(cluster: string | null, schedulerId: string): Tracked[] {
    return this.#store.idsOfSchedulerId(cluster, schedulerId).flatMap((id) => {
      const job = this.get(id)!;
      return job.submissions
        .filter((submission) => submission.schedulerId === schedulerId)
        .map((submission) => ({ job, submission }));
    });
  }

  /** Oldest first. */
  recent(cluster?: string): JobRecord[] {
    return [...this.#recent.values()].filter((job) => (cluster ?? job.cluster) === job.cluster);
  }

  /**
   * As `recent().filter(test)`, but kept up to date, so that frequent questions cost nothing for the jobs they are not about.
   * `test` must be a constant, and depend on the job alone.
   */
  where(cluster: string, test: JobTest): JobRecord[] {
    const passing =
      this.#selections.get(test) ??
      new Map(
        this.recent()
          .filter(test)
          .map((job) => [job.id, job]),
      );
    this.#selections.set(test, passing);
    return [...passing.values()].filter((job) => job.cluster === cluster).toSorted((a, b) => a.id - b.id);
  }

  /** Live jobs and those that ended in the last day. */
  list(cluster?: string): Job[] {
    this.forgetOld();
    return this.recent(cluster)
      .filter((job) => !job.deletion)
      .map((job) => asOfNow(summarize(job)));
  }

  /** What a page lists: recent jobs, the newest first, then the last that ended before. Each is read only when its turn comes. */
  *listed(): Generator<Job> {
    for (const id of [...this.#recent.keys()].toReversed()) {
      const job = this.#recent.get(id);
      if (job && !job.deletion) yield asOfNow(summarize(job));
    }
    for (const job of this.#store.lastEnded(ENDED_JOBS_IN_SNAPSHOT))
      if (!this.#recent.has(jobNumber(job.id))) yield job;
  }

  /** The latest ended jobs of this name, newest first. */
  latestRuns(cluster: string, name: string, limit: number): Job[] {
    return this.#store.latestRuns(cluster, name, limit);
  }

  /** `updates` to other jobs are stored in the same transaction, so that a crash leaves both or neither. */
  add(jobs: NewJob[], updates: JobUpdate[] = []): JobRecord[] {
    const records = this.#numbered(jobs);
    this.#commit([...records.map((record) => ({ record, previous: null })), ...this.#changes(updates)]);
    return records;
  }

  /** Like `add`, but those that ended before `before` go to SQLite alone: no subscriber needs to hear of them. */
  archive(jobs: NewJob[], before: number): void {
    const { old = [], recent = [] } = Object.groupBy(this.#numbered(jobs), (record) =>
      (settledAt(record) ?? Infinity) < before ? 'old' : 'recent',
    );
    this.#save(old.map((record) => ({ record, previous: null })));
    this.#commit(recent.map((record) => ({ record, previous: null })));
  }

  #numbered(jobs: NewJob[]): JobRecord[] {
    const blank = {
      createdAt: Date.now(),
      stop: null,
      taskStop: null,
      finished: null,
      results: null,
      dismissed: false,
      deletion: null,
    };
    return jobs.map((job) => ({ id: ++this.#lastId, ...blank, ...job }));
  }

  /** Applies all updates in one transaction, and returns how many jobs changed. */
  record(updates: JobUpdate[]): number {
    const changes = this.#changes(updates);
    this.#commit(changes);
    return changes.length;
  }

  #changes(updates: JobUpdate[]): { record: JobRecord; previous: JobRecord }[] {
    const now = Date.now();
    const changes = new Map<number, { record: JobRecord; previous: JobRecord }>();
    for (const { id, event } of updates) {
      const change = changes.get(id);
      const current = change?.record ?? this.get(id);
      if (!current) continue;
      const record = advance(current, event, now);
      if (record !== current) changes.set(id, { record, previous: change?.previous ?? current });
    }
    for (const { record, previous } of changes.values())
      for (const submission of newlyIdentified(record, previous))
        for (const { job } of this.withSchedulerId(record.cluster, submission.schedulerId!))
          if (isDuplicate(job, submission))
            changes.set(job.id, { record: advance(job, { kind: 'merged' }, now), previous: job });
    return [...changes.values()];
  }

  /** From memory only. */
  forgetOld(): void {
    const oldest = Date.now() - DAY_MS;
    for (const job of this.#recent.values()) if ((settledAt(job) ?? Infinity) < oldest) this.#forget(job);
  }

  /** From memory; the store drops them with their cluster. */
  forgetCluster(cluster: string): void {
    for (const job of this.recent(cluster)) this.#forget(job);
  }

  #forget({ id }: JobRecord): void {
    for (const jobs of [this.#recent, ...this.#selections.values()]) jobs.delete(id);
  }

  #save(changes: { record: JobRecord; previous: JobRecord | null }[]): void {
    this.#store.save(
      changes.map((change) => ({
        ...change,
        summary: summarize(change.record),
        settledAt: settledAt(change.record),
      })),
    );
  }

  #commit(changes: { record: JobRecord; previous: JobRecord | null }[]): void {
    if (changes.length === 0) return;
    this.#save(changes);
    const records = changes.map(({ record }) => record);
    for (const record of records) {
      this.#recent.set(record.id, record);
      for (const [test, passing] of this.#selections)
        if (test(record)) passing.set(record.id, record);
        else passing.delete(record.id);
    }
    for (const listener of this.#listeners) listener(records);
  }
}
