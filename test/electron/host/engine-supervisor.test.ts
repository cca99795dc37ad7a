import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { expect, onTestFinished, test, vi } from 'vitest';
import { EngineSupervisor, restartPauseMs } from '../../../electron/host/engine-supervisor.ts';
import { portChannel } from '../../../electron/host/thread-protocol.ts';
import { lockFolder } from '../../../electron/store/folder-lock.ts';
import { startThread } from '../../../electron/threads/start.ts';
import { createClient } from '../../../shared/api/client.ts';
import { randomKey } from '../../../shared/model/request.ts';
import {
  EXIT,
  exitWhileInSqlite,
  FILL_MEMORY,
  runOnEngineThread,
  THROW,
} from '../../support/engine-threads.ts';
import { scratchFolder } from '../../support/folders.ts';
import { isRunning } from '../../support/processes.ts';

vi.mock('../../../electron/threads/start.ts', { spy: true });

/** Puts a stand-in that throws as it loads in the place of each further thread. */
function crashAtEachStart() {
  startThread.mockClear().mockImplementation(() => new Worker('throw new Error("again")', { eval: true }));
  onTestFinished(() => startThread.mockReset());
}

async function startSupervised(folder = scratchFolder()) {
  const engine = new EngineSupervisor(folder, null);
  onTestFinished(() => engine.close(false));
  await engine.start();
  return {
    engine,
    folder,
    connect: () => createClient(portChannel(engine.connect()), { changed: () => {}, ask: async () => null }),
    /** Resolves when the engine runs again. */
    crash: async (code) => {
      const down = once(engine, 'status');
      runOnEngineThread(code);
      expect(await down).toEqual([{ state: 'starting' }]);
      await expect.poll(() => engine.status).toEqual({ state: 'running' });
    },
  };
}

test('restarts back off, and only crashes close together are a loop', () => {
  const crashes = (count, apartMs) => Array.from({ length: count }, (_, at) => at * apartMs);
  expect([1, 2, 3, 4, 5].map((count) => restartPauseMs(crashes(count, 1000)))).toEqual([
    250,
    500,
    1000,
    2000,
    null,
  ]);
  expect(restartPauseMs(crashes(5, 180_000))).toBeNull();
  expect(restartPauseMs(crashes(5, 3_600_000))).toBe(250);
});

test.for([
  [THROW, 'a bug'],
  [EXIT, 'it exited with status 3'],
  [FILL_MEMORY, 'it ran out of memory'],
])('after `%s` the engine comes back, owns its folder and has logged why', async ([code, reason]) => {
  const { folder, connect, crash } = await startSupervised();
  const before = connect();
  await before.changeSettings({ warnAtPercent: 75 });
  await crash(code);
  await expect(before.watch({})).rejects.toMatchObject({ failure: { code: 'engine-gone' } });
  expect((await connect().watch({})).desk.settings.warnAtPercent).toBe(75);
  expect(lockFolder(folder)).toBeNull();
  expect(readFileSync(join(folder, 'jobdeck.log'), 'utf8')).toContain(`The engine crashed: ${reason}\n`);
});

test('a shell that is too busy to notice the crash is ended, with what it runs', async () => {
  const { folder, connect, crash } = await startSupervised();
  const pids = join(folder, 'pids');
  const setup = `sleep 600 & echo $$ $! >${pids}.partial; mv ${pids}.partial ${pids}; wait`;
  connect()
    .addCluster({ name: 'busy', settings: { connection: { kind: 'local' }, setup } })
    .catch(() => {});
  await expect.poll(() => existsSync(pids)).toBe(true);
  const running = () => readFileSync(pids, 'utf8').trim().split(' ').filter(isRunning);
  expect(running()).toHaveLength(2);
  await crash(THROW);
  await expect.poll(running).toEqual([]);
});

test('submissions that a crash cuts short each run once', async () => {
  const { connect, crash } = await startSupervised();
  const workdir = scratchFolder();
  const submissions = ['a', 'b', 'c'].map((name) => ({
    cluster: 'local',
    key: randomKey(),
    request: { name, workdir, script: `echo ${name} >>runs` },
  }));
  const cut = connect();
  for (const submission of submissions) cut.submit(submission).catch(() => {});
  await expect.poll(async () => (await cut.watch({})).jobs, { interval: 1 }).not.toEqual([]);
  await crash(THROW);

  const api = connect();
  for (const submission of submissions) await api.submit(submission);
  await expect
    .poll(async () => (await api.watch({})).jobs.map(({ state }) => state), { timeout: 90_000 })
    .toEqual(['succeeded', 'succeeded', 'succeeded']);
  expect(readFileSync(join(workdir, 'runs'), 'utf8').trim().split('\n').toSorted()).toEqual(['a', 'b', 'c']);
});

test('an engine that cannot start again says why, and can be tried again', async () => {
  const { engine, folder } = await startSupervised();
  const database = join(folder, 'jobdeck.db');
  let sound;
  engine.once('status', () => {
    sound = readFileSync(database);
    writeFileSync(database, 'not a database at all'.repeat(100));
  });
  runOnEngineThread(THROW);
  await expect.poll(() => engine.status.failure?.message).toContain('is damaged');
  expect(engine.connect()).toBeNull();
  writeFileSync(database, sound);
  engine.retry();
  await expect.poll(() => engine.status).toEqual({ state: 'running' });
});

test('a crash that repeats at once is tried four more times, and then only when asked', async () => {
  const { engine } = await startSupervised();
  crashAtEachStart();
  runOnEngineThread(THROW);
  await expect.poll(() => engine.status.failure?.message).toMatch(/crashed 5 times.*\(again\)/);
  expect(startThread).toHaveBeenCalledTimes(4);
  startThread.mockReset();
  engine.retry();
  await expect.poll(() => engine.status).toEqual({ state: 'running' });
});

test('a clock that jumps between crashes does not hide the loop', async () => {
  const { engine } = await startSupervised();
  crashAtEachStart();
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  engine.on('status', () => vi.setSystemTime(Date.now() + 3_600_000));
  runOnEngineThread(THROW);
  await expect.poll(() => engine.status.failure?.message).toMatch(/crashed 5 times/);
});

test('a crash at the first start is an error that names the log, which has the cause', async () => {
  crashAtEachStart();
  const folder = scratchFolder();
  await expect(startSupervised(folder)).rejects.toMatchObject({
    failure: {
      message: 'The Jobdeck engine crashed as it started (again).',
      nextStep: expect.stringContaining(join(folder, 'jobdeck.log')),
    },
  });
  expect(readFileSync(join(folder, 'jobdeck.log'), 'utf8')).toMatch(/Error: again\n\s+at /);
});

test('a second crash, inside SQLite on this thread and a nested one, ends only the engine', async () => {
  const { folder, connect, crash } = await startSupervised();
  await connect().changeSettings({ warnAtPercent: 75 });
  await crash(THROW);
  await crash(exitWhileInSqlite(join(folder, 'jobdeck.db')));
  const api = connect();
  expect((await api.watch({})).desk.settings.warnAtPercent).toBe(75);
  // The dead thread's open transaction holds no lock.
  await api.changeSettings({ warnAtPercent: 80 });
});

test('a second background engine on one folder steps back', async () => {
  const { folder } = await startSupervised();
  expect((await startSupervised(folder)).engine.status).toEqual({ state: 'closed' });
});
