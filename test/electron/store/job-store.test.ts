import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { newSubmission } from '../../../electron/jobs/submission-facts.ts';
import { newTask } from '../../../electron/jobs/task-facts.ts';
import { ClusterStore } from '../../../electron/store/cluster-store.ts';
import { openDatabase } from '../../../electron/store/database.ts';
import { JobStore } from '../../../electron/store/job-store.ts';
import { clusterSettingsSchema } from '../../../shared/model/cluster-settings.ts';
import { randomKey, requestSchema } from '../../../shared/model/request.ts';
import { scratchFolder } from '../../support/folders.ts';

const CLUSTER = { name: 'alpha', settings: clusterSettingsSchema.parse({ connection: { kind: 'local' } }) };

function openStores() {
  const db = openDatabase(join(scratchFolder(), 'jobdeck.db'));
  onTestFinished(() => db.close());
  db.pragma('synchronous = OFF');
  const clusters = new ClusterStore(db);
  clusters.save(CLUSTER);
  return { clusters, jobs: new JobStore(db) };
}

function jobOf(id, submissions, script = 'true') {
  const own = { key: randomKey(), folder: '/jobs', request: requestSchema.parse({ script }) };
  return { id, cluster: 'alpha', createdAt: 1, own, submissions, deletion: null };
}

const writeOf = (record, previous = null, settledAt = null) => ({
  record,
  previous,
  summary: { id: record.id },
  settledAt,
});

test('a record reads back as it was written, through any series of changes', async () => {
  const { jobs } = openStores();
  const text = fc.string({ unit: 'binary' });
  const attempts = fc
    .uniqueArray(fc.nat(), { maxLength: 2 })
    .map((starts) =>
      starts
        .toSorted((a, b) => a - b)
        .map((startedAt) => ({ startedAt, endedAt: null, hosts: 'n1', outcome: 'Requeued' })),
    );
  // For each of four tasks: drop it, keep the same object, or replace it.
  const step = fc.array(fc.oneof(fc.constantFrom('drop', 'keep'), attempts), { minLength: 4, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(
      text,
      fc.array(fc.tuple(step, fc.integer({ min: 1, max: 2 }), text)),
      async (script, steps) => {
        let record = jobOf(jobs.lastId() + 1, [newSubmission({ number: 1 })], script);
        jobs.save([writeOf(record)]);
        for (const [changes, number, reason] of steps) {
          const tasks = changes.flatMap((change, index) => {
            if (change === 'drop') return [];
            if (change === 'keep')
              return record.submissions[0].tasks.filter((task) => task.indexes[0][0] === index);
            return [{ ...newTask([[index, index]], 5), earlierAttempts: change }];
          });
          const previous = record;
          record = { ...record, submissions: [newSubmission({ number, reason, tasks })] };
          jobs.save([writeOf(record, previous)]);
          expect(jobs.load(record.id)).toEqual(record);
        }
        expect(jobs.idOfKey(record.own.key)).toBe(record.id);
      },
    ),
    { seed: 20_251_225 },
  );
});

test('a batch is written whole or not at all', () => {
  const { jobs } = openStores();
  const job = jobOf(1, [newSubmission({ number: 1 })]);
  expect(() => jobs.save([writeOf(job), writeOf({ ...job, id: 2 })])).toThrow(/UNIQUE/);
  expect(jobs.load(1)).toBeNull();
});

test('ended jobs are listed newest first, and deleted ones never', () => {
  const { jobs } = openStores();
  jobs.save([
    writeOf(jobOf(1, [])),
    writeOf(jobOf(2, []), null, 100),
    writeOf(jobOf(3, []), null, 200),
    writeOf({ ...jobOf(4, []), deletion: 'done' }, null, 300),
  ]);
  expect(jobs.lastEnded(2).map(({ id }) => id)).toEqual([3, 2]);
  expect(jobs.recentIds(150)).toEqual([1, 3, 4]);
});

test('a summary that was stored without a measurement has null for it', () => {
  const { jobs } = openStores();
  jobs.save([{ ...writeOf(jobOf(1, []), null, 100), summary: { id: 1, cpuSeconds: 4 } }]);
  expect(jobs.lastEnded(1)).toMatchObject([{ id: 1, cpuSeconds: 4, peakMemoryMb: null }]);
});

test('a cluster takes its jobs with it, and their ids are not given out again', () => {
  const { clusters, jobs } = openStores();
  jobs.save([writeOf(jobOf(7, [newSubmission({ number: 1, schedulerId: '41' })]))]);
  clusters.save({ ...CLUSTER, checkedAt: 9 });
  expect([clusters.all(), jobs.idsOfSchedulerId('alpha', '41')]).toEqual([
    [{ ...CLUSTER, checkedAt: 9 }],
    [7],
  ]);
  clusters.remove('alpha');
  expect([clusters.all(), jobs.load(7), jobs.lastId()]).toEqual([[], null, 7]);
});
