import type { Cluster } from '../../shared/cluster.ts';
import type { Changes, ClientFunctions } from '../../shared/contract.ts';
import { asOfNow, publicId, summarize } from '../monitor/summary.ts';
import type { JobRecord } from '../store/records.ts';

const GATHER_MS = 40;

/** Tells watching clients what has changed since their snapshot, a burst at a time. */
export class Publisher {
  readonly watchers = new Set<ClientFunctions>();
  readonly #clusters: () => Cluster[];
  readonly #jobs = new Map<number, JobRecord>();
  #clustersSent = '';
  #isScheduled = false;

  constructor(clusters: () => Cluster[]) {
    this.#clusters = clusters;
  }

  add(watcher: ClientFunctions): void {
    this.watchers.add(watcher);
    // Its snapshot may differ from what the others were last sent.
    this.#clustersSent = '';
  }

  changed(jobs: JobRecord[] = []): void {
    if (this.watchers.size === 0) return;
    for (const job of jobs) this.#jobs.set(job.id, job);
    if (!this.#isScheduled) setTimeout(() => this.#publish(), GATHER_MS);
    this.#isScheduled = true;
  }

  #publish(): void {
    this.#isScheduled = false;
    const changes: Changes = {};
    const clusters = this.#clusters();
    const text = JSON.stringify(clusters);
    if (text !== this.#clustersSent) changes.clusters = clusters;
    this.#clustersSent = text;

    const { kept, removed } = Object.groupBy(this.#jobs.values(), ({ deletion }) =>
      deletion ? 'removed' : 'kept',
    );
    this.#jobs.clear();
    if (kept) changes.jobs = kept.map((job) => asOfNow(summarize(job)));
    if (removed) changes.removedJobIds = removed.map(publicId);
    if (Object.keys(changes).length > 0) this.watchers.forEach((watcher) => watcher.changed(changes));
  }
}
