import { messageOf, toFailure } from '../../shared/failure.ts';
import { plural } from '../../shared/words.ts';
import type { HandoverEvent } from '../monitor/handover.ts';
import { type Entry, handover } from '../monitor/ledger.ts';
import type { Monitor } from '../monitor/monitor.ts';
import type { Site } from '../monitor/site.ts';
import { isLive, lastSubmission, liveSubmissions } from '../monitor/summary.ts';
import type { JobRecord } from '../store/records.ts';
import { precedence, skipEntries } from './after.ts';
import { answerIn, type Parcel, submitCommand } from './claim.ts';
import { inputsReason } from './job-files.ts';
import { unmetParent } from './parents.ts';
import { prepare, type Prepared } from './prepare.ts';

const MAX_REQUESTS = 4;
/** A request costs the login node as many processes as a job does, so a backlog shares them. */
const MAX_JOBS_PER_REQUEST = 10;
/** Lets a burst of submissions finish before the queue is asked about them. */
const POLL_DELAY_MS = 1000;
/** Jobs that we cannot see may also count towards a site's limit. */
const LIMIT_RETRY_MS = 300_000;

const hasParents = (job: JobRecord): boolean => Boolean(job.own?.request.after.length);
const isUnsent = (job: JobRecord): boolean => ['waiting', 'sending'].includes(lastSubmission(job).phase);

interface SiteLimit {
  reason: string;
  retryAt: number;
  /** The most live jobs seen since the refused job was sent; fewer means there may be room. */
  liveJobs: number;
}

interface Outgoing extends Parcel {
  job: JobRecord;
}

/** Hands waiting jobs over, oldest first, a few at a time and within the cluster's limits. */
export class Dispatcher {
  readonly #site: Site;
  readonly #monitor: Monitor;
  readonly #onSent: (error?: unknown) => void;
  /** By job id: the request that carries it. */
  readonly #inFlight = new Map<number, Promise<void>>();
  readonly #siteLimits = new Map<string, SiteLimit>();
  /** By job id, once known. */
  readonly #limitGroups = new Map<number, string>();
  /** By job id: those that wait for a poll to tell more of a parent. */
  readonly #awaitingNews = new Map<number, { reason: string; checkedAt: number | null }>();
  /** One while the scheduler refuses or is slow, as the rest of a request would only come back untried. */
  #jobsPerRequest = MAX_JOBS_PER_REQUEST;
  #lastUnansweredAt = 0;

  constructor(site: Site, monitor: Monitor, onSent: (error?: unknown) => void) {
    this.#site = site;
    this.#monitor = monitor;
    this.#onSent = onSent;
  }

  /** `obstacle` is why the cluster cannot be reached, if that is known. */
  pump(obstacle: string | null): void {
    const { ledger, record } = this.#site;
    ledger.record(skipEntries(this.#site, ledger.where(record.name, hasParents)));
    if (ledger.where(record.name, isUnsent).length === 0) return;
    const live = ledger.where(record.name, isLive);
    const idle = Map.groupBy(
      live.filter((job) => job.own && !this.#inFlight.has(job.id)),
      (job) => lastSubmission(job).phase,
    );
    const entries: Entry[] = (idle.get('sending') ?? []).map((job) =>
      handover(job, { kind: 'unanswered', reason: 'Jobdeck stopped while submitting it' }),
    );
    const handedOver = live.filter((job) => lastSubmission(job).phase === 'accepted').length;
    const isRecovering = this.#lastUnansweredAt > (record.checkedAt ?? 0);
    let used = live.reduce((sum, job) => sum + this.#occupied(job), 0);
    const ready: JobRecord[] = [];

    for (const job of idle.get('waiting') ?? []) {
      const { server } = lastSubmission(job);
      const ownReason =
        (ledger.pausedRuns.has(job.own?.request.partOf?.run ?? '') ? 'Its workflow is paused' : null) ??
        inputsReason(job) ??
        this.#parentReason(job) ??
        this.#siteLimitReason(job, handedOver);
      const needed = ownReason ? 0 : this.#occupied(job, 1) - this.#occupied(job);
      used += needed;
      const outage = obstacle ?? (isRecovering ? 'Waiting for the scheduler to answer again' : null);
      const isReached = this.#monitor.reaches(server);
      const reason =
        (server === null ? outage : isReached ? null : (outage ?? `Waiting for ${server} to answer`)) ??
        ownReason ??
        (needed > 0 ? this.#capReason(used) : null);
      if (reason !== lastSubmission(job).reason) entries.push(handover(job, { kind: 'delayed', reason }));
      if (reason === null && isReached) ready.push(job);
    }
    ledger.record(entries);
    for (const jobs of this.#nextRequests(ready)) this.#start(jobs, handedOver);
  }

  async drain(): Promise<void> {
    await Promise.all(this.#inFlight.values());
  }

  get #cap(): number {
    const { record, scheduler } = this.#site;
    return record.settings.maxActiveJobs ?? (scheduler.info.hasQueue ? Infinity : (record.host?.cpus ?? 1));
  }

  /** Its share of the cap, with `more` further submissions. In a queue, all the pieces of an array are one job. */
  #occupied(job: JobRecord, more = 0): number {
    if (!job.own) return 0;
    const { phase, resources } = lastSubmission(job);
    const isGoingIn =
      phase === 'sending' || phase === 'unconfirmed' || (phase === 'waiting' && this.#inFlight.has(job.id));
    const count = liveSubmissions(job).length + Number(isGoingIn) + more;
    return this.#site.scheduler.info.hasQueue
      ? Math.min(1, count)
      : count * Math.min(this.#cap, resources.cpus ?? 1);
  }

  #capReason(used: number): string | null {
    if (used <= this.#cap) return null;
    return this.#site.scheduler.info.hasQueue
      ? `At your limit of ${plural(this.#cap, 'job')} in this cluster’s queue`
      : `Waiting for a free slot (${plural(this.#cap, 'slot')} in all)`;
  }

  #parentReason(job: JobRecord): string | null {
    const awaited = this.#awaitingNews.get(job.id);
    if (awaited?.checkedAt === this.#site.record.checkedAt) return awaited.reason;
    const turn = precedence(this.#site, job);
    return 'reason' in turn ? turn.reason : null;
  }

  #siteLimitReason(job: JobRecord, liveJobs: number): string | null {
    const limit = this.#siteLimits.get(this.#limitGroups.get(job.id) ?? '\0');
    if (!limit) return null;
    limit.liveJobs = Math.max(limit.liveJobs, liveJobs);
    return liveJobs < limit.liveJobs || Date.now() >= limit.retryAt ? null : limit.reason;
  }

  /** Few jobs go one to a request. Of many, one request's worth is prepared at a time, which keeps the thread free. */
  #nextRequests(ready: JobRecord[]): JobRecord[][] {
    const free = MAX_REQUESTS - new Set(this.#inFlight.values()).size;
    if (free <= 0) return [];
    if (this.#siteLimits.size > 0) return this.#inFlight.size === 0 && ready[0] ? [[ready[0]]] : [];
    if (ready.length <= MAX_REQUESTS) return ready.slice(0, free).map((job) => [job]);
    return [ready.slice(0, Math.min(this.#jobsPerRequest, Math.ceil(ready.length / MAX_REQUESTS)))];
  }

  #start(jobs: JobRecord[], liveJobs: number): void {
    // Deferred, so that the jobs count as in flight before anything is recorded of them.
    const sending = Promise.resolve()
      .then(() => this.#send(jobs, liveJobs))
      .then(
        () => undefined,
        (error: unknown) => error,
      )
      .then((error) => {
        for (const { id } of jobs) this.#inFlight.delete(id);
        this.#onSent(error);
      });
    for (const { id } of jobs) this.#inFlight.set(id, sending);
  }

  /** Null where the job cannot go after all. */
  async #prepare(job: JobRecord): Promise<Outgoing | null> {
    const site = this.#site;
    const keepBack = (event: HandoverEvent): null => {
      site.ledger.record([handover(job, event)]);
      return null;
    };
    const turn = precedence(site, job);
    if ('reason' in turn) return null;
    let prepared: Prepared;
    try {
      prepared = prepare(site, job.own!, lastSubmission(job), {
        ...turn,
        cancelled: job.taskStop?.indexes ?? [],
      });
    } catch (error) {
      return keepBack({
        kind: 'answered',
        outcome: { kind: 'refused', failure: toFailure(error) },
        clusterTime: null,
      });
    }
    const { limitGroup } = prepared.plan;
    const isNewToGroup = !this.#limitGroups.has(job.id);
    this.#limitGroups.set(job.id, limitGroup);
    // The next round holds it back with the rest of its group, without asking the scheduler.
    if (isNewToGroup && this.#siteLimits.has(limitGroup)) return null;

    const { checkedAt } = site.record;
    const obstacle = await unmetParent(site, this.#monitor.poll.accounting, prepared.plan);
    if (obstacle?.kind === 'delayed') {
      if (!this.#awaitingNews.has(job.id)) this.#monitor.askEarly('user');
      this.#awaitingNews.set(job.id, { reason: obstacle.reason, checkedAt });
    } else this.#awaitingNews.delete(job.id);
    return obstacle ? keepBack(obstacle) : { job, prepared, request: job.own!.request };
  }

  /** Comes before anything is sent. Returns those that no cancel has overtaken. */
  #commit(candidates: Outgoing[]): Outgoing[] {
    const { ledger } = this.#site;
    const unchanged = candidates.filter(({ job }) => ledger.get(job.id)?.taskStop === job.taskStop);
    ledger.record(
      unchanged.map(({ job, prepared: { command, wrapper, piece, plan } }) => {
        const planned = { ...piece, description: plan.description, server: plan.server };
        return handover(job, { kind: 'sending', command, wrapper, planned });
      }),
    );
    return unchanged.filter(({ job }) => lastSubmission(ledger.get(job.id)!).phase === 'sending');
  }

  async #send(jobs: JobRecord[], liveJobs: number): Promise<void> {
    const site = this.#site;
    const candidates = await Promise.all(jobs.map((job) => this.#prepare(job)));
    const parcels = this.#commit(candidates.filter((candidate) => candidate !== null));
    if (parcels.length === 0) return;
    const events = await site.link.run(submitCommand(site, parcels)).then(
      (output) => parcels.map(({ prepared }) => answerIn(site, output, prepared.token, prepared.workdir)),
      (error: unknown) =>
        parcels.map((): HandoverEvent => ({ kind: 'unanswered', reason: messageOf(error) })),
    );
    const wentWell = events.every((event) => event.kind === 'answered' && event.outcome.kind === 'accepted');
    this.#jobsPerRequest = wentWell ? Math.min(MAX_JOBS_PER_REQUEST, this.#jobsPerRequest + 1) : 1;
    site.ledger.record(parcels.map(({ job }, position) => handover(job, events[position]!)));
    parcels.forEach(({ job, prepared }, position) =>
      this.#learnFrom(events[position]!, job, prepared.plan.limitGroup, liveJobs + position),
    );
  }

  #learnFrom(event: HandoverEvent, job: JobRecord, limitGroup: string, liveJobs: number): void {
    if (event.kind === 'untried') return;
    const { ledger } = this.#site;
    const outcome = event.kind === 'answered' ? event.outcome : null;
    if (outcome?.kind === 'over-limit') {
      const reason = lastSubmission(ledger.get(job.id) ?? job).reason ?? outcome.reason;
      this.#siteLimits.set(limitGroup, { reason, retryAt: Date.now() + LIMIT_RETRY_MS, liveJobs });
      return;
    }
    if (outcome?.kind === 'parent-gone')
      this.#awaitingNews.set(job.id, {
        reason: `Waiting to learn what became of a parent (${outcome.reason})`,
        checkedAt: this.#site.record.checkedAt,
      });
    this.#limitGroups.delete(job.id);
    if (outcome?.kind === 'accepted') this.#siteLimits.delete(limitGroup);
    if (!outcome || (outcome.kind === 'unclear' && outcome.transient)) this.#lastUnansweredAt = Date.now();
    if (outcome?.kind !== 'refused') this.#monitor.askEarly('user', POLL_DELAY_MS);
  }
}
