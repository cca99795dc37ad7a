import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { submitUpdate, JobRepository } from '../../../electron/jobs/repository.ts';
import { applyListing, ListingReader, liveByServer } from '../../../electron/monitor/listings.ts';
import { awaitsOutcome, isLive } from '../../../electron/jobs/summary.ts';
import { slurm } from '../../../electron/schedulers/slurm/index.ts';
import { ClusterStore } from '../../../electron/store/cluster-store.ts';
import { openDatabase } from '../../../electron/store/database.ts';
import { JobStore } from '../../../electron/store/job-store.ts';
import { clusterSettingsSchema } from '../../../shared/model/cluster-settings.ts';
import { answer, ID, SENDING, T0, waitingJob } from '../../support/job-events.ts';
import { scratchFolder } from '../../support/folders.ts';
import { accountingLine, queueLine, reply, target } from '../../support/slurm-replies.ts';

const SUBMITTED = String(T0 / 1000);

/** A real repository that reads Slurm's replies. Unless it `remembers`, it reads each whole and afresh. */
function watcher({ remembers = true, server = null } = {}) {
  vi.useFakeTimers({ now: T0, toFake: ['Date'] });
  const db = openDatabase(join(scratchFolder(), 'jobdeck.db'));
  onTestFinished(() => void (db.close(), vi.useRealTimers()));
  const settings = clusterSettingsSchema.parse({ connection: { kind: 'local' } });
  const record = { name: 'lab', key: 'k', scheduler: 'slurm', settings, host: null };
  new ClusterStore(db).save({ ...record, checkedAt: null, accountedUntil: null });
  const repository = new JobRepository(new JobStore(db));
  const cluster = { record, repository, scheduler: remembers ? slurm : {}, warn: () => {} };
  const reading = (query, expected) => {
    const reader = new ListingReader(cluster);
    return async (lines) => {
      const live = expected();
      const parts = reader.read(query, reply(lines.join('')));
      await applyListing(cluster, 'rows', server, parts, live);
      return parts;
    };
  };
  return {
    repository,
    queue: reading(slurm.listQueue(target(), []), () => liveByServer(cluster).get(server) ?? []),
    accounting: reading(slurm.accounting(target(), { endedSince: 0 }), () => []),
    /** Sends a job, and returns what lets the reply arrive. */
    send: () => {
      const { own, submissions } = waitingJob();
      const [job] = repository.add([{ cluster: 'lab', own, submissions }]);
      repository.record([submitUpdate(job, SENDING)]);
      return () =>
        repository.record([submitUpdate(job, answer({ kind: 'accepted', schedulerId: ID, server }))]);
    },
  };
}

const queued = (id, fields = {}) =>
  queueLine({
    JobArrayID: String(id),
    State: 'PENDING',
    Reason: 'Priority',
    exit_code: '0',
    RestartCnt: '0',
    SubmitTime: SUBMITTED,
    Name: 'job',
    ...fields,
  });
const recorded = (id, fields = {}) =>
  accountingLine({
    JobID: String(id),
    State: 'TIMEOUT',
    ExitCode: '0:0',
    Submit: SUBMITTED,
    Start: SUBMITTED,
    End: SUBMITTED,
    JobName: 'job',
    ...fields,
  });
const thrice = async (read, lines) => (await read(lines), await read(lines), read(lines));

test('skipping the unchanged parts of listings hides no change', async () => {
  const [quick, thorough] = [watcher(), watcher({ remembers: false })];
  let seed = Number(process.env.SEED ?? 1);
  const pick = (items) => items[(seed = (seed * 48_271) % 2_147_483_647) % items.length];
  // Three jobs to a part.
  const ids = Array.from({ length: 12 }, (_, position) => 1024 + 86 * position);
  const queue = new Map(ids.map((id) => [id, queued(id)]));
  const accounting = new Map();
  const inQueue = (fields) => (id) => queue.set(id, queued(id, fields));
  const events = [
    inQueue({}),
    inQueue({ Reason: 'JobHeldUser' }),
    inQueue({ State: 'RUNNING', StartTime: SUBMITTED }),
    inQueue({ State: 'NODE_FAIL', StartTime: SUBMITTED }),
    inQueue({ State: 'COMPLETED', StartTime: SUBMITTED }),
    inQueue({ RestartCnt: '1' }),
    (id) => queue.delete(id),
    (id) => accounting.set(id, recorded(id)),
    (id) => accounting.set(id, recorded(id, { State: 'NODE_FAIL' })),
    () => vi.setSystemTime(Date.now() + 20_000),
  ];
  const view = ({ repository }) =>
    repository
      .list()
      .map(({ id: _id, ...job }) => JSON.stringify(job))
      .toSorted((a, b) => a.localeCompare(b));

  let skippable = 0;
  for (let poll = 0; poll < 80; poll++) {
    pick(events)(pick(ids));
    for (const each of [quick, thorough]) {
      const parts = await each.queue([...queue.values()]);
      await each.accounting([...accounting.values()]);
      if (each === quick) skippable += parts.filter(({ settled }) => settled).length;
    }
    expect(view(quick)).toEqual(view(thorough));
    for (const kind of [isLive, awaitsOutcome])
      expect(quick.repository.where('lab', kind)).toEqual(quick.repository.recent('lab').filter(kind));
  }
  expect(skippable).toBeGreaterThan(40);
});

test('a job that leaves with its whole part is missed, and found again when that part returns', async () => {
  const { queue, repository } = watcher();
  const states = () => repository.list().map(({ state }) => state);
  await thrice(queue, [queued(1), queued(1000)]);
  await queue([queued(1)]);
  expect(states()).toEqual(['queued', 'finishing']);
  await queue([queued(1), queued(1000)]);
  expect(states()).toEqual(['queued', 'queued']);
});

test('an ended job whose submit time cannot be read is not listed anew at each poll', async () => {
  const { accounting, repository } = watcher();
  await thrice(accounting, [recorded(1, { Submit: 'Unknown' })]);
  expect(repository.list()).toHaveLength(1);
});

describe('a job whose rows carry no token, seen before its reply arrives', () => {
  test('is listed once, with accounting’s final state', async () => {
    const { accounting, send, repository } = watcher();
    const answered = send();
    await thrice(accounting, [recorded(ID)]);
    answered();
    expect(repository.list()).toMatchObject([{ origin: 'jobdeck' }]);
    await accounting([recorded(ID)]);
    expect(repository.list()).toMatchObject([{ origin: 'jobdeck', state: 'timed_out' }]);
  });

  test.each([null, 'alpha'])('is followed in the queue of server %s', async (server) => {
    const { queue, send, repository } = watcher({ server });
    const answered = send();
    await thrice(queue, [queued(ID, { Reason: 'JobHeldUser' })]);
    answered();
    await queue([queued(ID, { Reason: 'JobHeldUser' })]);
    expect(repository.list()).toMatchObject([{ origin: 'jobdeck', state: 'held' }]);
  });

  test.each([
    ['known before it was sent', SUBMITTED, true],
    ['imported meanwhile', String(Date.parse('2016-02-01') / 1000), false],
  ])('leaves alone an earlier holder of its id, %s', async (_how, Submit, isKnown) => {
    const { accounting, send, repository } = watcher();
    if (isKnown) await accounting([recorded(ID, { Submit })]);
    vi.setSystemTime(T0 + 1000);
    const answered = send();
    await accounting([recorded(ID, { Submit })]);
    answered();
    expect(repository.list()).toHaveLength(2);
  });
});
