import type { SchedulerRow } from '../../shared/evidence.ts';
import { toFailure } from '../../shared/failure.ts';
import { plural } from '../../shared/words.ts';
import type { AccountingSelection } from '../schedulers/scheduler.ts';
import { DAY_MS, type Tracked } from './ledger.ts';
import { applyListing, ListingReader } from './listings.ts';
import { type Site, targetOf, trackedIn } from './site.ts';
import { awaitsOutcome, summarize } from './summary.ts';
import { isSought, type Patience } from './task-facts.ts';

/** Accounting may file an ending late, under the time at which it happened. */
const OVERLAP_MS = 600_000;
const FIRST_PAUSE_MS = 5000;
const LONGEST_PAUSE_MS = 600_000;
/** One argument may be 128 KB at most. */
const IDS_PER_COMMAND = 10_000;

/** Asks what has ended since the stored mark, and then about whichever missing jobs that did not explain. */
export class AccountingReader {
  readonly #site: Site;
  /** Another server is asked only about our own missing jobs. */
  readonly #server: string | null;
  readonly #endings: ListingReader;
  #lastShown: SchedulerRow[] = [];
  #failures = 0;
  #pausedUntil = 0;
  #askedAboutUnknownAt = 0;
  status: Patience['accounting'];

  constructor(site: Site, server: string | null = null) {
    this.#site = site;
    this.#server = server;
    this.#endings = new ListingReader(site);
    this.status = site.scheduler.accounting ? 'answered' : 'absent';
  }

  /** A fault of accounting is only a warning: the queue's answers stand without it. Returns how many jobs changed. */
  async read(clusterNow: number): Promise<number> {
    const site = this.#site;
    if (!site.scheduler.accounting || Date.now() < this.#pausedUntil) return 0;
    const topic = this.#server === null ? 'accounting fault' : `accounting fault of ${this.#server}`;
    try {
      if (this.#server !== null) this.status = 'answered';
      const endings = this.#server === null ? await this.#readEndings(clusterNow) : 0;
      const changes = endings + (await this.#readUnexplained());
      this.#failures = 0;
      site.warn(topic, null);
      return changes;
    } catch (error) {
      const failure = toFailure(error);
      if (failure.code === 'unreachable' || failure.code === 'storage') throw error;
      this.status = 'failing';
      this.#pausedUntil = Date.now() + Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** this.#failures++);
      site.warn(topic, `Accounting is not answering, so outcomes may come late. ${failure.message}`);
      return 0;
    }
  }

  /** Null where accounting is switched off. */
  async ask(
    selection: AccountingSelection,
    server: string | null,
  ): Promise<{ rows: SchedulerRow[]; changes: number } | null> {
    const site = this.#site;
    const query = site.scheduler.accounting?.(targetOf(site, server), selection);
    const reader = 'ids' in selection ? new ListingReader(site) : this.#endings;
    const parts = query && (await reader.read(query, await site.link.run(query)));
    if (!parts) return null;
    const { changes } = await applyListing(site, 'accounting', server, parts, []);
    return { rows: parts.flatMap(({ rows }) => rows), changes };
  }

  async #readEndings(clusterNow: number): Promise<number> {
    const site = this.#site;
    // After a long absence only the last day is imported; jobs we knew of are asked about by id.
    const endedSince = Math.max(
      clusterNow - DAY_MS,
      Math.min(site.record.accountedUntil ?? 0, clusterNow) - OVERLAP_MS,
    );
    const answer = await this.ask({ endedSince }, null);
    this.status = answer ? 'answered' : 'absent';
    site.warn(
      'no accounting',
      answer
        ? null
        : 'This cluster keeps no accounting, so jobs submitted elsewhere may end with an unknown outcome.',
    );
    if (!answer) {
      this.#pausedUntil = Date.now() + LONGEST_PAUSE_MS;
      return 0;
    }
    this.#warnOfForgotten(answer.rows, endedSince);
    site.update({ accountedUntil: clusterNow });
    return answer.changes;
  }

  #warnOfForgotten(rows: SchedulerRow[], endedSince: number): void {
    const shown = new Set(rows.map(({ schedulerId }) => schedulerId));
    const forgotten = new Set(
      this.#lastShown
        .filter((row) => (row.sighting.endedAt ?? 0) > endedSince && !shown.has(row.schedulerId))
        .map((row) => row.schedulerId),
    );
    // Keeping the older answer keeps the warning up until those jobs have left the window.
    if (forgotten.size === 0) this.#lastShown = rows;
    const examples = [...forgotten].slice(0, 3).join(', ');
    this.#site.warn(
      'forgotten',
      forgotten.size === 0
        ? null
        : `Accounting no longer shows ${plural(forgotten.size, 'job')} that it showed before (such as ${examples}). Jobdeck keeps what it saw; the site’s database may have been purged or reset.`,
    );
  }

  async #readUnexplained(): Promise<number> {
    if (this.status === 'absent') return 0;
    const { ledger, record } = this.#site;
    const retryUnknown = Date.now() - this.#askedAboutUnknownAt >= OVERLAP_MS;
    if (retryUnknown) this.#askedAboutUnknownAt = Date.now();
    const isUnexplained = ({ job, submission }: Tracked): boolean =>
      submission.schedulerId !== null &&
      (submission.tasks.some(isSought) || (retryUnknown && summarize(job).state === 'unknown'));

    const ids = trackedIn(ledger.where(record.name, awaitsOutcome))
      .filter((tracked) => tracked.submission.server === this.#server && isUnexplained(tracked))
      .flatMap(({ submission }) => submission.schedulerId ?? []);
    let changes = 0;
    while (ids.length > 0) {
      const answer = await this.ask({ ids: ids.splice(0, IDS_PER_COMMAND) }, this.#server);
      if (!answer) this.status = 'absent';
      changes += answer?.changes ?? 0;
    }
    return changes;
  }
}
