// Jobs are made of our own events here, not of a scheduler's replies.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { JobRepository } from '../../../electron/jobs/repository.ts';
import { summarize } from '../../../electron/jobs/summary.ts';
import { HistoryImport } from '../../../electron/monitor/history-import.ts';
import { matchRows } from '../../../electron/monitor/matching.ts';
import { gapsOf } from '../../../electron/reports/gaps.ts';
import { Reports } from '../../../electron/reports/reports.ts';
import { ClusterStore } from '../../../electron/store/cluster-store.ts';
import { openDatabase } from '../../../electron/store/database.ts';
import { JobStore } from '../../../electron/store/job-store.ts';
import { jobsCsv } from '../../../shared/model/job-csv.ts';
import { startEngine } from '../../support/engine.ts';
import { scratchFolder } from '../../support/folders.ts';
import { generateHistory } from '../../support/history.ts';
import {
  ACCEPTED,
  acceptedJob,
  accounted,
  after,
  handed,
  listed,
  row,
  SENDING,
  T0,
} from '../../support/job-events.ts';

const HOUR_MS = 3_600_000;
const hour = (count) => T0 + count * HOUR_MS;
const COMPLETE = {
  cluster: 'lab',
  user: 'ada',
  host: 'login1',
  lowersAccounts: true,
  hasQueue: true,
  hasAccounting: true,
  completeSince: 0,
  importingSince: null,
};

/** `from` and `until` are hours after T0, which is a noon. */
const ran = (from, until, { state = 'succeeded', indexes, cpus = 2, account = 'physics', ...status } = {}) =>
  row('accounting', state, {
    indexes,
    startedAt: hour(from),
    endedAt: hour(until),
    elapsedSeconds: (until - from) * 3600,
    description: { cpus, account },
    ...status,
  });

function openReports(knownUntil = () => Date.now() + 1000) {
  const db = openDatabase(join(scratchFolder(), 'jobdeck.db'));
  onTestFinished(() => void db.close());
  db.pragma('synchronous = OFF');
  new ClusterStore(db).save({ name: 'lab' });
  const repository = new JobRepository(new JobStore(db));
  const reports = new Reports(db, repository, () => [{ ...COMPLETE, knownUntil: knownUntil() }]);
  const read = (from, below, by = [], only = {}) =>
    reports.read({ spans: [{ from: hour(from), below: hour(below) }], by, only });
  return {
    db,
    repository,
    reports,
    read,
    cpuHours: async (from, below) => (await read(from, below)).total.cpuHours,
    add: ({ cluster, own, submissions }) => repository.add([{ cluster, own, submissions }])[0].id,
    tell: (id, ...events) => repository.record(events.map((event) => ({ id, event }))),
  };
}

test('each task is booked when it ran and at its own size, while the array lives and after it', async () => {
  const { add, tell, cpuHours } = openReports();
  const id = add(acceptedJob({ indexes: [[1, 3]] }));
  tell(id, accounted(ran(0, 1, { indexes: [[1, 1]] }), ran(10, 70, { indexes: [[2, 2]], cpus: 8 })));
  const expected = async () => {
    expect(await cpuHours(-24, 0.5)).toBeCloseTo(1);
    expect(await cpuHours(0.5, 11)).toBeCloseTo(1 + 8);
    expect(await cpuHours(11, 65)).toBeCloseTo(54 * 8);
  };
  await expected();
  tell(id, accounted(ran(100, 101, { indexes: [[3, 3]] })));
  await expected();
  expect(await cpuHours(-100, 200)).toBeCloseTo(2 + 480 + 2);
});

test('attempts keep their own account, size and time without suspension, also after a restart', async () => {
  const { db, add, read } = openReports();
  const first = ran(0, 4, {
    state: 'finishing',
    interruption: 'requeued',
    account: 'old',
    elapsedSeconds: 3600,
  });
  const id = add(after(acceptedJob(), [accounted(first, ran(5, 7, { cpus: 4, queuedAt: hour(4) }))]));
  expect(summarize(new JobStore(db).load(id)).cpuHours).toBe(10);
  expect((await read(0, 24, ['account'])).rows).toMatchObject([
    { account: 'physics', cpuHours: 8, runs: 1 },
    { account: 'old', cpuHours: 2, runs: 1 },
  ]);
});

test('an account is one in any case, where the scheduler takes it so', async () => {
  const { add, read } = openReports();
  const tasks = ['physics', 'PHYSICS', 'other'].map((account, index) =>
    ran(0, 1, { account, indexes: [[index, index]] }),
  );
  add(after(acceptedJob({ indexes: [[0, 2]] }), [accounted(...tasks)]));
  expect(await read(0, 24, ['account'], { account: 'Physics' })).toMatchObject({
    sources: [{ cluster: 'lab', user: 'ada', host: 'login1' }],
    rows: [{ account: 'physics', cpuHours: 4 }],
  });
});

test('a rerun, a tag and a deletion each change the sums of days that were summed before', async () => {
  const { add, tell, read, cpuHours } = openReports();
  const id = add(after(acceptedJob(), [accounted(ran(0, 48))]));
  expect(await cpuHours(-100, 200)).toBe(96);
  tell(id, { kind: 'rerun', resources: {}, failedOnly: false }, handed(SENDING, 2), handed(ACCEPTED, 2));
  expect(await cpuHours(-100, 200)).toBe(96);
  tell(id, { ...accounted(ran(50, 51, { account: 'other' })), submission: 2 });
  expect((await read(-100, 200, ['account'])).rows).toMatchObject([
    { account: 'physics', cpuHours: 96 },
    { account: 'other', cpuHours: 2 },
  ]);

  tell(id, { kind: 'annotate', tags: ['a', 'b'] });
  expect(await read(-100, 200, ['tag', 'name'])).toMatchObject({
    rows: ['a', 'b'].map((tag) => ({ tag, name: 'job', cpuHours: 98 })),
    total: { cpuHours: 98, runs: 2 },
  });
  expect((await read(-100, 200, [], { tag: 'c' })).rows).toEqual([]);
  tell(id, { kind: 'delete' }, { kind: 'folder-removed' });
  expect((await read(-100, 200, ['tag', 'name'])).rows).toMatchObject([
    { tag: null, name: null, cpuHours: 98 },
  ]);
});

test('jobs that are followed as one keep their accounts, and count once', async () => {
  const { add, repository, read } = openReports();
  const members = ['a', 'b'].map((account) => ({
    ...after(acceptedJob(), [accounted(ran(0, 1, { account }))]),
    own: null,
  }));
  const ids = members.map(add);
  const before = await read(0, 1, ['account']);
  const submissions = members.map(({ submissions: [one] }, at) => {
    const indexes = [[at + 1, at + 1]];
    return { ...one, number: at + 1, indexes, tasks: [{ ...one.tasks[0], indexes }] };
  });
  repository.add(
    [{ cluster: 'lab', own: null, submissions }],
    ids.map((id) => ({ id, event: { kind: 'merged' } })),
  );
  expect(before.rows).toHaveLength(2);
  expect(await read(0, 1, ['account'])).toEqual(before);
});

test('a running job counts up to the last poll, whatever the cluster’s clock says, and exports the same', async () => {
  const seenAt = Date.now();
  const { add, reports } = openReports(() => seenAt + HOUR_MS);
  const running = row('queue', 'running', {
    startedAt: T0,
    elapsedSeconds: 7200,
    description: { cpus: 4, gpus: 1 },
  });
  const job = after(acceptedJob(), [listed(running)], seenAt);
  add(job);
  expect(await reports.useOf('lab', null, hour(0), hour(24))).toMatchObject({
    cpuHours: 12,
    gpuHours: 3,
    unbilledCpuHours: 12,
  });
  expect(jobsCsv([summarize(job)], seenAt + HOUR_MS)).toContain(',12,3,');
});

test.each([
  [[40, 20, 0], 1],
  [[80, 40, 0], 3],
])('attempts of the days %j that are imported one by one count once, when read again', async (days, jobs) => {
  const { repository, tell, cpuHours } = openReports();
  const rows = days.map((day, position) =>
    ran(day * 24, day * 24 + 1, {
      queuedAt: hour(day * 24),
      ...(position > 0 && { state: 'finishing', interruption: 'requeued' }),
    }),
  );
  for (const reply of [...rows.map((one) => [one]), rows]) {
    const { known, outside } = matchRows({ repository, record: { name: 'lab' }, scheduler: {} }, null, reply);
    for (const match of known.values()) tell(match.job.id, accounted(...match.rows));
    repository.add(outside);
  }
  expect(repository.recent()).toHaveLength(jobs);
  expect(await cpuHours(0, 2400)).toBeCloseTo(6);
});

test('runs of unknown size or length are counted as such', async () => {
  const { add, read } = openReports();
  const requeued = row('queue', 'succeeded', { ...ran(1, 2).status, source: 'queue', restarts: 2 });
  add(after(acceptedJob(), [listed(requeued)]));
  expect((await read(0, 24)).total).toMatchObject({ cpuHours: 0, runs: 3, unmeasuredRuns: 3 });
});

test.each([
  [{}, []],
  [{ completeSince: hour(1) }, [{ kind: 'not-imported', until: hour(1), days: 5, isImporting: false }]],
  [{ completeSince: null, importingSince: 0 }, [{ kind: 'not-imported', until: null, isImporting: true }]],
  [{ knownUntil: hour(24) }, []],
  [{ knownUntil: hour(23) }, [{ kind: 'not-checked', since: hour(23) }]],
  [{ hasAccounting: false, completeSince: null }, [{ kind: 'no-accounting' }]],
  [{ hasAccounting: false, completeSince: null, hasQueue: false }, []],
])('history with %j has the gaps %j', (coverage, gaps) => {
  const now = hour(100);
  expect(gapsOf({ ...COMPLETE, knownUntil: now, ...coverage }, hour(0), hour(24), now)).toMatchObject(gaps);
});

test.each([
  ['the last day', undefined, undefined, 76],
  ['what polls have read without a gap', 30, undefined, 30],
  ['an import that reaches those polls', 30, [0, 40], 0],
  ['no import that ends before them', 50, [0, 40], 50],
])('history is complete for %s', (_, polledSince, imported, expected) => {
  const record = { accountedSince: polledSince && hour(polledSince), accountedUntil: hour(100) };
  const store = { importOf: () => imported && { since: hour(imported[0]), until: hour(imported[1]) } };
  expect(new HistoryImport({ record, scheduler: {} }, store).completeSince()).toBe(hour(expected));
});

test.each([1, 2])('the jobs of a database of format %i are booked and can be searched', async (format) => {
  const folder = scratchFolder();
  copyFileSync(
    join(import.meta.dirname, '..', '..', 'fixtures', 'stored', `v${format}.db`),
    join(folder, 'jobdeck.db'),
  );
  const { api } = startEngine({ folder });
  const { rows } = await api.readReport({ spans: [{ from: 0, below: 2 ** 42 }], by: ['name'] });
  const jobs = await api.listHistory({});
  for (const { name, cpuHours } of jobs)
    expect(rows.find((one) => one.name === name).cpuHours).toBeCloseTo(cpuHours, 9);
  expect(rows.find(({ name }) => name === 'sweep').runs).toBe(2);
  expect(await api.listHistory({ filter: { search: 'RÖß' } })).toMatchObject([{ name: 'Größe' }]);
});

test('stored sums and the index of words agree with reading every job, and follow changes', async () => {
  const folder = scratchFolder();
  generateHistory(folder, { ended: 150, days: 6 });
  const { api } = startEngine({ folder });
  const spans = [{ from: 0, below: 2 ** 42 }];
  const found = async (search) => (await api.listHistory({ filter: { search } })).map(({ id }) => id);
  const agree = async (only) => {
    const filter = { ...only, ranges: { ended: { from: Date.now() - 100 * HOUR_MS } } };
    // Every job has the letter of its id, which is too short for the index.
    for (const call of ['historyCharts', 'countHistory', 'runTimesOfJobs']) {
      const [kept, direct] = await Promise.all(
        [filter, { ...filter, search: 'j' }].map((one) => api[call]({ filter: one })),
      );
      expect({ ...kept, walltime: new Set(kept.walltime) }).toEqual({
        ...direct,
        walltime: new Set(direct.walltime),
      });
    }
  };
  await api.readReport({ spans });
  await agree();
  await agree({ cluster: 'Borealis' });
  await agree({ name: 'fastqc' });
  expect(await found('4100077')).toEqual(['j77']);
  const [array] = (await api.historyCharts({})).arrays;
  expect(await found(`${4_100_000 + Number(array.id.slice(1))}_2`)).toEqual([array.id]);

  await api.annotateJobs({ ids: ['j77'], note: 'a "rare" 🦓 word' });
  await api.deleteJobs({ ids: ['j100'] });
  expect(await found('"rare" 🦓')).toEqual(['j77']);
  await api.readReport({ spans });
  expect(await found('"rare" 🦓')).toEqual(['j77']);
  await agree();
  await api.removeCluster({ cluster: 'Borealis' });
  expect((await api.readReport({ spans, by: ['cluster'] })).rows).toMatchObject([{ cluster: 'Aurora' }]);
  await agree();
});
