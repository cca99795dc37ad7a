import { messageOf, toFailure } from '../../shared/failure.ts';
import { plural } from '../../shared/words.ts';
import type { HandoverEvent } from '../monitor/handover.ts';
import { type Entry, handover } from '../monitor/ledger.ts';
import type { Monitor } from '../monitor/monitor.ts';
import type { Site } from '../monitor/site.ts';
import { isLive, lastSubmission, liveSubmissions } from '../monitor/summary.ts';
import type { JobRecord } from '../store/records.ts';
import { precedence, skipEntries } from './after.ts';
import { answerIn, submitCommand } from './claim.ts';
import { inputsReason } from './job-files.ts';
import { unmetParent } from './parents.ts';
import { prepare, type Prepared } from './prepare.ts';

const MAX_IN_FLIGHT = 4;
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

/** Hands waiting jobs over, oldest first, a few at a time and within the cluster's limits. */
export class Dispatcher {
  readonly #site: Site;
  readonly #monitor: Monitor;
  readonly #onSent: (error?: unknown) => void;
  readonly #inFlight = new Map<number, Promise<void>>();
  readonly #siteLimits = new Map<string, SiteLimit>();
  /** By job id, once known. */
  readonly #limitGroups = new Map<number, string>();
  /** By job id: those that wait for a poll to tell more of a parent. */
  readonly #awaitingNews = new Map<number, { reason: string; checkedAt: number | null }>();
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
      if (
        reason === null &&
        isReached &&
        this.#inFlight.size < (this.#siteLimits.size > 0 ? 1 : MAX_IN_FLIGHT)
      )
        this.#start(job, handedOver);
    }
    ledger.record(entries);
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

  #start(job: JobRecord, liveJobs: number): void {
    // Deferred, so that the job counts as in flight before anything is recorded of it.
    const sending = Promise.resolve()
      .then(() => this.#send(job, liveJobs))
      .then(
        () => undefined,
        (error: unknown) => error,
      )
      .then((error) => {
        this.#inFlight.delete(job.id);
        this.#onSent(error);
      });
    this.#inFlight.set(job.id, sending);
  }

  async #send(job: JobRecord, liveJobs: number): Promise<void> {
    const site = this.#site;
    const note = (event: HandoverEvent): boolean => site.ledger.record([handover(job, event)]) > 0;
    const turn = precedence(site, job);
    if ('reason' in turn) return;
    let prepared: Prepared;
    try {
      prepared = prepare(site, job.own!, lastSubmission(job), {
        ...turn,
        cancelled: job.taskStop?.indexes ?? [],
      });
    } catch (error) {
      note({ kind: 'answered', outcome: { kind: 'refused', failure: toFailure(error) }, clusterTime: null });
      return;
    }
    const { limitGroup } = prepared.plan;
    const isNewToGroup = !this.#limitGroups.has(job.id);
    this.#limitGroups.set(job.id, limitGroup);
    // The next round holds it back with the rest of its group, without asking the scheduler.
    if (isNewToGroup && this.#siteLimits.has(limitGroup)) return;

    const { checkedAt } = site.record;
    const obstacle = await unmetParent(site, this.#monitor.poll.accounting, prepared.plan);
    if (obstacle?.kind === 'delayed') {
      if (!this.#awaitingNews.has(job.id)) this.#monitor.askEarly('user');
      this.#awaitingNews.set(job.id, { reason: obstacle.reason, checkedAt });
    } else this.#awaitingNews.delete(job.id);
    if (obstacle) return void note(obstacle);
    // Committed before anything is sent. It is turned down if a cancel came first.
    const { command, wrapper, piece, plan } = prepared;
    const planned = { ...piece, description: plan.description, server: plan.server };
    if (
      site.ledger.get(job.id)?.taskStop !== job.taskStop ||
      !note({ kind: 'sending', command, wrapper, planned })
    )
      return;

    const event = await site.link.run(submitCommand(site, prepared, job.own!.request)).then(
      (output) => answerIn(site, output, prepared.token, prepared.workdir),
      (error: unknown): HandoverEvent => ({ kind: 'unanswered', reason: messageOf(error) }),
    );
    note(event);
    this.#learnFrom(event, job, limitGroup, liveJobs);
  }

  #learnFrom(event: HandoverEvent, job: JobRecord, limitGroup: string, liveJobs: number): void {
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
