// Reads a cluster's older accounting, a slice of time at once. The monitor itself keeps the last day complete.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { DAY_MS } from '../../shared/format/duration.ts';
import type { SchedulerRow } from '../../shared/model/scheduler-status.ts';
import { type Failure, toFailure } from '../../shared/model/failure.ts';
import type { ImportStatus } from '../../shared/model/history.ts';
import type { DashboardStore, ImportRecord } from '../store/dashboard-store.ts';
import { observed } from '../jobs/repository.ts';
import { cutArraysIn } from './cut-arrays.ts';
import { matchRows } from './matching.ts';
import { type ClusterContext, targetOf } from '../jobs/cluster-context.ts';
import { paced } from '../jobs/pace.ts';

const SHORTEST_SLICE_MS = 600_000;
const LONGEST_SLICE_MS = 7 * DAY_MS;
const ROWS_PER_SLICE = 1000;
const SECONDS_PER_SLICE = 5;
const SHORTEST_REST_MS = 5000;
const LONGEST_REST_MS = 600_000;
/** Resting nine times as long as a slice took keeps accounting busy a tenth of the time at most. */
const REST_FACTOR = 9;
const JOBS_PER_TURN = 100;
/** The page lists the jobs of the last week, so it must hear of them. */
const LISTED_MS = 7 * DAY_MS;

type Slice = { endedSince: number; endedBefore: number };

/** A gap left by a long absence comes first, then ever older days. Null when nothing is left. */
export function nextSlice(
  { wantedSince, since, until }: ImportRecord,
  accountedUntil: number,
  lengthMs: number,
): Slice | null {
  if (until < accountedUntil - DAY_MS)
    return { endedSince: until, endedBefore: Math.min(accountedUntil, until + lengthMs) };
  return since > wantedSince
    ? { endedSince: Math.max(wantedSince, since - lengthMs), endedBefore: since }
    : null;
}

/** Slices grow while they come back small and quick, and shrink when they do not. */
export function nextLength(lengthMs: number, rows: number, tookMs: number): number {
  const growth = Math.min(2, ROWS_PER_SLICE / rows, (SECONDS_PER_SLICE * 1000) / tookMs);
  return Math.round(Math.min(LONGEST_SLICE_MS, Math.max(SHORTEST_SLICE_MS, lengthMs * growth)));
}

export class HistoryImport {
  readonly #cluster: ClusterContext;
  readonly #store: DashboardStore;
  readonly #isActive: () => boolean;
  #wantedSince: number;
  #lengthMs = DAY_MS;
  /** Below any length that the site has refused. */
  #longestMs = Infinity;
  #restUntil = 0;
  #failures = 0;
  #failure: Failure | null = null;
  #isUnavailable: boolean;

  /** `isActive` turns false once the cluster has been removed or changed, or the engine closes. */
  constructor(cluster: ClusterContext, store: DashboardStore, isActive: () => boolean) {
    this.#cluster = cluster;
    this.#store = store;
    this.#isActive = isActive;
    this.#wantedSince = store.importOf(cluster.record.name)?.wantedSince ?? Infinity;
    this.#isUnavailable = !cluster.scheduler.accounting;
  }

  want(days: number): void {
    this.#setWanted(Math.min(this.#wantedSince, Date.now() - days * DAY_MS));
  }

  stop(): void {
    this.#setWanted(this.#progress()?.since ?? Infinity);
    this.#failure = null;
  }

  status(isAnswering: boolean): ImportStatus {
    const progress = this.#progress();
    const isWanted = this.#wantedSince !== Infinity;
    const hasWork = progress ? this.#slice(progress) !== null : isWanted;
    const busyState = isAnswering && !this.#failure ? 'importing' : 'paused';
    return {
      cluster: this.#cluster.record.name,
      state: this.#isUnavailable ? 'unavailable' : hasWork ? busyState : 'idle',
      since: progress?.since ?? null,
      wantedSince: isWanted ? this.#wantedSince : null,
      failure: this.#failure,
    };
  }

  /** Every job that ended since then has been read. Null until the monitor has read accounting once. */
  completeSince(): number | null {
    const progress = this.#progress();
    if (!progress) return null;
    const { accountedSince = Infinity, accountedUntil } = this.#cluster.record;
    const polledSince = Math.min(accountedSince, accountedUntil! - DAY_MS);
    return progress.until < polledSince ? polledSince : Math.min(polledSince, progress.since);
  }

  /** Imports one slice, if one is due. */
  async step(): Promise<void> {
    if (this.#isUnavailable || this.#wantedSince === Infinity || performance.now() < this.#restUntil) return;
    try {
      const progress = this.#progress();
      const slice = progress && this.#slice(progress);
      if (slice) await this.#import(progress, slice);
      this.#failures = 0;
      this.#failure = null;
    } catch (error) {
      this.#failure = toFailure(error);
      // A site may refuse a long span, or take too long over it.
      this.#lengthMs = Math.max(SHORTEST_SLICE_MS, this.#lengthMs / 2);
      if (this.#failure.code === 'refused') this.#longestMs = this.#lengthMs;
      const restMs = Math.min(LONGEST_REST_MS, SHORTEST_REST_MS * 2 ** ++this.#failures);
      this.#restUntil = performance.now() + paced(this.#cluster.record, restMs);
    }
  }

  async #import(progress: ImportRecord, slice: Slice): Promise<void> {
    const cluster = this.#cluster;
    const startedAt = performance.now();
    const listing = await cluster.link.query({
      ...cluster.scheduler.accounting!(targetOf(cluster, null), slice),
      purpose: 'Import a slice of history',
    });
    const rows = listing && (await this.#withWholeArrays(listing.rows, slice));
    const tookMs = performance.now() - startedAt;
    this.#isUnavailable = !listing;
    if (!listing || !rows || !(await this.#keep(rows))) return;
    if (listing.unreadable[0])
      cluster.warn(
        'import',
        `Some of the imported history could not be read, such as: ${listing.unreadable[0].slice(0, 300)}`,
      );
    this.#store.saveImport(cluster.record.name, {
      wantedSince: this.#wantedSince,
      since: Math.min(progress.since, slice.endedSince),
      until: Math.max(progress.until, slice.endedBefore),
    });
    this.#lengthMs = Math.min(this.#longestMs, nextLength(this.#lengthMs, listing.rows.length, tookMs));
    this.#restUntil =
      performance.now() + Math.max(paced(cluster.record, SHORTEST_REST_MS), REST_FACTOR * tookMs);
  }

  async #withWholeArrays(rows: SchedulerRow[], { endedSince }: Slice): Promise<SchedulerRow[]> {
    const cluster = this.#cluster;
    const ids = cutArraysIn(rows, endedSince);
    if (ids.length === 0) return rows;
    const whole = await cluster.link.query({
      ...cluster.scheduler.accounting!(targetOf(cluster, null), { ids }),
      purpose: 'Import the other tasks of arrays',
    });
    const answered = new Set(whole?.rows.map(({ schedulerId }) => schedulerId));
    return [...rows.filter(({ schedulerId }) => !answered.has(schedulerId)), ...(whole?.rows ?? [])];
  }

  /** A few jobs at a time, so that clients are served meanwhile. False if it had to give up. */
  async #keep(rows: SchedulerRow[]): Promise<boolean> {
    const { repository } = this.#cluster;
    const jobs = [...Map.groupBy(rows, ({ schedulerId }) => schedulerId).values()];
    for (let first = 0; first < jobs.length; first += JOBS_PER_TURN) {
      await nextTurn();
      if (!this.#isActive()) return false;
      const { known, outside } = matchRows(
        this.#cluster,
        null,
        jobs.slice(first, first + JOBS_PER_TURN).flat(),
      );
      repository.record(
        [...known.values()].map((match) =>
          observed(match, { kind: 'sighted', rows: match.rows, complete: false }),
        ),
      );
      repository.archive(outside, Date.now() - LISTED_MS);
    }
    return this.#isActive();
  }

  /** Null until the monitor has read accounting once. */
  #progress(): ImportRecord | null {
    const { name, accountedUntil } = this.#cluster.record;
    if (accountedUntil === null) return null;
    const covered = this.#store.importOf(name) ?? { since: accountedUntil - DAY_MS, until: accountedUntil };
    return { ...covered, wantedSince: this.#wantedSince };
  }

  #slice(progress: ImportRecord): Slice | null {
    return nextSlice(progress, this.#cluster.record.accountedUntil!, this.#lengthMs);
  }

  #setWanted(wantedSince: number): void {
    if (wantedSince === this.#wantedSince) return;
    this.#wantedSince = wantedSince;
    const progress = this.#progress();
    if (progress) this.#store.saveImport(this.#cluster.record.name, progress);
  }
}
