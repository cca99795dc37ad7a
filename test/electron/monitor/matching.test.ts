import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { AccountingReader } from '../../../electron/monitor/accounting-reader.ts';
import { JobRepository } from '../../../electron/jobs/repository.ts';
import { applyListing, liveByServer } from '../../../electron/monitor/listings.ts';
import { ClusterStore } from '../../../electron/store/cluster-store.ts';
import { openDatabase } from '../../../electron/store/database.ts';
import { JobStore } from '../../../electron/store/job-store.ts';
import { unmetParent } from '../../../electron/submission/parents.ts';
import { clusterSettingsSchema } from '../../../shared/model/cluster.ts';
import { tokenOf } from '../../../shared/model/scheduler-status.ts';
import {
  acceptedJob,
  accounted,
  after,
  answer,
  at,
  handed,
  ID,
  KEY,
  reported,
  row,
  SENDING,
  T0,
  waitingJob,
} from '../../support/job-events.ts';
import { scratchFolder } from '../../support/folders.ts';

const TOKEN = tokenOf(KEY, 1);
const LONG_AGO = Date.parse('2016-02-01T09:00:00Z');
const ancientSuccess = row('accounting', 'succeeded', {
  queuedAt: LONG_AGO,
  startedAt: LONG_AGO,
  endedAt: LONG_AGO,
});

/** A real repository holding `job`. `accounting` stands in for the driver and the link: it answers a selection with rows. */
function siteWith(job, accounting = () => []) {
  vi.useFakeTimers({ now: T0, toFake: ['Date'] });
  const db = openDatabase(join(scratchFolder(), 'jobdeck.db'));
  onTestFinished(() => void (db.close(), vi.useRealTimers()));
  const settings = clusterSettingsSchema.parse({ connection: { kind: 'local' } });
  const record = {
    name: 'lab',
    key: 'k',
    scheduler: 'slurm',
    settings,
    host: null,
    checkedAt: null,
    accountedUntil: null,
  };
  new ClusterStore(db).save(record);
  const repository = new JobRepository(new JobStore(db));
  if (job) repository.add([{ cluster: 'lab', own: job.own, submissions: job.submissions }]);
  const site = {
    record,
    repository,
    host: { schedulerVersion: '22.05' },
    scheduler: {
      accounting: (_target, selection) => ({
        parse: () => ({ rows: accounting(selection), unreadable: [] }),
      }),
    },
    link: { run: async () => ({ status: 0, stdout: '', stderr: '' }) },
    update: (change) => Object.assign(record, change),
    warn: () => {},
    see: (...rows) => applyListing(site, 'rows', null, [{ rows, unreadable: [] }], []),
    list: (...rows) =>
      applyListing(site, 'rows', null, [{ rows, unreadable: [] }], liveByServer(site).get(null)),
    jobs: () => repository.list(),
  };
  return site;
}

const unconfirmedJob = () =>
  after(waitingJob(), [
    handed(SENDING),
    handed(answer({ kind: 'unclear', reason: 'Timed out', transient: true })),
  ]);

describe('an old record with a reused id says nothing about a running job', () => {
  const running = (token) => row('queue', 'running', { token, startedAt: T0 });

  test.each([
    ['that sbatch confirmed', () => after(acceptedJob(), [accounted(running(TOKEN))])],
    ['that was found by its token', () => after(unconfirmedJob(), [accounted(running(TOKEN))])],
    ['that was found by its own note', () => after(unconfirmedJob(), [reported(null)])],
  ])('%s', async (_how, job) => {
    const site = siteWith(job());
    await site.see(ancientSuccess);
    expect(site.jobs()).toMatchObject([{ state: 'running', attempts: 1 }]);
  });

  test('that was submitted elsewhere', async () => {
    const site = siteWith(null);
    await site.list(running(null));
    await site.see(ancientSuccess);
    await site.list(running(null));
    expect(site.jobs()).toMatchObject([{ origin: 'outside', state: 'running', attempts: 1 }]);
  });
});

test('a new job with the id of one that ended is another job', async () => {
  const site = siteWith(acceptedJob());
  await site.list(row('queue', 'succeeded', { token: TOKEN }));
  await site.list(row('queue', 'running', { queuedAt: at(3600) }));
  expect(site.jobs()).toMatchObject([
    { origin: 'jobdeck', state: 'succeeded' },
    { origin: 'outside', state: 'running' },
  ]);
});

test('a row with our id and another’s token is another job', async () => {
  const site = siteWith(acceptedJob());
  await site.list(row('queue', 'succeeded', { token: tokenOf('f'.repeat(16), 1) }));
  expect(site.jobs()).toMatchObject([{ state: 'finishing' }, { origin: 'outside', state: 'succeeded' }]);
});

test('a live job whose comment was overwritten is still known by its id', async () => {
  const site = siteWith(acceptedJob());
  await site.list(row('queue', 'running'));
  expect(site.jobs()).toMatchObject([{ origin: 'jobdeck', state: 'running' }]);
});

describe('a row with the id of a live job, and no token, is another job', () => {
  const seen = () => after(acceptedJob(), [accounted(row('queue', 'held', { token: TOKEN }))]);

  test.each([
    ['under another name', acceptedJob, row('queue', 'running', { description: { name: 'other' } })],
    ['submitted an hour after ours', acceptedJob, row('queue', 'running', { queuedAt: at(3600) })],
    ['submitted a second after ours was seen to be', seen, row('queue', 'running', { queuedAt: at(1) })],
    ['in accounting, with no sign of a requeue', seen, row('accounting', 'succeeded', { queuedAt: at(60) })],
  ])('%s', async (_how, job, stranger) => {
    const site = siteWith(job());
    await site.list(stranger);
    expect(site.jobs()).toMatchObject([
      { state: 'finishing' },
      { origin: 'outside', state: stranger.status.state },
    ]);
  });
});

test('an outside job that is renamed stays one job', async () => {
  const site = siteWith(null);
  await site.list(row('queue', 'queued'));
  await site.list(row('queue', 'queued', { description: { name: 'renamed' } }));
  expect(site.jobs()).toMatchObject([{ name: 'renamed', state: 'queued' }]);
});

test('a requeue that only accounting saw is an attempt of the same job', async () => {
  const site = siteWith(null);
  await site.list(row('queue', 'running', { startedAt: T0 }));
  await site.list();
  await site.see(
    row('accounting', 'failed', { startedAt: T0, endedAt: at(60), interruption: 'node' }),
    row('accounting', 'succeeded', { queuedAt: at(60), startedAt: at(90), endedAt: at(120) }),
  );
  expect(site.jobs()).toMatchObject([{ state: 'succeeded', attempts: 2 }]);
});

test('a requeue moves the submit time of an outside job without making it another', async () => {
  const site = siteWith(null);
  await site.list(row('queue', 'running', { startedAt: T0 }));
  await site.list(row('queue', 'queued', { queuedAt: at(600), restarts: 1 }));
  expect(site.jobs()).toMatchObject([{ state: 'queued', attempts: 2 }]);
});

test('a live copy of a revoked submission is a stray, not a job', async () => {
  const site = siteWith(after(unconfirmedJob(), [handed({ kind: 'voided', how: 'revocation' })]));
  expect((await site.list(row('queue', 'queued', { token: TOKEN }))).strays).toHaveLength(1);
  expect((await site.list(row('queue', 'failed', { token: TOKEN }))).strays).toEqual([]);
  expect(site.jobs()).toMatchObject([{ state: 'waiting', schedulerId: null }]);
});

describe('accounting', () => {
  /** Like sacct, it answers a time with what ended since, and ids with all it has. */
  const holding =
    (...rows) =>
    (selection) =>
      rows.filter(({ status }) => selection.ids || status.endedAt >= selection.endedSince);

  test('finds just after midnight a job that ended just before', async () => {
    const endedAt = Date.parse('2030-01-01T23:58:00Z');
    const site = siteWith(
      unconfirmedJob(),
      holding(row('accounting', 'succeeded', { token: TOKEN, endedAt })),
    );
    site.update({ accountedUntil: endedAt + 60_000 });
    await new AccountingReader(site).read(Date.parse('2030-01-02T00:02:00Z'));
    expect(site.jobs()).toMatchObject([{ state: 'succeeded', schedulerId: ID }]);
  });

  test('is asked by id about a job that ended during a week’s absence', async () => {
    const site = siteWith(
      acceptedJob(),
      holding(ancientSuccess, row('accounting', 'timed_out', { endedAt: at(60) })),
    );
    await site.list();
    await new AccountingReader(site).read(at(7 * 86_400));
    expect(site.jobs()).toMatchObject([{ state: 'timed_out', attempts: 1 }]);
  });
});

describe('a child', () => {
  const obstacle = (site) => unmetParent(site, new AccountingReader(site), { parents: [ID], server: null });

  test('is blocked by a parent that ran out of memory, though its script exited with 0', async () => {
    const site = siteWith(after(acceptedJob(), [reported({ exitCode: 0 })]));
    await site.see(row('accounting', 'out_of_memory', { token: TOKEN, startedAt: T0 }));
    expect(await obstacle(site)).toEqual({
      kind: 'blocked',
      reason: expect.stringContaining('out of memory'),
    });
  });

  test('is blocked by a parent that timed out, whatever an older job with that id did', async () => {
    const site = siteWith(acceptedJob());
    await site.see(row('accounting', 'timed_out', { token: TOKEN }), ancientSuccess);
    expect(await obstacle(site)).toMatchObject({ kind: 'blocked' });
  });

  test('waits for a new poll if its parent was last seen so long ago that Slurm may have forgotten it', async () => {
    const site = siteWith(acceptedJob());
    site.update({ checkedAt: at(-3600) });
    expect(await obstacle(site)).toMatchObject({ kind: 'delayed' });
    site.update({ checkedAt: at(-60) });
    expect(await obstacle(site)).toBeNull();
  });

  test('goes ahead after a parent that succeeded, or one of which nobody knows', async () => {
    const site = siteWith(null);
    expect(await obstacle(site)).toBeNull();
    await site.see(row('accounting', 'succeeded'));
    expect(await obstacle(site)).toBeNull();
  });
});
