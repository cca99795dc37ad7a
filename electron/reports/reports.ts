// Answers for hours: those of ended jobs from the store, and those of live jobs from memory.
import pTimeout from 'p-timeout';
import type { ReportRequest } from '../../shared/api/reports.ts';
import type { Gap, Hours, Report } from '../../shared/model/report.ts';
import type { JobRepository } from '../jobs/repository.ts';
import { hasEnded, isLive } from '../jobs/summary.ts';
import { Backlog } from '../store/backlog.ts';
import { BookingStore } from '../store/booking-store.ts';
import type { Db } from '../store/database.ts';
import { bookingsOf, hoursWithin } from './bookings.ts';
import { type Coverage, gapsOf } from './gaps.ts';
import { Grouping } from './grouping.ts';

/** After this, a report gives what has been booked so far, and says so. */
const PATIENCE_MS = 2000;
/** So many jobs are booked in a moment, when a report needs them. */
const SMALL_BACKLOG = 500;

export interface AccountUse extends Hours {
  /** No job can be missing. `gaps` says why one may be. */
  isComplete: boolean;
  gaps: Gap[];
}

export class Reports {
  readonly #store: BookingStore;
  readonly #backlog: Backlog;
  readonly #repository: JobRepository;
  readonly #coverages: (now: number) => Coverage[];

  constructor(db: Db, repository: JobRepository, coverages: (now: number) => Coverage[]) {
    this.#store = new BookingStore(db);
    this.#backlog = new Backlog(db, (id) => {
      const job = repository.get(id)!;
      this.#store.replace(id, hasEnded(job) ? bookingsOf(job, Date.now()) : []);
    });
    this.#repository = repository;
    this.#coverages = coverages;
  }

  /** Books a large backlog before anyone waits for it. Returns whether there was one. */
  async catchUp(): Promise<boolean> {
    if (!this.#backlog.exceeds(SMALL_BACKLOG)) return false;
    await this.#backlog.clear();
    for (const detail of ['plain', 'withNames'] as const) await this.#store.prepare(detail, {});
    return true;
  }

  /** The user's own use of an account between two instants. Null is for jobs without one, and undefined for all. */
  async useOf(
    cluster: string,
    account: string | null | undefined,
    from: number,
    below: number,
  ): Promise<AccountUse> {
    const { total, gaps } = await this.read({ spans: [{ from, below }], by: [], only: { cluster, account } });
    return { ...total, isComplete: gaps.length === 0, gaps };
  }

  async read(request: ReportRequest): Promise<Report> {
    const { spans, by, only } = request;
    const detail = by.includes('name') || only.name !== undefined ? 'withNames' : 'plain';
    const period = { from: spans[0]!.from, below: spans.at(-1)!.below };
    await pTimeout(this.#backlog.clear(), { milliseconds: PATIENCE_MS, message: false });
    for (const span of spans) await this.#store.prepare(detail, span);

    // Nothing is awaited from here on, so a job that ends meanwhile is counted exactly once.
    const isCounting = this.#backlog.exceeds(SMALL_BACKLOG);
    if (!isCounting) this.#backlog.work(() => true);
    const now = Date.now();
    const coverages = this.#coverages(now).filter(({ cluster }) => (only.cluster ?? cluster) === cluster);
    const live = coverages.flatMap(({ cluster, knownUntil }) =>
      this.#repository.where(cluster, isLive).flatMap((job) => bookingsOf(job, knownUntil ?? now)),
    );
    const grouping = new Grouping(request, coverages);
    for (const { from, below, month = null } of spans) {
      for (const booked of this.#store.within(detail, { from, below })) grouping.add(booked, month);
      for (const booked of hoursWithin(live, from, below)) grouping.add(booked, month);
    }
    const gaps = coverages.flatMap((coverage): Gap[] => [
      ...(isCounting ? [{ cluster: coverage.cluster, kind: 'counting' } as const] : []),
      ...gapsOf(coverage, period.from, period.below, now),
    ]);
    const sources = coverages
      .filter(({ cluster }) => grouping.counted.size === 0 || grouping.counted.has(cluster))
      .map(({ cluster, user, host }) => ({ cluster, user, host }));
    return { sources, rows: grouping.rows(), total: grouping.total, gaps };
  }
}
