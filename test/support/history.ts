// Generates a researcher's months of jobs, for screenshots, tests and benchmarks. None of them ever ran.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { newSubmission, observe } from '../../electron/jobs/submission-facts.ts';
import { hasEnded, summarize } from '../../electron/jobs/summary.ts';
import { ClusterStore } from '../../electron/store/cluster-store.ts';
import { DashboardStore } from '../../electron/store/dashboard-store.ts';
import { openDatabase } from '../../electron/store/database.ts';
import { JobStore } from '../../electron/store/job-store.ts';
import { clusterSettingsSchema } from '../../shared/model/cluster-settings.ts';
import { requestSchema } from '../../shared/model/request.ts';
import { row } from './job-events.ts';

const HOUR = 3600;
const DAY_MS = 86_400_000;

// `site` picks among the clusters; `hours`, `cpu` and `gb` are what a typical run uses.
// oxfmt-ignore
const KINDS = [
  { name: 'bwa-align', weight: 16, site: 0, queue: 'standard', account: 'genomics', cpus: 16, askGb: 32, limit: 4, hours: 1.4, cpu: 0.88, gb: 14, workflow: 'variant-calling' },
  { name: 'haplotype-caller', weight: 12, site: 0, queue: 'standard', account: 'genomics', cpus: 4, askGb: 16, limit: 8, hours: 4.5, cpu: 0.55, gb: 10, workflow: 'variant-calling' },
  { name: 'fastqc', weight: 14, site: 0, queue: 'short', account: 'genomics', cpus: 2, askGb: 8, limit: 0.5, hours: 0.1, cpu: 0.5, gb: 0.8 },
  { name: 'assemble-metagenome', weight: 3, site: 0, queue: 'bigmem', account: 'genomics', cpus: 32, askGb: 512, limit: 48, hours: 19, cpu: 0.7, gb: 380 },
  { name: 'bootstrap', weight: 2, site: 0, queue: 'short', account: 'methods', cpus: 1, askGb: 2, limit: 1, hours: 0.4, cpu: 0.97, gb: 0.6, tasks: 40 },
  { name: 'train-unet', weight: 9, site: 1, queue: 'gpu', account: 'imaging', cpus: 8, gpus: 2, askGb: 64, limit: 12, hours: 7, cpu: 0.35, gb: 30 },
  { name: 'lr-sweep', weight: 1, site: 1, queue: 'gpu', account: 'imaging', cpus: 4, gpus: 1, askGb: 24, limit: 2, hours: 1, cpu: 0.4, gb: 12, tasks: 24 },
  { name: 'gromacs-production', weight: 6, site: 1, queue: 'long', account: 'biophysics', cpus: 64, askGb: 64, limit: 24, hours: 15, cpu: 0.96, gb: 9 },
  { name: 'jupyter', weight: 5, site: 1, queue: 'interactive', account: 'methods', cpus: 4, askGb: 16, limit: 6, hours: 2, cpu: 0.06, gb: 3 },
  { name: 'plot-figures', weight: 4, site: 0, queue: 'short', account: 'methods', cpus: 1, askGb: 4, limit: 0.25, hours: 0.03, cpu: 0.8, gb: 1.2 },
];
const WEIGHTED_KINDS = KINDS.flatMap((kind) => Array(kind.weight).fill(kind));
const WAIT_SECONDS = { short: 45, interactive: 15, standard: 900, gpu: 5400, long: 9000, bigmem: 14_000 };

/** Park and Miller's generator: the same seed gives the same history. */
function randomFrom(seed) {
  const uniform = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  return {
    uniform,
    pick: (list) => list[Math.floor(uniform() * list.length)],
    around: (typical, spread) => typical * Math.exp(spread * 2 * (uniform() + uniform() + uniform() - 1.5)),
  };
}

function endedRun(kind, random, queuedAt) {
  const limit = kind.limit * HOUR;
  const [needed, gb, luck] = [
    random.around(kind.hours * HOUR, 0.4),
    random.around(kind.gb, 0.25),
    random.uniform(),
  ];
  const startedAt = queuedAt + Math.round(random.around(WAIT_SECONDS[kind.queue], 1.1)) * 1000;
  if (luck < 0.02) return ['cancelled', { reason: 'Cancelled by you', queuedAt, endedAt: startedAt }];
  let [state, seconds, outcome] = ['succeeded', needed, {}];
  if (needed > limit) [state, seconds, outcome] = ['timed_out', limit, { reason: 'Reached its time limit' }];
  else if (gb > kind.askGb)
    [state, seconds, outcome] = ['out_of_memory', needed / 2, { reason: 'Ran out of memory' }];
  else if (luck < (kind.tasks ? 0.03 : 0.08))
    [state, seconds, outcome] = ['failed', needed / 30, { exitCode: random.pick([1, 1, 2, 127]) }];
  const elapsedSeconds = Math.ceil(seconds);
  const usage = luck < 0.95 && {
    cpuSeconds: elapsedSeconds * kind.cpus * Math.min(1, random.around(kind.cpu, 0.15)),
    peakMemoryMb: Math.round(Math.min(gb, kind.askGb) * 1024),
    gpuUse: kind.gpus ? Math.sqrt(luck) : null,
  };
  const times = { queuedAt, startedAt, endedAt: startedAt + elapsedSeconds * 1000, elapsedSeconds };
  return [
    state,
    { ...outcome, ...usage, ...times, hosts: `node${100 + Math.floor(random.uniform() * 200)}` },
  ];
}

function liveRun(kind, random, now) {
  const luck = random.uniform();
  const elapsedSeconds = Math.ceil(random.uniform() * 0.98 * kind.limit * HOUR);
  const startedAt = now - elapsedSeconds * 1000;
  const queuedAt = startedAt - Math.round(random.around(WAIT_SECONDS[kind.queue], 1)) * 1000;
  if (luck < 0.6)
    return ['running', { queuedAt, startedAt, elapsedSeconds, hosts: `node${100 + Math.floor(luck * 300)}` }];
  if (luck < 0.92)
    return ['queued', { queuedAt: startedAt, reason: 'Jobs of higher priority are ahead of it' }];
  return ['blocked', { queuedAt: startedAt, reason: 'A job that it needs did not succeed' }];
}

function jobRecord(id, cluster, kind, runs, now) {
  const description = {
    name: kind.name,
    queue: kind.queue,
    account: kind.account,
    cpus: kind.cpus,
    gpus: kind.gpus ?? null,
    memoryMb: kind.askGb * 1024,
    limitSeconds: kind.limit * HOUR,
  };
  const rows = runs.map(([state, status], index) =>
    row(status.endedAt ? 'accounting' : 'queue', state, {
      ...status,
      description,
      indexes: kind.tasks ? [[index + 1, index + 1]] : null,
    }),
  );
  const schedulerId = String(4_100_000 + id);
  for (const made of rows) made.schedulerId = schedulerId;
  const createdAt = rows[0].status.queuedAt;
  const blank = newSubmission({
    number: 1,
    token: null,
    phase: 'accepted',
    schedulerId,
    description: rows[0].description,
    notBefore: createdAt,
  });
  const partOf = { run: `r${Math.floor(id / 40)}`, workflow: kind.workflow, step: kind.name };
  return {
    id,
    cluster,
    createdAt,
    own: kind.workflow
      ? {
          key: id.toString(16).padStart(16, '0'),
          folder: `/home/ada/.jobdeck/${id}`,
          request: { ...REQUEST, partOf },
        }
      : null,
    submissions: [observe(blank, { kind: 'sighted', rows, complete: false }, now)].map((submission) => ({
      ...submission,
      tasks: submission.tasks.map((task) => ({ ...task, inspected: true })),
    })),
    stop: null,
    taskStop: null,
    finished: null,
    results: null,
    dismissed: false,
    deletion: null,
    ...(id % 23 === 0 && {
      tags: id % 2 ? ['paper'] : ['paper', 'figure-3'],
      note: 'Reference GRCh38, patch 14',
    }),
  };
}

const REQUEST = requestSchema.parse({ script: '#!/bin/bash\n./step.sh\n' });

/** A cluster that waits for a person to sign in, so that nothing is ever contacted. */
function signedOutCluster(name, now) {
  return {
    name,
    key: '00000000',
    scheduler: 'slurm',
    settings: clusterSettingsSchema.parse({ connection: { kind: 'ssh', host: '127.0.0.1', port: 1 } }),
    host: { home: '/home/ada', user: 'ada', cpus: 64, schedulerVersion: '24.11.5', traits: {} },
    needsPerson: true,
    checkedAt: now,
    accountedUntil: now,
  };
}

/**
 * Adds jobs to a data folder that no engine has open, and any of `clusters` that it lacks.
 * `onJob` is shown each job's summary.
 */
export function generateHistory(
  folder,
  { ended, live = 0, days = 90, clusters = ['Aurora', 'Borealis'], now = Date.now(), onJob = (_job) => {} },
) {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const db = openDatabase(join(folder, 'jobdeck.db'));
  db.pragma('synchronous = OFF');
  const [clusterStore, store, random] = [new ClusterStore(db), new JobStore(db), randomFrom(20_251_225)];
  const known = clusterStore.all().map(({ name }) => name);
  for (const name of clusters) if (!known.includes(name)) clusterStore.save(signedOutCluster(name, now));

  const importedSince = now - Math.max(days, 31) * DAY_MS;
  for (const name of clusters)
    new DashboardStore(db).saveImport(name, { wantedSince: importedSince, since: importedSince, until: now });

  const firstId = store.lastId() + 1;
  const writes = [];
  for (let position = 0; position < ended + live; position++) {
    const kind = random.pick(WEIGHTED_KINDS);
    const times = (make) => Array.from({ length: kind.tasks ?? 1 }, make);
    let runs;
    if (position < ended) {
      // Work comes in bursts: this bends an even spread of endings into busy and quiet days.
      const even = days * (1 - (position + 0.5) / ended);
      const endsAt =
        now - (even - 0.8 * Math.sin(even) * Math.min(1, days - even) * Math.min(1, even)) * DAY_MS;
      runs = times(() => endedRun(kind, random, 0));
      const shift = Math.floor((endsAt - Math.max(...runs.map(([, run]) => run.endedAt))) / 1000) * 1000;
      for (const [, run] of runs)
        for (const time of ['queuedAt', 'startedAt', 'endedAt']) if (time in run) run[time] += shift;
    } else runs = times(() => liveRun(kind, random, now));
    const record = jobRecord(firstId + position, clusters[kind.site % clusters.length], kind, runs, now);
    const summary = summarize(record);
    onJob(summary);
    writes.push({
      record,
      previous: null,
      summary,
      settledAt: hasEnded(record) ? Date.parse(summary.endedAt) : null,
    });
    if (writes.length === 2000) store.save(writes.splice(0));
  }
  store.save(writes);
  db.close();
}
