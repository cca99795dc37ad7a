// The recogniser on real SQLite, bash and files. The scheduler is a stand-in: a test gives the rows that a poll would find.
import { execFile } from 'node:child_process';
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { JobRepository } from '../../electron/jobs/repository.ts';
import { applyListing } from '../../electron/monitor/listings.ts';
import { Pipelines } from '../../electron/pipelines/pipelines.ts';
import { schedulersNamed } from '../../electron/schedulers/registry.ts';
import { ClusterStore } from '../../electron/store/cluster-store.ts';
import { openDatabase } from '../../electron/store/database.ts';
import { JobStore } from '../../electron/store/job-store.ts';
import { PipelineStore } from '../../electron/store/pipeline-store.ts';
import { clusterSettingsSchema } from '../../shared/model/cluster-settings.ts';
import { isFinal } from '../../shared/model/job.ts';
import { scratchFolder } from './folders.ts';
import { row } from './job-events.ts';

const MINUTE_MS = 60_000;

export function pipelineRig() {
  const folder = scratchFolder();
  const db = openDatabase(join(scratchFolder(), 'jobdeck.db'));
  const start = Date.now();
  const settings = clusterSettingsSchema.parse({ connection: { kind: 'local' } });
  const record = { name: 'lab', key: 'k', scheduler: 'slurm', settings, host: null, checkedAt: null };
  new ClusterStore(db).save(record);
  const rig = {
    db,
    folder,
    events: [],
    commands: [],
    /** As after a start of the engine. */
    restart() {
      rig.pipelines?.close();
      rig.repository = new JobRepository(new JobStore(db));
      rig.cluster = {
        record,
        host: { user: 'ada', home: '/home/ada' },
        scheduler: schedulersNamed('slurm')[0],
        repository: rig.repository,
        monitor: { hasPolled: true, lastPollEnd: 0 },
        warn: (_topic, message) => message && rig.events.push(message),
        link: {
          run: (command) => {
            rig.commands.push(command);
            return promisify(execFile)('bash', ['-c', command.script], { maxBuffer: command.maxBytes });
          },
        },
      };
      rig.pipelines = new Pipelines(
        new PipelineStore(db),
        rig.repository,
        () => [rig.cluster],
        () => {},
      );
      rig.pipelines.subscribe((event) => rig.events.push(event));
    },
    write(name, text) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      appendFileSync(join(folder, name), text);
    },
    /** A row about a job that was submitted `ago` minutes ago, and ran for `minutes`. */
    job: (id, name, state, { ago = 3, minutes = 1, log, command, indexes, status, ...description } = {}) => {
      const queuedAt = start - ago * MINUTE_MS;
      const logs = log ? { stdout: log, stderr: null } : null;
      const given = row(isFinal(state) ? 'accounting' : 'queue', state, {
        indexes,
        description: { name, workdir: folder, logs, ...description },
        queuedAt,
        startedAt: state === 'queued' ? null : queuedAt,
        ...(isFinal(state) && { endedAt: queuedAt + minutes * MINUTE_MS, elapsedSeconds: minutes * 60 }),
        ...status,
      });
      return { ...given, schedulerId: String(id), command };
    },
    /** The pipelines after a poll that found these rows. */
    poll: async (...rows) => {
      await applyListing(rig.cluster, 'the queue', null, [{ rows: rows.flat(), unreadable: [] }], []);
      rig.cluster.monitor.lastPollEnd++;
      await rig.pipelines.catchUp();
      return rig.pipelines.list();
    },
    stored: (schedulerId) => rig.repository.withSchedulerId('lab', String(schedulerId))[0].job,
    details(id) {
      const { owner, run } = rig.pipelines.require(id);
      return owner.details(run);
    },
  };
  rig.restart();
  onTestFinished(() => {
    rig.pipelines.close();
    db.close();
  });
  return rig;
}
