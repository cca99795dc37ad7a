import { problem } from '../../shared/model/failure.ts';
import { jobNumber } from '../../shared/model/job.ts';
import type { Pipeline } from '../../shared/model/pipeline.ts';
import type { JobRepository } from '../jobs/repository.ts';
import type { PipelineStore } from '../store/pipeline-store.ts';
import type { JobRecord } from '../store/records.ts';
import { ClusterPipelines, KEPT_MS, type Outlets, type PolledCluster } from './cluster-pipelines.ts';
import type { PipelineEvent, PipelineEvents } from './events.ts';
import type { Run } from './run.ts';

/** Other tools' runs, on all clusters. */
export class Pipelines implements PipelineEvents {
  readonly #outlets: Outlets;
  readonly #clusters: () => PolledCluster[];
  /** By the cluster's key, as a removed cluster's name may be given to another. */
  readonly #byCluster = new Map<string, ClusterPipelines>();
  readonly #listeners = new Set<(event: PipelineEvent) => void>();
  #isClosed = false;

  constructor(
    store: PipelineStore,
    repository: JobRepository,
    clusters: () => PolledCluster[],
    publish: Outlets['publish'],
  ) {
    let lastId = store.lastId();
    this.#clusters = clusters;
    this.#outlets = {
      store,
      publish,
      nextId: () => ++lastId,
      announce: (event) => this.#listeners.forEach((listener) => listener(event)),
    };
    for (const id of store.idsSince(Date.now() - KEPT_MS).toReversed()) this.#restore(id);
    repository.subscribe((changed) => {
      for (const [cluster, jobs] of Map.groupBy(changed, (job) => job.cluster))
        this.#on(cluster)?.jobsChanged(jobs);
    });
  }

  subscribe(listener: (event: PipelineEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  announcerOf(job: JobRecord): ReturnType<PipelineEvents['announcerOf']> {
    return this.#on(job.cluster)?.announcerOf(job) ?? 'job';
  }

  /** Call whenever a cluster has changed. Resolves once the logs have been looked at since each cluster's last poll. */
  async catchUp(cluster?: string): Promise<void> {
    const chosen = this.#all().filter(
      (one) => (cluster ?? one.cluster.record.name) === one.cluster.record.name,
    );
    await Promise.all(chosen.map((one) => one.lookIfPolled()));
  }

  /** Live runs and those of the last week, oldest first. */
  list(): Pipeline[] {
    return this.#all()
      .flatMap((one) => one.list())
      .toSorted((a, b) => jobNumber(a.id) - jobNumber(b.id));
  }

  require(id: string): { owner: ClusterPipelines; run: Run } {
    for (const owner of this.#all()) for (const run of owner.runs) if (run.id === id) return { owner, run };
    const older = /^p\d{1,15}$/.test(id) && this.#restore(jobNumber(id));
    if (older) return older;
    throw problem(
      'not-found',
      `There is no pipeline ${id}.`,
      'Use an id such as p3, as `jobdeck pipelines` lists them.',
    );
  }

  close(): void {
    for (const one of this.#byCluster.values()) one.close();
    this.#isClosed = true;
  }

  #restore(id: number): { owner: ClusterPipelines; run: Run } | null {
    const stored = this.#outlets.store.load(id);
    const owner = stored?.members[0] && this.#on(stored.record.cluster);
    return owner ? { owner, run: owner.restore(stored) } : null;
  }

  #on(cluster: string): ClusterPipelines | undefined {
    return this.#all().find((one) => one.cluster.record.name === cluster);
  }

  #all(): ClusterPipelines[] {
    // The last notifications still ask who tells of a job.
    if (this.#isClosed) return [...this.#byCluster.values()];
    const clusters = this.#clusters();
    for (const [key, one] of this.#byCluster) {
      if (clusters.some(({ record }) => record.key === key)) continue;
      one.close();
      this.#byCluster.delete(key);
      const ids = Array.from(one.runs, ({ id }) => id);
      if (ids.length > 0) this.#outlets.publish([], ids);
    }
    return clusters.map((cluster) => {
      const one = this.#byCluster.get(cluster.record.key) ?? new ClusterPipelines(cluster, this.#outlets);
      this.#byCluster.set(cluster.record.key, one);
      one.cluster = cluster;
      return one;
    });
  }
}
