import { spawn } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { failureOf, startEngine } from '../../../support/engine.ts';
import { scratchFolder } from '../../../support/folders.ts';
import { awaitFile, eventually } from '../../../support/lab-engine.ts';
import { isRunning } from '../../../support/processes.ts';

const withSlots = (app, maxActiveJobs) =>
  app.api.updateCluster({
    cluster: 'local',
    settings: { connection: { kind: 'local' }, lagSeconds: 0, maxActiveJobs },
  });

async function start(app, lines, request = {}) {
  const workdir = scratchFolder();
  const job = await app.submit('local', ['#!/bin/bash', ...lines].join('\n'), { workdir, ...request });
  return {
    job,
    workdir,
    release: () => writeFileSync(join(workdir, 'go'), ''),
    /** The pid that the script wrote to this file. */
    pidIn: (name) =>
      eventually(() => {
        const text = readFileSync(join(workdir, name), 'utf8');
        expect(text).toMatch(/^\d+\n$/);
        return Number(text);
      }),
  };
}

const gone = (...pids) => eventually(() => expect(pids.filter(isRunning)).toEqual([]));

/** The file that says which processes are the job's: host, supervisor and its birth, wrapper and its birth, start. */
async function processFile(app, job) {
  const path = join((await app.show(job)).folder, 'submission-1', 'process');
  const words = readFileSync(path, 'utf8').trim().split(' ');
  return {
    words,
    rewrite: (changes) => writeFileSync(path, `${Object.assign([...words], changes).join(' ')}\n`),
  };
}

describe.concurrent('a plain process', () => {
  const app = startEngine({ closeWith: afterAll });
  beforeAll(() => withSlots(app, 50));
  const cancel = (job) => app.api.cancelJobs({ ids: [job.id] });

  test('starts at once, in its working folder and with its arguments', async () => {
    const { job, workdir, release } = await start(app, ['pwd; echo "$1" >&2', awaitFile('go')], {
      args: ['a b'],
    });
    expect(job).toMatchObject({ state: 'running', schedulerId: expect.stringMatching(/^\d+$/) });
    release();
    expect(await app.ended(job)).toMatchObject({ state: 'succeeded', exitCode: 0 });
    expect(await app.log(job)).toBe(`${workdir}\na b\n`);
  });

  test('runs in the folder it was submitted from, unless told otherwise', async () => {
    const folder = scratchFolder();
    const job = await app.submit('local', 'pwd', { source: { side: 'computer', folder } });
    await app.ended(job);
    expect(await app.log(job)).toBe(`${folder}\n`);
  });

  test.for([
    ['exit 200', { exitCode: 200, signal: null }],
    ['exit 137', { exitCode: 137, signal: null }],
    ['kill -KILL $$', { exitCode: null, signal: 9 }],
    ['kill -KILL 0', { exitCode: null, signal: 9 }],
    ['kill -INT $$', { exitCode: null, signal: 2 }],
    ['trap "exit 6" INT; kill -INT $$', { exitCode: 6, signal: null }],
  ])('fails with the exact cause of `%s`', async ([line, expected]) => {
    const { job } = await start(app, [line]);
    expect(await app.ended(job)).toMatchObject({ state: 'failed', ...expected });
    expect(await app.log(job)).toBe('');
  });

  test('times out at its walltime, even if it then exits with 0', async () => {
    const { job } = await start(app, ['trap "exit 0" TERM', 'sleep 150 & wait'], {
      resources: { walltimeSeconds: 2 },
    });
    expect(await app.ended(job)).toMatchObject({ state: 'timed_out', reason: 'Reached its time limit' });
  });

  test('is cancelled with all its children, also those that hide or ignore TERM', async () => {
    const child = (name, first) =>
      `perl -MPOSIX -e '${first}; exec "sh", "-c", q(echo $$ >${name}; exec sleep 150)'`;
    const children = {
      plain: '1',
      deaf: '$SIG{TERM} = "IGNORE"',
      session: 'fork and wait and exit; setsid; $SIG{TERM} = "IGNORE"; %ENV = (PATH => $ENV{PATH})',
      // Only /proc can tell whose this one is.
      ...(process.platform === 'linux' && { daemon: 'fork and exit; setsid; $SIG{TERM} = "IGNORE"' }),
    };
    const { job, pidIn } = await start(app, [
      ...Object.entries(children).map(([name, first]) => `${child(name, first)} &`),
      'wait',
    ]);
    const pids = await Promise.all(Object.keys(children).map(pidIn));
    expect(pids.every(isRunning)).toBe(true);
    await cancel(job);
    expect(await app.ended(job)).toMatchObject({ state: 'cancelled', reason: 'Cancelled from Jobdeck' });
    await gone(...pids, job.schedulerId);
  });

  test('gets one TERM, and the time to save its work', async () => {
    const { job, pidIn } = await start(app, [
      `exec perl -e '$SIG{TERM} = sub { $n++ }; system "echo $$ >pid"; sleep 1 until $n; sleep 1; print $n'`,
    ]);
    await pidIn('pid');
    await cancel(job);
    await app.ended(job);
    expect(await app.log(job)).toBe('1');
  });

  test('leaves nothing running when it ends', async () => {
    const { job, pidIn } = await start(app, ['sleep 150 &', 'echo $! >pid']);
    expect(await app.ended(job)).toMatchObject({ state: 'succeeded' });
    await gone(await pidIn('pid'));
  });

  test.for([
    ['queue', 'long', 'a queue'],
    ['account', 'physics', 'an account'],
    ['memoryMb', 100, 'memory'],
    ['gpus', 1, 'GPUs'],
  ])('cannot ask for %s', async ([field, value, words]) => {
    expect(await failureOf(app.submit('local', 'true', { resources: { [field]: value } }))).toMatchObject({
      code: 'invalid',
      message: `Jobs on local cannot ask for ${words}.`,
      field,
    });
  });

  describe('whose supervisor was killed', () => {
    async function orphan(lines, request = {}) {
      const started = await start(app, [...lines, 'echo $$ >pid', awaitFile('go'), 'exit 3'], request);
      const pid = await started.pidIn('pid');
      process.kill(Number(started.job.schedulerId), 'SIGKILL');
      await gone(started.job.schedulerId);
      return { ...started, pid };
    }

    test('goes on, and ends by its own record', async () => {
      const { job, release } = await orphan([]);
      await app.api.refresh({ cluster: 'local' });
      expect(await app.show(job)).toMatchObject({ state: 'running' });
      release();
      expect(await app.ended(job)).toMatchObject({ state: 'failed', exitCode: 3 });
    });

    test('can be cancelled, even if it ignores TERM', async () => {
      const { job, pid } = await orphan(['trap "" TERM']);
      await cancel(job);
      expect(await app.ended(job)).toMatchObject({ state: 'cancelled' });
      await gone(pid);
    });

    test('is still held to its walltime', async () => {
      const { job, pid } = await orphan([], { resources: { walltimeSeconds: 10 } });
      expect(await app.ended(job)).toMatchObject({ state: 'timed_out' });
      await gone(pid);
    });
  });
});

describe.concurrent('with an engine of its own', () => {
  /** Starts a job, closes the engine, and lets the test go on with another. */
  async function acrossRestart(onTestFinished, meanwhile, request = {}) {
    const first = startEngine({ closeWith: onTestFinished });
    const started = await start(first, ['echo $$ >pid', awaitFile('go'), 'exit 4'], request);
    const [pid, file] = await Promise.all([started.pidIn('pid'), processFile(first, started.job)]);
    await first.close();
    await meanwhile({ ...started, pid, file });
    return { ...started, pid, file, app: startEngine({ folder: first.folder, closeWith: onTestFinished }) };
  }

  async function killWithoutTrace({ file, pid }) {
    const pids = [file.words[1], file.words[3], pid].map(Number);
    for (const each of pids) process.kill(each, 'SIGKILL');
    await gone(...pids);
  }

  test('a job outlives the engine, and the next one learns how it ended', async ({ onTestFinished }) => {
    const { app, job } = await acrossRestart(
      onTestFinished,
      async ({ pid, release, job: { schedulerId } }) => {
        expect(isRunning(pid)).toBe(true);
        release();
        await gone(schedulerId);
      },
    );
    expect(await app.ended(job)).toMatchObject({ state: 'failed', exitCode: 4 });
  });

  test('walltime is enforced with no engine running', async ({ onTestFinished }) => {
    const { app, job } = await acrossRestart(onTestFinished, ({ pid }) => gone(pid), {
      resources: { walltimeSeconds: 8 },
    });
    expect(await app.ended(job)).toMatchObject({ state: 'timed_out' });
  });

  test('a job that vanished is unknown and not retried, and the heir of its pid is left alone', async ({
    onTestFinished,
  }) => {
    let heir;
    const { app, job } = await acrossRestart(
      onTestFinished,
      async (started) => {
        await killWithoutTrace(started);
        heir = spawn('sleep', ['150'], { detached: true });
        onTestFinished(() => heir.kill());
        started.file.rewrite({ 1: heir.pid, 3: heir.pid });
      },
      { retry: { times: 1, on: ['exit', 'node'] } },
    );
    expect(await app.ended(job)).toMatchObject({ state: 'unknown', attempts: 1 });
    await app.api.deleteJobs({ ids: [job.id] });
    expect(isRunning(heir.pid)).toBe(true);
  });

  test.runIf(existsSync('/proc/self/stat'))('a zombie is not a running job', async ({ onTestFinished }) => {
    const { app, job } = await acrossRestart(onTestFinished, async (started) => {
      await killWithoutTrace(started);
      const parent = spawn('perl', ['-e', '$| = 1; $pid = fork or exit; print $pid; sleep 150']);
      onTestFinished(() => parent.kill());
      const zombie = Number(await new Promise((resolve) => parent.stdout.once('data', resolve)));
      await gone(zombie);
      const ticks = readFileSync(`/proc/${zombie}/stat`, 'utf8').split(' ')[21];
      const birth = started.file.words[2].replace(/\d+$/, ticks);
      started.file.rewrite({ 1: zombie, 2: birth, 3: zombie, 4: birth });
    });
    expect(await app.ended(job)).toMatchObject({ state: 'unknown' });
  });

  test('a job seen from another host is stale, not dead, and a cancel still reaches it', async ({
    onTestFinished,
  }) => {
    const { app, job, pid } = await acrossRestart(onTestFinished, ({ file }) =>
      file.rewrite({ 0: 'login2', 2: 'unknown-here', 4: 'unknown-here' }),
    );
    await app.api.refresh({ cluster: 'local' });
    expect(await app.show(job)).toMatchObject({
      state: 'running',
      reason: expect.stringMatching(/Stale.*login2/),
    });
    await app.api.cancelJobs({ ids: [job.id] });
    expect(await app.ended(job)).toMatchObject({ state: 'cancelled' });
    await gone(pid);
  });

  test('jobs wait for free slots, in order', async ({ onTestFinished }) => {
    const app = startEngine({ closeWith: onTestFinished });
    await withSlots(app, 2);
    const first = await start(app, [awaitFile('go')]);
    const wide = await start(app, ['true'], { resources: { cpus: 2 } });
    const last = await start(app, ['true']);
    const waiting = { state: 'waiting', reason: 'Waiting for a free slot (2 slots in all)' };
    expect([first.job, wide.job, last.job]).toMatchObject([{ state: 'running' }, waiting, waiting]);
    first.release();
    const [a, b, c] = await Promise.all([first, wide, last].map(({ job }) => app.ended(job)));
    expect([a.state, b.state, c.state]).toEqual(['succeeded', 'succeeded', 'succeeded']);
    expect(a.endedAt <= b.startedAt && b.endedAt <= c.startedAt).toBe(true);
  });
});
