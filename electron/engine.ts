import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import type { Channel, ClientFunctions, Handlers } from '../shared/contract.ts';
import { ActivityLog } from './connection/activity-log.ts';
import { type Keychain, SecretVault } from './connection/secret-vault.ts';
import { watchForWake } from './connection/wake-watch.ts';
import { answerCalls } from './engine/answer-calls.ts';
import { clusterCalls } from './engine/cluster-calls.ts';
import { Clusters } from './engine/clusters.ts';
import { connectionCalls } from './engine/connection-calls.ts';
import { controlCalls } from './engine/control-calls.ts';
import { deskCalls } from './engine/desk-calls.ts';
import { dashboardCalls } from './engine/dashboard-calls.ts';
import { Dashboard } from './engine/dashboard.ts';
import { openDoor } from './engine/door.ts';
import { fileCalls } from './engine/file-calls.ts';
import { formCalls } from './engine/form-calls.ts';
import { jobCalls } from './engine/job-calls.ts';
import { logCalls } from './engine/log-calls.ts';
import { portCalls } from './engine/port-calls.ts';
import { Publisher } from './engine/publisher.ts';
import { submitCalls } from './engine/submit-calls.ts';
import { supportCalls } from './engine/support-calls.ts';
import { taskCalls } from './engine/task-calls.ts';
import { workflowCalls } from './engine/workflow-calls.ts';
import { Ledger } from './monitor/ledger.ts';
import { hasEnded } from './monitor/summary.ts';
import { Notifier } from './notifications/notifier.ts';
import { schedulers } from './schedulers/registry.ts';
import { ClusterStore } from './store/cluster-store.ts';
import { type Db, openDatabase } from './store/database.ts';
import { DeskStore } from './store/desk-store.ts';
import { lockFolder } from './store/folder-lock.ts';
import { FormStore } from './store/form-store.ts';
import { JobStore } from './store/job-store.ts';
import { RunStore } from './store/run-store.ts';
import { ClusterLog } from './support/cluster-log.ts';
import { LogFile } from './support/log-file.ts';
import { Runs } from './workflows/runs.ts';

/** Called when a client asks the engine to quit; may throw to refuse. */
export type QuitHandler = (handOver: boolean) => void;

/** Everything Jobdeck does, in plain Node. One engine owns a data folder at a time. */
export class Engine {
  readonly #db: Db;
  readonly #unlock: () => void;
  readonly #onQuit: QuitHandler;
  readonly #stopWakeWatch: () => void;
  readonly #ledger: Ledger;
  readonly #clusters: Clusters;
  readonly #notifier: Notifier;
  readonly #dashboard: Dashboard;
  readonly #runs: Runs;
  readonly #log: LogFile;
  readonly #activity: ActivityLog;
  readonly #publisher = new Publisher(() => this.#clusters.views());
  #clientCount = 0;
  #neededAt = Date.now();
  #closing: Promise<void> | null = null;

  private constructor(
    folder: string,
    db: Db,
    unlock: () => void,
    onQuit: QuitHandler,
    keychain: Keychain | null,
  ) {
    this.#db = db;
    this.#unlock = unlock;
    this.#onQuit = onQuit;
    this.#log = new LogFile(folder);
    const clusterLog = new ClusterLog(this.#log);
    this.#activity = new ActivityLog((entry) => clusterLog.noteCommand(entry));
    this.#ledger = new Ledger(new JobStore(db));
    this.#clusters = new Clusters(
      {
        ledger: this.#ledger,
        store: new ClusterStore(db),
        hasClients: () => this.#clientCount > 0 || this.#runs.clustersWithWaitingWork.length > 0,
        onChange: () => {
          this.#publisher.changed();
          // The first change comes while the clusters are still being made.
          queueMicrotask(() => clusterLog.noteClusters(this.#clusters.views()));
        },
      },
      { activity: this.#activity, folder, vault: new SecretVault(folder, keychain) },
    );
    this.#notifier = new Notifier(
      new DeskStore(db),
      this.#ledger,
      () => this.#clusters.views(),
      (desk) => this.#publisher.watchers.forEach((watcher) => watcher.changed({ desk })),
    );
    this.#dashboard = new Dashboard(db, this.#clusters);
    this.#runs = new Runs(new RunStore(db), this.#ledger, this.#clusters);
    this.#stopWakeWatch = watchForWake(() => this.wake());
    this.#ledger.subscribe((jobs) => {
      this.#publisher.changed(jobs);
      // A job that has ended may be the parent of one on any cluster.
      const names = jobs.some(hasEnded) ? null : new Set(jobs.map(({ cluster }) => cluster));
      for (const session of this.#clusters.all())
        if (names?.has(session.record.name) ?? true) session.nudge();
    });
  }

  /** Null if another engine owns the folder. */
  static open(folder: string, onQuit: QuitHandler, keychain: Keychain | null = null): Engine | null {
    const unlock = lockFolder(folder);
    if (!unlock) return null;
    let db: Db | undefined;
    try {
      db = openDatabase(join(folder, 'jobdeck.db'));
      return new Engine(folder, db, unlock, onQuit, keychain);
    } catch (error) {
      db?.close();
      unlock();
      throw error;
    }
  }

  /** For how long it has had no client and, whenever this was read, no waiting work. */
  get idleMs(): number {
    if (this.#clientCount > 0 || this.clustersWithWaitingWork.length > 0) this.#neededAt = Date.now();
    return Date.now() - this.#neededAt;
  }

  /** The clusters with work that stops when this engine does. */
  get clustersWithWaitingWork(): string[] {
    const withJobs = this.#clusters.all().filter((session) => session.hasWaitingWork);
    return [
      ...new Set([...withJobs.map(({ record }) => record.name), ...this.#runs.clustersWithWaitingWork]),
    ];
  }

  /** Serves one client until its channel closes. One that is not attended starts no login that needs a person. */
  attach(channel: Channel, isAttended = true): void {
    const gone = new AbortController();
    setMaxListeners(0, gone.signal);
    const client = openDoor(channel, (functions) => this.#handlers(functions, isAttended, gone.signal));
    this.#clientCount++;
    channel.onClose(() => {
      this.#clientCount--;
      this.#neededAt = Date.now();
      this.#publisher.watchers.delete(client);
      gone.abort();
    });
  }

  /** Call when the computer wakes. */
  wake(): void {
    for (const { link } of this.#clusters.all()) link.wake();
  }

  close(): Promise<void> {
    this.#stopWakeWatch();
    this.#runs.close();
    this.#closing ??= this.#dashboard
      .close()
      .then(() => this.#clusters.close())
      .finally(() => {
        this.#notifier.close();
        this.#publisher.watchers.clear();
        this.#db.close();
        this.#unlock();
      });
    return this.#closing;
  }

  #handlers(client: ClientFunctions, isAttended: boolean, gone: AbortSignal): Handlers {
    const context = {
      clusters: this.#clusters,
      ledger: this.#ledger,
      ask: isAttended ? client.ask : null,
      gone,
    };
    return {
      ...clusterCalls(context),
      ...connectionCalls(context),
      ...formCalls(context, new FormStore(this.#db)),
      ...submitCalls(context),
      ...portCalls(context),
      ...fileCalls(context),
      ...jobCalls(context),
      ...logCalls(context),
      ...deskCalls(this.#notifier),
      ...supportCalls(context, this.#log),
      ...controlCalls(context),
      ...dashboardCalls(context, this.#dashboard),
      ...taskCalls(context),
      ...answerCalls(context),
      ...workflowCalls(context, this.#runs),
      watch: () => ({
        clusters: this.#clusters.views(),
        jobs: this.#publisher.add(client, this.#ledger.listed()),
        schedulers: schedulers.map(({ info }) => info),
        desk: this.#notifier.desk,
      }),
      activity: ({ cluster, schedulerOnly }) =>
        this.#activity.report(cluster && this.#clusters.get(cluster).record.name, schedulerOnly),
      activityCommand: ({ entry }) => this.#activity.script(entry),
      quit: ({ handOver }) => {
        this.#onQuit(handOver);
        return null;
      },
    };
  }
}
