import { HistoryImport } from '../monitor/history-import.ts';
import { DashboardStore } from '../store/dashboard-store.ts';
import type { Db } from '../store/database.ts';
import { HistoryStore } from '../store/history-store.ts';
import type { ClusterSession } from './cluster-session.ts';
import type { Clusters } from './clusters.ts';
import { BackgroundTasks } from './background-tasks.ts';
import type { JobRepository } from '../jobs/repository.ts';
import { isLive } from '../jobs/summary.ts';
import type { Coverage } from '../reports/gaps.ts';
import { Reports } from '../reports/reports.ts';
import { LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import type { ImportStatus } from '../../shared/model/history.ts';

const TICK_MS = 1000;
/** The first look comes once the start is over. */
const FIRST_CATCH_UP_MS = 3000;
const CATCH_UP_EVERY_MS = 60_000;
/** For a cluster that is polled only on request, a poll stands for the present this long. */
const POLL_HOLDS_MS = 60_000;

function knownUntil(
  { record, scheduler, monitor, accounting, repository }: ClusterSession,
  now: number,
): number | null {
  const { name, checkedAt, accountedUntil, settings } = record;
  if (!scheduler.info.hasQueue && repository.where(name, isLive).length === 0) return now;
  if (accounting.status === 'failing') return accountedUntil ?? checkedAt;
  const isWatched = monitor.isFresh && settings.pollSeconds !== null;
  return isWatched || now - (checkedAt ?? -Infinity) < POLL_HOLDS_MS ? now : checkedAt;
}

/** What the dashboard's calls share between clients: history's readers, reports, and each cluster's import. */
export class Dashboard {
  readonly store: DashboardStore;
  readonly history: HistoryStore;
  readonly reports: Reports;
  readonly #clusters: Clusters;
  readonly #imports = new WeakMap<ClusterSession, HistoryImport>();
  readonly #stepping = new BackgroundTasks<ClusterSession>();
  #tick: NodeJS.Timeout | undefined;
  #nextCatchUp: NodeJS.Timeout;
  #isClosed = false;

  constructor(db: Db, clusters: Clusters, repository: JobRepository) {
    this.store = new DashboardStore(db);
    this.history = new HistoryStore(db);
    this.reports = new Reports(db, repository, (now) => this.#coverages(now));
    this.#clusters = clusters;
    this.#nextCatchUp = setTimeout(() => void this.#catchUp(), FIRST_CATCH_UP_MS).unref();
  }

  importOf(session: ClusterSession): HistoryImport {
    const isActive = (): boolean => !this.#isClosed && this.#clusters.all().includes(session);
    const known = this.#imports.get(session) ?? new HistoryImport(session, this.store, isActive);
    this.#imports.set(session, known);
    return known;
  }

  importStatus(session: ClusterSession): ImportStatus {
    return this.importOf(session).status(session.monitor.isFresh);
  }

  /** Imports wait until someone has asked for one, so an engine that only serves scripts makes none. */
  startImporting(): void {
    if (!this.#isClosed) this.#tick ??= setInterval(() => this.#stepAll(), TICK_MS);
  }

  close(): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#tick);
    clearTimeout(this.#nextCatchUp);
    return this.history.close();
  }

  /** After an update or a long import, does the sums that the first charts and report would otherwise wait for. */
  async #catchUp(): Promise<void> {
    try {
      if (await this.reports.catchUp()) await this.history.aggregates.prepare();
    } catch (error) {
      if (!this.#isClosed) console.error('History could not be summed up:', error);
    }
    if (!this.#isClosed)
      this.#nextCatchUp = setTimeout(() => void this.#catchUp(), CATCH_UP_EVERY_MS).unref();
  }

  #coverages(now: number): Coverage[] {
    // The cluster `local` exists from the start, whether or not it is ever used.
    const used = this.#clusters.all().filter(({ record }) => record.name !== LOCAL_CLUSTER || record.host);
    return used.map((session) => {
      const { record, scheduler, accounting } = session;
      const { state, wantedSince } = this.importStatus(session);
      return {
        cluster: record.name,
        user: record.host?.user ?? null,
        host: record.host?.name ?? null,
        lowersAccounts: scheduler.info.lowersAccounts,
        hasQueue: scheduler.info.hasQueue,
        hasAccounting: state !== 'unavailable' && accounting.status !== 'absent',
        completeSince: this.importOf(session).completeSince(),
        importingSince: this.#tick && state === 'importing' ? wantedSince : null,
        knownUntil: knownUntil(session, now),
      };
    });
  }

  /** An import never signs in, and gives way to polls. */
  #stepAll(): void {
    for (const session of this.#clusters.all()) {
      const { isFresh, isChecking } = session.monitor;
      if (isFresh && !isChecking) this.#stepping.start(session, () => this.importOf(session).step());
    }
  }
}
