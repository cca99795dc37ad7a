import { type Cluster, isStale } from '../../shared/model/cluster.ts';
import type { UserState } from '../../shared/api/notifications.ts';
import type { Settings } from '../../shared/model/settings.ts';
import {
  elapsedAt,
  hasPartsLeft,
  isFinal,
  type Job,
  jobNumber,
  type JobState,
} from '../../shared/model/job.ts';
import { leadingJobOf } from '../../shared/model/pipeline.ts';
import type { JobRepository } from '../jobs/repository.ts';
import { hasEnded, summarize } from '../jobs/summary.ts';
import type { PipelineEvent, PipelineEvents } from '../pipelines/events.ts';
import type { NotificationStore } from '../store/notification-store.ts';
import type { JobRecord } from '../store/records.ts';
import {
  JUST_SUBMITTED_MS,
  kindOfEnd,
  MAX_APART,
  notificationsOf,
  notificationsOfPipelines,
} from './wording.ts';

const CHECK_MS = 1000;
const FOLD_WITHIN_MS = 3_600_000;

/** A new run or a new limit earns a new warning. The tasks of an array share one. */
const runOf = (job: Job): string => `${job.limitSeconds} ${job.taskCounts ? '' : job.attempts}`;

/** Decides what the user is told about, and keeps the list. */
export class Notifier {
  readonly #store: NotificationStore;
  readonly #repository: JobRepository;
  readonly #pipelines: PipelineEvents;
  readonly #clusters: () => Cluster[];
  readonly #onChange: (state: UserState) => void;
  /** A second early, as schedulers cut their times to whole seconds. */
  readonly #startedAt = Date.now() - 1000;
  readonly #timer = setInterval(() => this.#check(), CHECK_MS).unref();
  /** All by job id. */
  readonly #states = new Map<number, JobState>();
  readonly #running = new Map<number, Job>();
  readonly #warned = new Map<string, string>();
  /** The kinds of alert that a live job has been told of. One that comes and goes is told once. */
  readonly #alerted = new Map<string, Set<string>>();
  readonly #ended = new Set<number>();
  #pipelineEvents: PipelineEvent[] = [];
  /** Sessions that have become ready since the last check. */
  readonly #ready = new Set<number>();
  /** When each cluster was last polled before this start. */
  readonly #knownUntil: Map<string, string | null>;
  #state: UserState;

  constructor(
    store: NotificationStore,
    repository: JobRepository,
    pipelines: PipelineEvents,
    clusters: () => Cluster[],
    onChange: (state: UserState) => void,
  ) {
    this.#store = store;
    this.#repository = repository;
    this.#pipelines = pipelines;
    this.#clusters = clusters;
    this.#onChange = onChange;
    this.#state = this.#load();
    this.#knownUntil = new Map(clusters().map(({ name, checkedAt }) => [name, checkedAt]));
    for (const record of repository.recent()) this.#remember(record);
    const warnings = this.#state.notifications.filter(({ kind }) => kind === 'time');
    for (const job of this.#running.values())
      if (
        warnings.some(({ jobIds, createdAt }) => jobIds.includes(job.id) && createdAt > (job.startedAt ?? ''))
      )
        this.#warned.set(job.id, runOf(job));
    for (const job of this.#running.values()) this.#noteAlerts(job);
    pipelines.subscribe((event) => this.#pipelineEvents.push(event));
    repository.subscribe((records) => {
      for (const record of records) {
        if (this.#hasJustEnded(record)) this.#ended.add(record.id);
        if (summarize(record).session?.isReady && !this.#running.get(record.id)?.session?.isReady)
          this.#ready.add(record.id);
        this.#remember(record);
      }
    });
  }

  get state(): UserState {
    return this.#state;
  }

  changeSettings(change: Partial<Settings>): Settings {
    this.#store.changeSettings(change);
    this.#publish();
    return this.#state.settings;
  }

  markRead(ids: number[]): void {
    this.#store.markRead(ids);
    this.#publish();
  }

  remove(ids: number[]): void {
    this.#store.remove(ids);
    this.#publish();
  }

  /** For after a cluster has been removed. */
  forgetRemovedJobs(): void {
    for (const id of this.#running.keys()) if (!this.#repository.get(id)) this.#running.delete(id);
    const isStored = (id: string): boolean => this.#repository.get(jobNumber(id)) !== null;
    this.remove(this.#state.notifications.filter(({ jobIds }) => !jobIds.some(isStored)).map(({ id }) => id));
  }

  /** One that came and went between two polls is news, also if Jobdeck was closed then. Imported history is not. */
  #wasMissed(record: JobRecord): boolean {
    const { submittedAt, endedAt } = summarize(record);
    const knownUntil = this.#knownUntil.get(record.cluster);
    if (submittedAt !== null && Date.parse(submittedAt) > this.#startedAt) return true;
    return record.createdAt > this.#startedAt && Boolean(endedAt && knownUntil && endedAt > knownUntil);
  }

  #publish(): void {
    this.#state = this.#load();
    this.#onChange(this.#state);
  }

  close(): void {
    clearInterval(this.#timer);
    this.#check(true);
  }

  #load(): UserState {
    return { settings: this.#store.settings(), notifications: this.#store.notifications() };
  }

  #remember(record: JobRecord): void {
    const job = summarize(record);
    this.#states.set(record.id, job.state);
    if (job.state === 'running' && job.runningSince && !job.cancelRequested)
      this.#running.set(record.id, job);
    else this.#running.delete(record.id);
    if (isFinal(job.state)) for (const told of [this.#warned, this.#alerted]) told.delete(job.id);
  }

  #noteAlerts({ id, alerts }: Job): void {
    for (const { kind } of alerts)
      this.#alerted.set(id, (this.#alerted.get(id) ?? new Set<string>()).add(kind));
  }

  /** Each with only the alerts that are news. */
  #jobsWithNewAlerts(): Job[] {
    return [...this.#running.values()]
      .filter(({ alerts }) => alerts.length > 0)
      .map((job) => ({
        ...job,
        alerts: job.alerts.filter(({ kind }) => !this.#alerted.get(job.id)?.has(kind)),
      }))
      .filter(({ alerts }) => alerts.length > 0);
  }

  #hasJustEnded(record: JobRecord): boolean {
    const { state } = summarize(record);
    const before = this.#states.get(record.id);
    if (!isFinal(state)) return false;
    if (before === undefined) return this.#wasMissed(record);
    return !isFinal(before) || (before === 'unknown' && state !== 'unknown');
  }

  #isWorthTelling(record: JobRecord, liveRuns: Set<string | undefined>): boolean {
    const { state, schedulerId, partOf } = summarize(record);
    if (!isFinal(state) || record.deletion || record.stop?.state === 'cancelled') return false;
    if (!partOf) return schedulerId !== null || Date.now() - record.createdAt > JUST_SUBMITTED_MS;
    // A workflow notifies when a step fails, and when the last has succeeded.
    return state === 'succeeded' ? !liveRuns.has(partOf.run) : state !== 'skipped';
  }

  #endedJobs(ended: JobRecord[]): Job[] {
    if (ended.length === 0) return [];
    const live = this.#repository.recent().filter((record) => !hasEnded(record));
    const liveRuns = new Set(live.map((record) => summarize(record).partOf?.run));
    return ended.filter((record) => this.#isWorthTelling(record, liveRuns)).map(summarize);
  }

  #jobsShortOfTime(now: number): Job[] {
    const share = this.#state.settings.warnAtPercent / 100;
    const short = [...this.#running.values()].filter((job) => {
      const used = elapsedAt(job, now)! / (job.limitSeconds || Infinity);
      return used >= share && used < 1 && !hasPartsLeft(job) && this.#warned.get(job.id) !== runOf(job);
    });
    const due = short.filter(
      ({ id }) => this.#pipelines.announcerOf(this.#repository.get(jobNumber(id))!) === 'job',
    );
    const clusters = due.length > 0 ? this.#clusters() : [];
    // On a cluster that does not answer, it may have ended long ago.
    return due.filter((job) =>
      clusters.some((cluster) => cluster.name === job.cluster && !isStale(cluster, job.server)),
    );
  }

  /** Jobs that a loop in a terminal has submitted end one by one. Once they make a group, their unread entries join it. */
  #unreadEndings(news: Job[], now: number): { ids: number[]; jobs: Job[] } {
    const isOutside = ({ origin }: Job): boolean => origin === 'outside';
    const endedJob = (id: string): Job[] => {
      const record = this.#repository.get(jobNumber(id));
      return record && hasEnded(record) && !record.deletion ? [summarize(record)] : [];
    };
    const unread = (news.some(isOutside) ? this.#state.notifications : [])
      .filter(
        ({ kind, isRead, createdAt, pipelineId }) =>
          kind === 'ended' && !pipelineId && !isRead && now - Date.parse(createdAt) < FOLD_WITHIN_MS,
      )
      .map(({ id, jobIds }) => ({ id, jobs: jobIds.flatMap(endedJob) }))
      .filter(({ jobs }) => jobs.some(isOutside));
    const jobs = unread.flatMap((entry) => entry.jobs).filter((job) => !news.includes(job));
    return jobs.length + news.length > MAX_APART
      ? { ids: unread.map(({ id }) => id), jobs }
      : { ids: [], jobs: [] };
  }

  #check(isLast = false): void {
    const now = Date.now();
    const isWanted = ({ origin }: Job): boolean => origin === 'jobdeck' || this.#state.settings.notifyOutside;
    try {
      const { job: alone = [], undecided = [] } = Object.groupBy(
        [...this.#ended].flatMap((id) => this.#repository.get(id) ?? []),
        (record) => this.#pipelines.announcerOf(record),
      );
      const runs = this.#pipelineEvents.filter(({ pipeline }) => {
        const leader = this.#repository.get(jobNumber(leadingJobOf(pipeline)));
        return leader && isWanted(summarize(leader));
      });
      const { ended = [], failed = [] } = Object.groupBy(
        this.#endedJobs(isLast ? [...alone, ...undecided] : alone).filter(isWanted),
        kindOfEnd,
      );
      const folded = this.#unreadEndings(ended, now);
      const short = this.#jobsShortOfTime(now).filter(isWanted);
      const alerted = this.#jobsWithNewAlerts();
      const notifications = [
        ...notificationsOf('ended', [...folded.jobs, ...ended], now),
        ...notificationsOf('time', short, now),
        ...notificationsOf('usage', alerted, now),
        ...notificationsOf(
          'ready',
          [...this.#ready].flatMap((id) => this.#running.get(id) ?? []),
          now,
        ),
        ...notificationsOf('failed', failed, now),
        ...notificationsOfPipelines(runs, now),
      ];
      if (notifications.length > 0) this.#store.add(notifications, folded.ids);
      this.#ended.clear();
      for (const { id } of undecided) this.#ended.add(id);
      this.#pipelineEvents = [];
      this.#ready.clear();
      for (const job of short) this.#warned.set(job.id, runOf(job));
      for (const job of alerted) this.#noteAlerts(job);
      if (notifications.length > 0) this.#publish();
    } catch {
      // As on a full disk, which the cluster reports. What could not be stored is still due at the next check.
    }
  }
}
