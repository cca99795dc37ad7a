import { HistoryImport } from '../monitor/history-import.ts';
import { DashboardStore } from '../store/dashboard-store.ts';
import type { Db } from '../store/database.ts';
import { HistoryStore } from '../store/history-store.ts';
import type { ClusterSession } from './cluster-session.ts';
import type { Clusters } from './clusters.ts';
import { BackgroundTasks } from '../jobs/background-tasks.ts';
import type { ImportStatus } from '../../shared/model/history.ts';

const TICK_MS = 1000;

/** What the dashboard's calls share between clients: history's readers, and each cluster's import. */
export class Dashboard {
  readonly store: DashboardStore;
  readonly history: HistoryStore;
  readonly #clusters: Clusters;
  readonly #imports = new WeakMap<ClusterSession, HistoryImport>();
  readonly #stepping = new BackgroundTasks<ClusterSession>();
  #tick: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(db: Db, clusters: Clusters) {
    this.store = new DashboardStore(db);
    this.history = new HistoryStore(db);
    this.#clusters = clusters;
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
    return this.history.close();
  }

  /** An import never signs in, and gives way to polls. */
  #stepAll(): void {
    for (const session of this.#clusters.all()) {
      const { isFresh, isChecking } = session.monitor;
      if (isFresh && !isChecking) this.#stepping.start(session, () => this.importOf(session).step());
    }
  }
}
