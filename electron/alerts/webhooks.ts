import { noAddressYet, refuseMissingTopic } from '../../shared/api/webhook-change.ts';
import { DAY_MS } from '../../shared/format/duration.ts';
import { complaint } from '../../shared/format/shell.ts';
import { messageOf } from '../../shared/model/failure.ts';
import { jobNumber } from '../../shared/model/job.ts';
import { leadingJobOf } from '../../shared/model/pipeline.ts';
import { DEFAULT_WEBHOOK_CHOICES, serviceAt, type WebhookChange } from '../../shared/model/webhook.ts';
import type { RunSummary } from '../../shared/model/workflow.ts';
import { rootFolder } from '../jobs/cluster-context.ts';
import type { JobRepository } from '../jobs/repository.ts';
import { isLive } from '../jobs/summary.ts';
import type { PipelineEvent, PipelineEvents } from '../pipelines/events.ts';
import type { JobRecord, WebhookRecord } from '../store/records.ts';
import type { WebhookStore } from '../store/webhook-store.ts';
import { eventsOfJob, eventsOfPipeline, eventsOfRun, type WebhookEvent } from './events.ts';
import { installCommand, REMEMBER_MS } from './install.ts';
import { isConnected, Outbox, type WebhookCluster } from './outbox.ts';
import { nodeResultOf } from './webhook-test.ts';

const TICK_MS = 1000;
const RETRY_INSTALL_MS = 60_000;
/** Less than `REMEMBER_MS`, so that an event that has been forgotten is not news again. */
const NEWS_MS = 14 * DAY_MS;
/** Events that keep coming are gathered for at most this many ticks. */
const MAX_GATHER_TICKS = 5;

interface Sources {
  repository: JobRepository;
  clusters: () => WebhookCluster[];
  runs: { revision: number; list(): RunSummary[] };
  pipelines: PipelineEvents;
}

/** What is kept in memory for each cluster. */
interface Work {
  outbox: Outbox;
  sending: Promise<void> | null;
  gatheredTicks: number;
  installing: Promise<void>;
  /** The settings that were last taken to the cluster, and until when that holds. */
  installed: { settings: string; until: number } | null;
}

function withChange(before: WebhookRecord | null | undefined, change: WebhookChange): WebhookRecord {
  const address = change.address ? new URL(change.address).href : before?.address;
  if (!address) throw noAddressYet();
  const same = address === before?.address ? before : null;
  const isSameServer = before && new URL(before.address).origin === new URL(address).origin;
  const service = change.service ?? (isSameServer ? before.service : serviceAt(address));
  refuseMissingTopic(address, service);
  const { events, logLines, includesOutside } = before ?? DEFAULT_WEBHOOK_CHOICES;
  return {
    address,
    service,
    events: [...new Set(change.events ?? events)],
    logLines: change.logLines ?? logLines,
    includesOutside: change.includesOutside ?? includesOutside,
    since: before?.since ?? Date.now(),
    test: same?.service === service ? same.test : null,
  };
}

function isChosen({ events }: WebhookRecord, { kind, isEnd, isKnownToUser }: WebhookEvent): boolean {
  return !isKnownToUser && (events.includes(kind) || (isEnd && events.includes('end')));
}

/** Keeps each cluster's copy of its address up to date, notes events, and has them sent. */
export class Webhooks {
  readonly #store: WebhookStore<WebhookEvent>;
  readonly #sources: Sources;
  /** By the cluster's key, as its session is replaced when its login changes. */
  readonly #work = new Map<string, Work>();
  /** Since the last tick, by id. */
  readonly #changed = new Map<number, JobRecord>();
  readonly #timer = setInterval(() => this.#tick(), TICK_MS).unref();
  #pipelineEvents: PipelineEvent[] = [];
  #runs: { revision: number; byId: Map<string, RunSummary> } | null = null;
  #isClosed = false;

  constructor(store: WebhookStore<WebhookEvent>, sources: Sources) {
    this.#store = store;
    this.#sources = sources;
    const remember = (jobs: JobRecord[]): void => jobs.forEach((job) => this.#changed.set(job.id, job));
    remember(sources.repository.recent());
    sources.repository.subscribe(remember);
    sources.pipelines.subscribe((event) => this.#pipelineEvents.push(event));
  }

  /** Where jobs are known to be unable to call, so that their alerts stop when the engine does. */
  get clustersWithWaitingWork(): string[] {
    const { clusters, repository } = this.#sources;
    return clusters()
      .filter(({ record }) => record.webhook?.test?.node?.outcome === 'unreachable')
      .map(({ record }) => record.name)
      .filter((name) => repository.where(name, isLive).some(({ own }) => own));
  }

  change(cluster: WebhookCluster, change: WebhookChange): void {
    cluster.update({ webhook: withChange(cluster.record.webhook, change) });
    this.#workOf(cluster).outbox.wake();
  }

  remove(cluster: WebhookCluster): void {
    if (!cluster.record.webhook) return;
    cluster.update({ webhook: null });
    cluster.warn('alerts', null);
    this.#store.forget(cluster.record.name, Infinity);
  }

  /** Takes the address to the cluster, or from it. If that fails, the cluster warns, and it is tried again later. */
  install(cluster: WebhookCluster): Promise<void> {
    const work = this.#workOf(cluster);
    work.installed = { settings: this.#settingsOf(cluster), until: performance.now() + DAY_MS };
    return (work.installing = work.installing.then(() =>
      this.#install(cluster).then(
        () => cluster.warn('alert address', null),
        (error: unknown) => {
          work.installed &&= {
            ...work.installed,
            until: isConnected(cluster) ? performance.now() + RETRY_INSTALL_MS : 0,
          };
          cluster.warn(
            'alert address',
            `The settings for alerts have not reached the cluster, so its jobs go by the earlier ones until they do. ${messageOf(error)}`,
          );
        },
      ),
    ));
  }

  /** Waits for the calls under way, so that what became of them is stored. */
  async close(): Promise<void> {
    clearInterval(this.#timer);
    this.#isClosed = true;
    this.#tick();
    await Promise.all([...this.#work.values()].flatMap(({ sending }) => sending ?? []));
  }

  #workOf({ record }: WebhookCluster): Work {
    const work = this.#work.get(record.key) ?? {
      outbox: new Outbox(this.#store),
      sending: null,
      gatheredTicks: 0,
      installing: Promise.resolve(),
      installed: null,
    };
    this.#work.set(record.key, work);
    return work;
  }

  #isCurrent(cluster: WebhookCluster): boolean {
    return !this.#isClosed && this.#sources.clusters().includes(cluster);
  }

  #settingsOf({ record: { webhook, settings, host } }: WebhookCluster): string {
    return JSON.stringify([
      webhook && { ...webhook, test: null },
      settings.jobsFolder,
      settings.connection,
      host?.name,
    ]);
  }

  async #install(cluster: WebhookCluster): Promise<void> {
    const { webhook, name } = cluster.record;
    if (webhook === undefined) return;
    const output = await cluster.link.run(installCommand(cluster, webhook));
    if (output.status !== 0) throw new Error(complaint(output));
    if (!this.#isCurrent(cluster)) return;
    if (webhook) this.#store.forget(name, Date.now() - REMEMBER_MS);
    else if (cluster.record.webhook === null) cluster.update({ webhook: undefined });
  }

  #tick(): void {
    try {
      const clusters = this.#sources.clusters().filter(({ record }) => record.webhook !== undefined);
      const changedRuns = clusters.length > 0 ? this.#changedRuns() : [];
      for (const cluster of clusters) {
        const news = this.#note(cluster, changedRuns);
        if (!this.#isClosed) this.#advance(cluster, news);
      }
      for (const job of this.#changed.values())
        if (clusters.length === 0 || this.#announcerOf(job) !== 'undecided') this.#changed.delete(job.id);
      this.#pipelineEvents = [];
    } catch {
      // As on a full disk, which the cluster reports. What could not be stored is looked at again at the next tick.
      this.#runs = null;
    }
  }

  /** A head job of our own calls by itself, so its events always stand. */
  #announcerOf(job: JobRecord): ReturnType<PipelineEvents['announcerOf']> {
    return job.own ? 'job' : this.#sources.pipelines.announcerOf(job);
  }

  #changedRuns(): RunSummary[] {
    const { runs } = this.#sources;
    if (this.#runs?.revision === runs.revision) return [];
    const all = runs.list();
    this.#runs = { revision: runs.revision, byId: new Map(all.map((run) => [run.id, run])) };
    return all;
  }

  /** Returns how many events became due. Those that are not chosen are noted too, so that choosing them later brings no old news. */
  #note(cluster: WebhookCluster, runs: RunSummary[]): number {
    const { name, webhook } = cluster.record;
    if (!webhook) return 0;
    // The cluster's clock may be behind ours.
    const isNews = ({ at }: WebhookEvent, job?: JobRecord): boolean =>
      at > Date.now() - NEWS_MS && Math.max(at, job?.own ? job.createdAt : 0) >= webhook.since;
    const unlessLeftOut = (event: WebhookEvent, job: JobRecord, isLeftOut = false): WebhookEvent =>
      !isLeftOut && (job.own || webhook.includesOutside) ? event : { ...event, isKnownToUser: true };
    const ofJobs = [...this.#changed.values()]
      .filter((job) => job.cluster === name && this.#announcerOf(job) !== 'undecided')
      .flatMap((job) =>
        eventsOfJob(job, (id) => this.#runs?.byId.get(id))
          .filter((event) => isNews(event, job))
          .map((event) => unlessLeftOut(event, job, this.#announcerOf(job) === 'pipeline')),
      );
    const ofRuns = runs
      .filter((run) => run.cluster === name)
      .flatMap((run) => eventsOfRun(run, rootFolder(cluster)))
      .filter((event) => isNews(event));
    const ofPipelines = this.#pipelineEvents.flatMap((told) => {
      const leader = this.#sources.repository.get(jobNumber(leadingJobOf(told.pipeline)));
      return leader?.cluster === name
        ? eventsOfPipeline(told, leader)
            .filter((event) => isNews(event))
            .map((event) => unlessLeftOut(event, leader))
        : [];
    });
    return this.#store.note(name, [...ofJobs, ...ofRuns, ...ofPipelines], (event) =>
      isChosen(webhook, event),
    );
  }

  #advance(cluster: WebhookCluster, news: number): void {
    const work = this.#workOf(cluster);
    const { installed, outbox } = work;
    const isInstalled =
      installed?.settings === this.#settingsOf(cluster) && performance.now() < installed.until;
    if (!isInstalled && isConnected(cluster)) void this.install(cluster);
    const { webhook } = cluster.record;
    if (!webhook) return;
    this.#followTest(cluster, webhook);

    if (news > 0) outbox.wake();
    if (work.sending || !outbox.isDue || (news > 0 && ++work.gatheredTicks < MAX_GATHER_TICKS)) return;
    work.gatheredTicks = 0;
    work.sending = outbox
      .flush(cluster, () => (this.#isCurrent(cluster) && cluster.record.webhook) || null)
      .catch((error: unknown) => console.error('Alerts could not be sent:', error))
      .finally(() => (work.sending = null));
  }

  #followTest(cluster: WebhookCluster, webhook: WebhookRecord): void {
    const { test } = webhook;
    if (!test?.job || test.node) return;
    const node = nodeResultOf(cluster.repository.get(jobNumber(test.job)));
    if (node) cluster.update({ webhook: { ...webhook, test: { ...test, node } } });
  }
}
