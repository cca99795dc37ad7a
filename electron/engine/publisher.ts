import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '../../shared/model/cluster.ts';
import type { Changes, ClientFunctions } from '../../shared/api/contract.ts';
import type { Job } from '../../shared/model/job.ts';
import { asOfNow, publicId, summarize } from '../jobs/summary.ts';
import type { JobRecord } from '../store/records.ts';

const GATHER_MS = 40;
/** A longer message would hold up the engine while it is written. */
const JOBS_PER_MESSAGE = 1000;

function nextBatch(jobs: Iterator<Job>): Job[] {
  const batch: Job[] = [];
  for (let next = jobs.next(); !next.done; next = jobs.next())
    if (batch.push(next.value) === JOBS_PER_MESSAGE) break;
  return batch;
}

const withoutCheck = (cluster: Cluster): Cluster => ({ ...cluster, checkedAt: null, checking: false });

/** Tells watching clients what has changed since their snapshot, a burst at a time. */
export class Publisher {
  readonly #watchers = new Set<ClientFunctions>();
  readonly #clusters: () => Cluster[];
  readonly #jobs = new Map<number, JobRecord>();
  #clustersSent: Cluster[] | null = null;
  #isScheduled = false;

  constructor(clusters: () => Cluster[]) {
    this.#clusters = clusters;
  }

  /** Returns the first of `jobs`, for the snapshot; the rest follow as changes. */
  add(watcher: ClientFunctions, jobs: Iterator<Job>): Job[] {
    this.#watchers.add(watcher);
    // Its snapshot may differ from what the others were last sent.
    this.#clustersSent = null;
    const take = (): Job[] => {
      const batch = nextBatch(jobs);
      if (batch.length === JOBS_PER_MESSAGE)
        setTimeout(() => this.#watchers.has(watcher) && watcher.changed({ jobs: take() }), GATHER_MS);
      return batch;
    };
    return take();
  }

  remove(watcher: ClientFunctions): void {
    this.#watchers.delete(watcher);
  }

  close(): void {
    this.#watchers.clear();
  }

  /** Tells every watcher at once, without gathering. */
  send(changes: Changes): void {
    for (const watcher of this.#watchers) watcher.changed(changes);
  }

  changed(jobs: JobRecord[] = []): void {
    // What was still due would be older than the next watcher's snapshot.
    if (this.#watchers.size === 0) return this.#jobs.clear();
    for (const job of jobs) this.#jobs.set(job.id, job);
    if (!this.#isScheduled) setTimeout(() => this.#publish(), GATHER_MS);
    this.#isScheduled = true;
  }

  #clusterChanges(): Changes {
    const before = this.#clustersSent;
    const clusters = this.#clusters();
    this.#clustersSent = structuredClone(clusters);
    if (!before || !isDeepStrictEqual(before.map(withoutCheck), this.#clustersSent.map(withoutCheck)))
      return { clusters };
    const checks = clusters
      .filter(
        ({ checkedAt, checking }, at) =>
          checkedAt !== before[at]!.checkedAt || checking !== before[at]!.checking,
      )
      .map(({ name, checkedAt, checking }) => [name, { checkedAt, checking }] as const);
    return checks.length > 0 ? { checks: Object.fromEntries(checks) } : {};
  }

  #publish(): void {
    this.#isScheduled = false;
    const changes = this.#clusterChanges();
    const due = [...this.#jobs.values().take(JOBS_PER_MESSAGE)];
    const { kept, removed } = Object.groupBy(due, ({ deletion }) => (deletion ? 'removed' : 'kept'));
    for (const { id } of due) this.#jobs.delete(id);
    if (this.#jobs.size > 0) this.changed();
    if (kept) changes.jobs = kept.map((job) => asOfNow(summarize(job)));
    if (removed) changes.removedJobIds = removed.map(publicId);
    if (Object.keys(changes).length > 0) this.send(changes);
  }
}
