import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import type { Channel, ClientFunctions, Handlers } from '../../shared/api/contract.ts';
import { Webhooks } from '../alerts/webhooks.ts';
import { Allocations } from '../allocations/allocations.ts';
import { Snapshots } from '../code/snapshots.ts';
import { ActivityLog } from '../connection/activity-log.ts';
import { type Keychain, SecretVault } from '../connection/secret-vault.ts';
import { watchForWake } from '../connection/wake-watch.ts';
import { Disks } from '../disk/disks.ts';
import { allocationCalls } from './api/allocations.ts';
import { diagnosisCalls } from './api/diagnosis.ts';
import { clusterCalls } from './api/clusters.ts';
import { codeCalls } from './api/code.ts';
import { Clusters } from './clusters.ts';
import { connectionCalls } from './api/connections.ts';
import { controlCalls } from './api/job-control.ts';
import { notificationCalls } from './api/notifications.ts';
import { dashboardCalls } from './api/dashboard.ts';
import { Dashboard } from './dashboard.ts';
import { serveRpc } from './rpc-server.ts';
import { fileActionCalls } from './api/file-actions.ts';
import { fileCalls } from './api/files.ts';
import { formCalls } from './api/form.ts';
import { jobCalls } from './api/jobs.ts';
import { logCalls } from './api/logs.ts';
import { metricsCalls } from './api/metrics.ts';
import { pipelineCalls } from './api/pipelines.ts';
import { placesCalls } from './api/places.ts';
import { portCalls } from './api/ports.ts';
import { Publisher } from './publisher.ts';
import { reportCalls } from './api/reports.ts';
import { rerunCalls } from './api/rerun.ts';
import { sessionCalls } from './api/sessions.ts';
import { shellCalls } from './api/shells.ts';
import { submitCalls } from './api/submit.ts';
import { supportCalls } from './api/support.ts';
import { taskCalls } from './api/tasks.ts';
import { webhookCalls } from './api/webhooks.ts';
import { workflowCalls } from './api/workflows.ts';
import { JobRepository } from '../jobs/repository.ts';
import { hasEnded } from '../jobs/summary.ts';
import { Notifier } from '../notifications/notifier.ts';
import { Pipelines } from '../pipelines/pipelines.ts';
import { schedulers } from '../schedulers/registry.ts';
import { ClusterStore } from '../store/cluster-store.ts';
import { type Db, openDatabase } from '../store/database.ts';
import { NotificationStore } from '../store/notification-store.ts';
import { lockFolder } from '../store/folder-lock.ts';
import { FormStore } from '../store/form-store.ts';
import { JobStore } from '../store/job-store.ts';
import { MetricsStore } from '../store/metrics-store.ts';
import { PipelineStore } from '../store/pipeline-store.ts';
import { RunStore } from '../store/run-store.ts';
import { WebhookStore } from '../store/webhook-store.ts';
import { ClusterLog } from '../support/cluster-log.ts';
import { LogFile } from '../support/log-file.ts';
import { UpdateCheck } from '../support/update-check.ts';
import type { JournalEntry } from '../workflows/journal.ts';
import type { Plan } from '../workflows/model.ts';
import { Runs } from '../workflows/runs.ts';
import { readPace } from '../jobs/pace.ts';

/** Called when a client asks the engine to quit; may throw to refuse. */
export type QuitHandler = (handOver: boolean) => void;

/** Everything Jobdeck does, in plain Node. One engine owns a data folder at a time. */
export class Engine {
  readonly #db: Db;
  readonly #unlock: () => void;
  readonly #onQuit: QuitHandler;
  readonly #stopWakeWatch: () => void;
  readonly #repository: JobRepository;
  readonly #clusters: Clusters;
  readonly #pipelines: Pipelines;
  readonly #notifier: Notifier;
  readonly #dashboard: Dashboard;
  readonly #allocations: Allocations;
  readonly #disks: Disks;
  readonly #runs: Runs;
  readonly #webhooks: Webhooks;
  readonly #log: LogFile;
  readonly #updates: UpdateCheck;
  readonly #activity: ActivityLog;
  readonly #publisher = new Publisher(() => this.#clusters.views());
  /** Stays false if a damaged database ends the constructor halfway. */
  readonly #isBuilt: boolean = false;
  #clientCount = 0;
  #neededAt = performance.now();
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
    const [jobs, snapshots] = [new JobStore(db), new Snapshots(folder)];
    const runs = new RunStore<Plan, JournalEntry>(db);
    snapshots.prune(() => [...jobs.codeHashes(), ...runs.codeHashes()]);
    this.#repository = new JobRepository(jobs);
    this.#clusters = new Clusters(
      {
        repository: this.#repository,
        store: new ClusterStore(db),
        metrics: new MetricsStore(db),
        snapshots,
        hasClients: () => this.#clientCount > 0 || this.#runs.clustersWithWaitingWork.length > 0,
        isPaused: (run) => this.#runs.isPaused(run),
        onChange: () => {
          this.#publisher.changed();
          // The first change comes while the clusters are still being made.
          queueMicrotask(() => {
            clusterLog.noteClusters(this.#clusters.views());
            if (this.#isBuilt) void this.#pipelines.catchUp();
          });
        },
      },
      { activity: this.#activity, folder, vault: new SecretVault(folder, keychain) },
    );
    this.#pipelines = new Pipelines(
      new PipelineStore(db),
      this.#repository,
      () => this.#clusters.all(),
      (pipelines, removedPipelineIds) => this.#publisher.send({ pipelines, removedPipelineIds }),
    );
    this.#notifier = new Notifier(
      new NotificationStore(db),
      this.#repository,
      this.#pipelines,
      () => this.#clusters.views(),
      (state) => this.#publisher.send({ desk: state }),
    );
    this.#updates = new UpdateCheck(folder, () => this.#notifier.state.settings.checkForUpdates);
    this.#dashboard = new Dashboard(db, this.#clusters, this.#repository);
    this.#allocations = new Allocations(db, this.#dashboard.reports);
    this.#disks = new Disks(db);
    this.#runs = new Runs(runs, this.#repository, this.#clusters);
    this.#webhooks = new Webhooks(new WebhookStore(db), {
      repository: this.#repository,
      clusters: () => this.#clusters.all(),
      runs: this.#runs,
      pipelines: this.#pipelines,
    });
    this.#stopWakeWatch = watchForWake(() => this.wake());
    this.#repository.subscribe((changed) => {
      this.#publisher.changed(changed);
      // A job that has ended may be the parent of one on any cluster.
      const names = changed.some(hasEnded) ? null : new Set(changed.map(({ cluster }) => cluster));
      for (const session of this.#clusters.all())
        if (names?.has(session.record.name) ?? true) session.nudge();
    });
    this.#isBuilt = true;
  }

  /** Null if another engine owns the folder. */
  static open(folder: string, onQuit: QuitHandler, keychain: Keychain | null = null): Engine | null {
    // A mistyped JOBDECK_PACE is refused now, rather than inside a timer.
    readPace();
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
    if (this.#clientCount > 0 || this.clustersWithWaitingWork.length > 0) this.#neededAt = performance.now();
    return performance.now() - this.#neededAt;
  }

  /** The clusters with work that stops when this engine does. */
  get clustersWithWaitingWork(): string[] {
    const withJobs = this.#clusters.all().filter((session) => session.hasWaitingWork);
    return [
      ...new Set([
        ...withJobs.map(({ record }) => record.name),
        ...this.#runs.clustersWithWaitingWork,
        ...this.#webhooks.clustersWithWaitingWork,
      ]),
    ];
  }

  /** Serves one client until its channel closes. One that is not attended starts no login that needs a person. */
  attach(channel: Channel, isAttended = true): void {
    const gone = new AbortController();
    setMaxListeners(0, gone.signal);
    const client = serveRpc(channel, (functions) => this.#handlers(functions, isAttended, gone.signal));
    this.#clientCount++;
    channel.onClose(() => {
      this.#clientCount--;
      this.#neededAt = performance.now();
      this.#publisher.remove(client);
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
    this.#pipelines.close();
    this.#closing ??= Promise.all([this.#dashboard.close(), this.#webhooks.close()])
      .then(() => this.#clusters.close())
      .finally(() => {
        this.#notifier.close();
        this.#publisher.close();
        this.#db.close();
        this.#unlock();
      });
    return this.#closing;
  }

  #handlers(client: ClientFunctions, isAttended: boolean, gone: AbortSignal): Handlers {
    const context = {
      clusters: this.#clusters,
      repository: this.#repository,
      ask: isAttended ? client.ask : null,
      gone,
    };
    return {
      ...clusterCalls(context, this.#notifier, this.#webhooks),
      ...webhookCalls(context, this.#webhooks),
      ...connectionCalls(context),
      ...formCalls(context, new FormStore(this.#db)),
      ...submitCalls(context),
      ...rerunCalls(context),
      ...codeCalls(context),
      ...portCalls(context),
      ...shellCalls(context),
      ...sessionCalls(context),
      ...fileCalls(context),
      ...fileActionCalls(context),
      ...jobCalls(context),
      ...logCalls(context),
      ...metricsCalls(context),
      ...notificationCalls(this.#notifier),
      ...pipelineCalls(context, this.#pipelines),
      ...supportCalls(context, this.#log, this.#updates),
      ...controlCalls(context),
      ...dashboardCalls(context, this.#dashboard),
      ...reportCalls(context, this.#dashboard.reports),
      ...allocationCalls(context, this.#allocations, this.#disks, this.#dashboard),
      ...taskCalls(context),
      ...diagnosisCalls(context),
      ...placesCalls(context, this.#dashboard.history, this.#allocations),
      ...workflowCalls(context, this.#runs),
      watch: () => ({
        clusters: this.#clusters.views(),
        jobs: this.#publisher.add(client, this.#repository.listed()),
        pipelines: this.#pipelines.list(),
        schedulers: schedulers.map(({ info }) => info),
        desk: this.#notifier.state,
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
