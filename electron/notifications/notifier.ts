import { type Cluster, isStale } from '../../shared/cluster.ts';
import type { Desk } from '../../shared/desk.ts';
import { elapsedAt, isFinal, type Job, type JobState } from '../../shared/job.ts';
import type { Ledger } from '../monitor/ledger.ts';
import { hasEnded, summarize } from '../monitor/summary.ts';
import type { DeskStore } from '../store/desk-store.ts';
import type { JobRecord } from '../store/records.ts';
import { kindOfEnd, notificationsOf } from './wording.ts';

const LOOK_MS = 1000;
/** A refusal this soon after submitting is the answer that the user is looking at. */
const ANSWER_MS = 5000;

/** A new run or a new limit earns a new warning. The tasks of an array share one. */
const runOf = (job: Job): string => `${job.limitSeconds} ${job.taskCounts ? '' : job.attempts}`;

/** Decides what the user is told about, and keeps the list. */
export class Notifier {
  readonly store: DeskStore;
  readonly #ledger: Ledger;
  readonly #clusters: () => Cluster[];
  readonly #onChange: (desk: Desk) => void;
  /** A second early, as schedulers cut their times to whole seconds. */
  readonly #startedAt = Date.now() - 1000;
  readonly #timer = setInterval(() => this.#look(), LOOK_MS).unref();
  /** All by job id. */
  readonly #states = new Map<number, JobState>();
  readonly #running = new Map<number, Job>();
  readonly #warned = new Map<string, string>();
  readonly #ended = new Set<number>();
  #desk: Desk;

  constructor(store: DeskStore, ledger: Ledger, clusters: () => Cluster[], onChange: (desk: Desk) => void) {
    this.store = store;
    this.#ledger = ledger;
    this.#clusters = clusters;
    this.#onChange = onChange;
    this.#desk = this.#load();
    for (const record of ledger.recent()) this.#remember(record);
    const warnings = this.#desk.notifications.filter(({ kind }) => kind === 'time');
    for (const job of this.#running.values())
      if (
        warnings.some(({ jobIds, createdAt }) => jobIds.includes(job.id) && createdAt > (job.startedAt ?? ''))
      )
        this.#warned.set(job.id, runOf(job));
    ledger.subscribe((records) => {
      for (const record of records) {
        if (this.#hasJustEnded(record)) this.#ended.add(record.id);
        this.#remember(record);
      }
    });
  }

  get desk(): Desk {
    return this.#desk;
  }

  /** Call after changing the store. */
  publish(): void {
    this.#desk = this.#load();
    this.#onChange(this.#desk);
  }

  close(): void {
    clearInterval(this.#timer);
    this.#look();
  }

  #load(): Desk {
    return { settings: this.store.settings(), notifications: this.store.notifications() };
  }

  #remember(record: JobRecord): void {
    const job = summarize(record);
    this.#states.set(record.id, job.state);
    if (job.state === 'running' && job.runningSince && !job.cancelRequested)
      this.#running.set(record.id, job);
    else this.#running.delete(record.id);
    if (isFinal(job.state)) this.#warned.delete(job.id);
  }

  #hasJustEnded(record: JobRecord): boolean {
    const { state, submittedAt } = summarize(record);
    const before = this.#states.get(record.id);
    if (!isFinal(state)) return false;
    // One that came and went between two polls is news. Imported history is not.
    if (before === undefined) return submittedAt !== null && Date.parse(submittedAt) > this.#startedAt;
    return !isFinal(before) || (before === 'unknown' && state !== 'unknown');
  }

  #isWorthTelling(record: JobRecord, liveRuns: Set<string | undefined>): boolean {
    const { state, schedulerId, partOf } = summarize(record);
    if (!isFinal(state) || record.deletion || record.stop?.state === 'cancelled') return false;
    if (!partOf) return schedulerId !== null || Date.now() - record.createdAt > ANSWER_MS;
    // A workflow speaks when a step fails, and when the last has succeeded.
    return state === 'succeeded' ? !liveRuns.has(partOf.run) : state !== 'skipped';
  }

  #endedJobs(): Job[] {
    if (this.#ended.size === 0) return [];
    const live = this.#ledger.recent().filter((record) => !hasEnded(record));
    const liveRuns = new Set(live.map((record) => summarize(record).partOf?.run));
    return [...this.#ended]
      .flatMap((id) => this.#ledger.get(id) ?? [])
      .filter((record) => this.#isWorthTelling(record, liveRuns))
      .map(summarize);
  }

  #jobsShortOfTime(now: number): Job[] {
    const share = this.#desk.settings.warnAtPercent / 100;
    const due = [...this.#running.values()].filter((job) => {
      const used = elapsedAt(job, now)! / (job.limitSeconds || Infinity);
      return used >= share && used < 1 && this.#warned.get(job.id) !== runOf(job);
    });
    const clusters = due.length > 0 ? this.#clusters() : [];
    // On a cluster that does not answer, it may have ended long ago.
    return due.filter((job) =>
      clusters.some((cluster) => cluster.name === job.cluster && !isStale(cluster, job.server)),
    );
  }

  #look(): void {
    const now = Date.now();
    const isWanted = ({ origin }: Job): boolean => origin === 'jobdeck' || this.#desk.settings.notifyOutside;
    try {
      const { ended = [], failed = [] } = Object.groupBy(this.#endedJobs().filter(isWanted), kindOfEnd);
      const short = this.#jobsShortOfTime(now).filter(isWanted);
      const news = [
        ...notificationsOf('ended', ended, now),
        ...notificationsOf('time', short, now),
        ...notificationsOf('failed', failed, now),
      ];
      if (news.length > 0) this.store.add(news);
      this.#ended.clear();
      for (const job of short) this.#warned.set(job.id, runOf(job));
      if (news.length > 0) this.publish();
    } catch {
      // As on a full disk, which the cluster reports. What could not be stored is still due at the next look.
    }
  }
}
