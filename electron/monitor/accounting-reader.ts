import { DAY_MS } from '../../shared/format/duration.ts';
import type { SchedulerRow } from '../../shared/model/scheduler-status.ts';
import { toFailure } from '../../shared/model/failure.ts';
import { plural } from '../../shared/format/words.ts';
import type { AccountingSelection } from '../schedulers/scheduler.ts';
import type { JobRecord } from '../store/records.ts';
import type { Tracked } from '../jobs/repository.ts';
import { cutArraysAmong } from './cut-arrays.ts';
import { applyListing, ListingReader } from './listings.ts';
import { type ClusterContext, targetOf, trackedIn } from '../jobs/cluster-context.ts';
import { awaitsOutcome, lastSubmission, summarize } from '../jobs/summary.ts';
import { isSought, type Patience } from '../jobs/task-facts.ts';
import { paced } from '../jobs/pace.ts';

/** Accounting may file an ending late, under the time at which it happened. */
const OVERLAP_MS = 600_000;
const SHORTEST_SPAN_MS = 2 * OVERLAP_MS;
const FIRST_PAUSE_MS = 5000;
const LONGEST_PAUSE_MS = 600_000;
/** One argument may be 128 KB at most. */
const IDS_PER_COMMAND = 10_000;

interface Reply {
  rows: SchedulerRow[];
  changes: number;
}

function isSoughtByToken(job: JobRecord): boolean {
  const { phase, doubt } = lastSubmission(job);
  return phase === 'unconfirmed' && !doubt?.needsDecision;
}

/** Asks what has ended since the stored mark, and then about whichever missing jobs that did not explain. */
export class AccountingReader {
  readonly #cluster: ClusterContext;
  /** Another server is asked only about our own missing jobs. */
  readonly #server: string | null;
  readonly #endings: ListingReader;
  #lastShown: SchedulerRow[] = [];
  /** Shrinks until the site accepts it. */
  #longestSpanMs = Infinity;
  #failures = 0;
  #pausedUntil = 0;
  #askedAboutUnknownAt = -Infinity;
  status: Patience['accounting'];

  constructor(cluster: ClusterContext, server: string | null = null) {
    this.#cluster = cluster;
    this.#server = server;
    this.#endings = new ListingReader(cluster);
    this.status = cluster.scheduler.accounting ? 'answered' : 'absent';
  }

  /** A fault of accounting is only a warning: the queue's listing stands without it. Returns how many jobs changed. */
  async read(clusterNow: number): Promise<number> {
    const cluster = this.#cluster;
    if (!cluster.scheduler.accounting || performance.now() < this.#pausedUntil) return 0;
    const topic = this.#server === null ? 'accounting fault' : `accounting fault of ${this.#server}`;
    try {
      if (this.#server !== null) this.status = 'answered';
      const endings = this.#server === null ? await this.#readEndings(clusterNow) : 0;
      const changes = endings + (await this.#readUnexplained());
      this.#failures = 0;
      cluster.warn(topic, null);
      return changes;
    } catch (error) {
      const failure = toFailure(error);
      if (failure.code === 'unreachable' || failure.code === 'storage') throw error;
      this.status = 'failing';
      const pauseMs = Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** this.#failures++);
      this.#pausedUntil = performance.now() + paced(cluster.record, pauseMs);
      cluster.warn(topic, `Accounting is not answering, so outcomes may come late. ${failure.message}`);
      return 0;
    }
  }

  /** Null where accounting is switched off. */
  async ask(selection: AccountingSelection, server: string | null): Promise<Reply | null> {
    const cluster = this.#cluster;
    const query = cluster.scheduler.accounting?.(targetOf(cluster, server), selection);
    const reader = 'ids' in selection || selection.endedBefore ? new ListingReader(cluster) : this.#endings;
    const parts = query && reader.read(query, await cluster.link.run(query));
    if (!parts) return null;
    const { changes } = await applyListing(cluster, 'accounting', server, parts, []);
    return { rows: parts.flatMap(({ rows }) => rows), changes };
  }

  async #readEndings(clusterNow: number): Promise<number> {
    const cluster = this.#cluster;
    // After a long absence only the last day is imported; jobs we knew of are asked about by id.
    const sinceMark = Math.max(
      clusterNow - DAY_MS,
      Math.min(cluster.record.accountedUntil ?? 0, clusterNow) - OVERLAP_MS,
    );
    // An unconfirmed job has no id to ask about, so its token is looked for back to when it was sent.
    const endedSince = cluster.repository
      .where(cluster.record.name, isSoughtByToken)
      .map((job) => clusterNow - (Date.now() - (lastSubmission(job).sent?.at ?? job.createdAt)) - OVERLAP_MS)
      .reduce((a, b) => Math.min(a, b), sinceMark);
    const reply = await this.#askInSpans(endedSince, clusterNow);
    this.status = reply ? 'answered' : 'absent';
    cluster.warn(
      'no accounting',
      reply
        ? null
        : 'This cluster keeps no accounting, so jobs submitted elsewhere may end with an unknown outcome.',
    );
    if (!reply) {
      this.#pausedUntil = performance.now() + paced(cluster.record, LONGEST_PAUSE_MS);
      return 0;
    }
    this.#warnOfForgotten(reply.rows, endedSince);
    // What ended before this window was never read if it is the first, or follows a long absence.
    const hasGap = (cluster.record.accountedUntil ?? 0) < endedSince;
    const ids = hasGap ? cutArraysAmong(cluster.repository.recent(cluster.record.name), endedSince) : [];
    const rest = ids.length > 0 ? await this.ask({ ids }, null) : null;
    const accountedSince = hasGap ? endedSince : (cluster.record.accountedSince ?? endedSince);
    cluster.update({ accountedSince, accountedUntil: clusterNow });
    return reply.changes + (rest?.changes ?? 0);
  }

  /** One query, unless the site has refused so long a span. */
  async #askInSpans(endedSince: number, clusterNow: number): Promise<Reply | null> {
    const replies: Reply[] = [];
    for (let start = endedSince; start < clusterNow;) {
      const end = Math.min(clusterNow, start + this.#longestSpanMs);
      try {
        const reply = await this.ask(
          { endedSince: start, ...(end < clusterNow && { endedBefore: end }) },
          null,
        );
        if (!reply) return null;
        replies.push(reply);
        start = end;
      } catch (error) {
        if (toFailure(error).code !== 'refused' || end - start <= SHORTEST_SPAN_MS) throw error;
        this.#longestSpanMs = Math.ceil((end - start) / 2);
      }
    }
    return {
      rows: replies.flatMap(({ rows }) => rows),
      changes: replies.reduce((sum, { changes }) => sum + changes, 0),
    };
  }

  #warnOfForgotten(rows: SchedulerRow[], endedSince: number): void {
    const shown = new Set(rows.map(({ schedulerId }) => schedulerId));
    const forgotten = new Set(
      this.#lastShown
        .filter((row) => (row.status.endedAt ?? 0) > endedSince && !shown.has(row.schedulerId))
        .map((row) => row.schedulerId),
    );
    // Keeping the older rows keeps the warning up until those jobs have left the window.
    if (forgotten.size === 0) this.#lastShown = rows;
    const examples = [...forgotten].slice(0, 3).join(', ');
    this.#cluster.warn(
      'forgotten',
      forgotten.size === 0
        ? null
        : `Accounting no longer shows ${plural(forgotten.size, 'job')} that it showed before (such as ${examples}). Jobdeck keeps what it saw; the site’s database may have been purged or reset.`,
    );
  }

  async #readUnexplained(): Promise<number> {
    if (this.status === 'absent') return 0;
    const { repository, record } = this.#cluster;
    const retryUnknown = performance.now() - this.#askedAboutUnknownAt >= OVERLAP_MS;
    if (retryUnknown) this.#askedAboutUnknownAt = performance.now();
    const isUnexplained = ({ job, submission }: Tracked): boolean =>
      submission.schedulerId !== null &&
      (submission.tasks.some(isSought) || (retryUnknown && summarize(job).state === 'unknown'));

    const ids = trackedIn(repository.where(record.name, awaitsOutcome))
      .filter((tracked) => tracked.submission.server === this.#server && isUnexplained(tracked))
      .flatMap(({ submission }) => submission.schedulerId ?? []);
    let changes = 0;
    while (ids.length > 0) {
      const reply = await this.ask({ ids: ids.splice(0, IDS_PER_COMMAND) }, this.#server);
      if (!reply) this.status = 'absent';
      changes += reply?.changes ?? 0;
    }
    return changes;
  }
}
