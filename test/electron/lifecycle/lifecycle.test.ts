// What happens around and after a job, tried on plain processes.
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { failureOf, startEngine } from '../../support/engine.ts';
import { scratchFolder } from '../../support/folders.ts';
import { awaitFile, eventually } from '../../support/lab-engine.ts';
import { isRunning } from '../../support/processes.ts';

const app = startEngine({ closeWith: afterAll });

beforeAll(async () => {
  const clusters = {
    here: {},
    guarded: { guards: { maxRunSeconds: 1 } },
    small: { guards: { maxOutputMb: 1 } },
    debugging: { keepTemporaryFiles: true },
    lagging: { lagSeconds: 3600 },
  };
  for (const [name, settings] of Object.entries(clusters)) {
    await app.api.addCluster({
      name,
      scheduler: 'direct',
      settings: { connection: { kind: 'local' }, lagSeconds: 0, maxActiveJobs: 50, ...settings },
    });
  }
});

const start = (script, request = {}, cluster = 'here') =>
  app.submit(cluster, script, { workdir: scratchFolder(), ...request });
const run = (...args) => start(...args).then(app.ended);
const release = (job) => writeFileSync(join(job.workdir, 'go'), '');
const reaches = (job, expected) =>
  eventually(async () => expect(await app.show(job)).toMatchObject(expected));
const filesOf = async (job) => readdirSync((await app.show(job)).folder, { recursive: true }).toSorted();
const write = (megabytes) => `head -c ${megabytes * 1024 * 1024} /dev/urandom`;

describe.concurrent('guards', () => {
  const overTime = { state: 'timed_out', reason: 'Stopped by its run-time limit', attempts: 1 };
  const retry = { times: 1, on: ['exit', 'timed_out'] };

  test('a job over its run time is stopped, says why, and is not retried', async () => {
    const job = await run('sleep 150', { guards: { maxRunSeconds: 1 }, retry });
    expect(job).toMatchObject(overTime);
    expect(await app.log(job)).toContain('stopped this job at its run-time limit of 1 s');
  });

  test('the run-time limit sends one TERM, and leaves time to save work', async () => {
    const script =
      '#!/usr/bin/env perl\n$SIG{TERM} = sub { $n++ }; sleep 1 until $n; sleep 2; print "got $n\\n";';
    const job = await run(script, { guards: { maxRunSeconds: 5 } });
    expect(job).toMatchObject(overTime);
    expect(await app.log(job)).toMatch(/^got 1\n/);
  });

  test('ignoring TERM does not get a job past its run-time limit', async () => {
    expect(await run('trap "" TERM; sleep 150; : >survived', { guards: { maxRunSeconds: 2 } })).toMatchObject(
      overTime,
    );
  });

  test('a cluster’s run-time limit holds unless the job sets its own', async () => {
    const [stopped, allowed] = await Promise.all([
      run('sleep 150', {}, 'guarded'),
      run('sleep 3', { guards: { maxRunSeconds: 600 } }, 'guarded'),
    ]);
    expect([stopped, allowed]).toMatchObject([overTime, { state: 'succeeded' }]);
  });

  test.for([
    ['log', `${write(2)}; sleep 150`, { guards: { maxOutputMb: 1 } }, 'here'],
    ['declared folder', `mkdir out; ${write(2)} >out/a; sleep 150`, { outputs: ['out', 'later'] }, 'small'],
  ])(
    'a job with too large a %s is stopped, says why, and is not retried',
    async ([, script, request, cluster]) => {
      expect(await run(script, { ...request, retry }, cluster)).toMatchObject({
        state: 'failed',
        reason: expect.stringMatching(/output limit: it had written [\d.]+ MB, and the limit is 1 MB/),
        attempts: 1,
      });
    },
  );

  test('files that a job has not declared do not count against it', async () => {
    const [innocent, guilty] = [
      await start(`${write(2)} >other; echo written; ${awaitFile('go')}`, {}, 'small'),
      await start(`${awaitFile('go')}; ${write(2)}; sleep 150`, {}, 'small'),
    ];
    await eventually(async () => expect(await app.log(innocent)).toBe('written\n'));
    release(guilty);
    await app.ended(guilty);
    release(innocent);
    expect(await app.ended(innocent)).toMatchObject({ state: 'succeeded' });
  });
});

describe.concurrent('retries', () => {
  test('stop at the number asked for, and each attempt is listed', async () => {
    const job = await run('echo ran; exit 3', { retry: { times: 2, on: ['exit'] } });
    expect(await app.show(job)).toMatchObject({
      state: 'failed',
      attempts: 3,
      earlierAttempts: [{ outcome: 'Exit code 3' }, { outcome: 'Exit code 3' }],
    });
    expect(await app.log(job)).toBe('ran\nran\nran\n');
    expect((await app.api.readLog({ id: job.id, attempt: 1 })).notice).toMatch(/no log of its own/);
  });

  test('happen only for the causes named', async () => {
    const job = await run('exit 3', { retry: { times: 2, on: ['node', 'timed_out', 'out_of_memory'] } });
    expect(job).toMatchObject({ state: 'failed', attempts: 1 });
  });

  test('get more time only after running out of it', async () => {
    const retry = { times: 1, on: ['exit', 'timed_out'], timeFactor: 2 };
    const [slow, broken] = await Promise.all([
      run('sleep 150', { retry, resources: { walltimeSeconds: 1 } }),
      run('exit 1', { retry, resources: { walltimeSeconds: 600 } }),
    ]);
    expect(slow).toMatchObject({ state: 'timed_out', attempts: 2, limitSeconds: 2 });
    expect(broken).toMatchObject({ state: 'failed', attempts: 2, limitSeconds: 600 });
  });

  test('never follow a cancel', async () => {
    const job = await start('trap "exit 1" TERM; sleep 150 & wait; exit 1', {
      retry: { times: 1, on: ['exit'] },
    });
    await app.api.cancelJobs({ ids: [job.id] });
    expect(await app.ended(job)).toMatchObject({ state: 'cancelled', attempts: 1 });
  });
});

describe.concurrent('the job’s folder', () => {
  const writeResults = (command) => `${command} >"$JOBDECK_RESULTS"`;

  test('keeps the request, script, log and results, and loses the temporary files', async () => {
    const script = `#!/bin/sh\n${writeResults(`echo '{"loss": 0.5}'`)}\n`;
    const job = await run(script, { name: 'train' });
    await eventually(async () =>
      expect(await filesOf(job)).toEqual([
        'output.log',
        'request.json',
        'results.json',
        'script',
        'submission-1',
        ...['ending', 'process', 'record.-', 'started', 'wrapper.sh'].map((name) => `submission-1/${name}`),
      ]),
    );
    await reaches(job, {
      results: { loss: 0.5 },
      warnings: [],
      wrapper: expect.stringContaining('jd_script'),
    });
    const { folder } = await app.show(job);
    expect(readFileSync(join(folder, 'script'), 'utf8')).toBe(script);
    expect(JSON.parse(readFileSync(join(folder, 'request.json'), 'utf8'))).toMatchObject({ name: 'train' });
  });

  test('keeps the temporary files for debugging, if asked', async () => {
    // The warning shows that the folder has been looked after.
    const job = await run('true', { outputs: ['none'] }, 'debugging');
    await reaches(job, { warnings: [expect.any(String)] });
    expect(await filesOf(job)).toEqual(
      expect.arrayContaining(['submission-1/wrapper.sh', 'submission-1/reply.out']),
    );
  });

  test('shows results while the job runs, and its last ones after', async () => {
    const job = await start([writeResults('echo 1'), awaitFile('go'), writeResults('echo 2')].join('\n'));
    await reaches(job, { state: 'running', results: 1 });
    release(job);
    await reaches(job, { state: 'succeeded', results: 2 });
  });

  test.for([
    ['invalid', `echo "{'loss': 1}"`, /not valid JSON/],
    ['empty', 'true', /not valid JSON/],
    ['huge', write(3), /larger than 128 KB/],
    ['bottomless', `perl -e 'print "[" x 50000, "]" x 50000'`, /nested too deeply/],
  ])('explains a results.json that is %s', async ([, command, warning]) => {
    const job = await run(writeResults(command));
    await eventually(
      async () =>
        expect(await app.show(job)).toMatchObject({
          state: 'succeeded',
          results: null,
          warnings: [expect.stringMatching(warning)],
        }),
      30_000,
    );
  });

  test('a missing output or log is explained after exit 0', async () => {
    const job = await run(': >made; rm "${JOBDECK_RESULTS%/*}/output.log"', {
      outputs: ['made', 'not made'],
    });
    await reaches(job, {
      state: 'succeeded',
      warnings: [
        expect.stringMatching(/^Its log \S+ is missing/),
        `It exited with 0, but did not leave its declared output ${job.workdir}/not made.`,
      ],
    });
    expect((await app.api.readLog({ id: job.id })).notice).toMatch(/^There is no log at/);
  });

  test('an output is not called missing while the file system may still show it', async () => {
    const job = await run(writeResults('echo 1'), { outputs: ['late'] }, 'lagging');
    await eventually(async () => expect(await filesOf(job)).not.toContain('submission-1/reply.out'));
    expect(await app.show(job)).toMatchObject({ warnings: [], results: 1 });
  });

  test('cannot be a working folder', async () => {
    const { folder } = await app.show(await run('true'));
    expect(await failureOf(start('true', { workdir: folder }))).toMatchObject({ field: 'workdir' });
  });
});

describe.concurrent('putting jobs away', () => {
  test('a dismissed job is kept, and can be brought back', async () => {
    const job = await run('echo kept');
    await app.api.dismissJobs({ ids: [job.id], dismissed: true });
    expect(await app.show(job)).toMatchObject({ dismissed: true, state: 'succeeded' });
    expect(await app.log(job)).toBe('kept\n');
    await app.api.dismissJobs({ ids: [job.id], dismissed: false });
    expect(await app.show(job)).toMatchObject({ dismissed: false });
  });

  test('deleting cancels the job and removes its folder, but no file of the user’s', async () => {
    const job = await start('echo mine >output; echo $$; exec sleep 150', { outputs: ['output'] });
    await eventually(async () => expect(await app.log(job)).toMatch(/^\d+\n$/));
    const [pid, { folder }] = [Number(await app.log(job)), await app.show(job)];
    mkdirSync(join(job.workdir, 'data'));
    writeFileSync(join(job.workdir, 'data', 'precious'), '');
    symlinkSync(join(job.workdir, 'data'), join(folder, 'linked folder'));
    symlinkSync(join(job.workdir, 'output'), join(folder, 'results.json'));

    await app.api.deleteJobs({ ids: [job.id] });
    expect(await failureOf(app.show(job))).toMatchObject({ code: 'not-found' });
    await eventually(() => expect(existsSync(folder)).toBe(false));
    expect(isRunning(pid)).toBe(false);
    expect(readdirSync(job.workdir, { recursive: true }).toSorted()).toEqual([
      'data',
      'data/precious',
      'output',
    ]);
  });
});

describe.concurrent('logs', () => {
  const read = async (job, offset) => {
    const { base64, ...chunk } = await app.api.readLog({ id: job.id, offset });
    return { ...chunk, bytes: Buffer.from(base64, 'base64'), text: atob(base64) };
  };

  test('are read from an offset, from the end, and afresh after they shrink', async () => {
    const job = await start(`printf 0123456789; ${awaitFile('go')}`);
    await eventually(async () => expect((await read(job, 0)).size).toBe(10));
    expect(await read(job, 4)).toMatchObject({ text: '456789', start: 4, end: 10, ended: false });
    expect(await read(job, 10)).toMatchObject({ text: '', start: 10, end: 10, notice: null });
    expect(await read(job, -3)).toMatchObject({ text: '789', start: 7 });
    expect(await read(job, -99)).toMatchObject({ text: '0123456789', start: 0 });
    writeFileSync((await read(job, 0)).path, 'new');
    expect(await read(job, 10)).toMatchObject({ text: 'new', start: 0, end: 3, size: 3 });
    release(job);
    await app.ended(job);
    expect(await read(job, 3)).toMatchObject({ text: '', ended: true });
  });

  test('arrive byte for byte, in chunks', async () => {
    const job = await run(`head -c 1200000 /dev/urandom | tee copy`);
    const chunks = [await read(job, 0)];
    while (chunks.at(-1).end < chunks.at(-1).size) chunks.push(await read(job, chunks.at(-1).end));
    expect(chunks).toHaveLength(3);
    expect(
      Buffer.concat(chunks.map(({ bytes }) => bytes)).equals(readFileSync(join(job.workdir, 'copy'))),
    ).toBe(true);
  });
});
