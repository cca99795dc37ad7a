import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { randomKey } from '../../../shared/model/request.ts';
import { awaitFile, eventually } from '../../support/lab-engine.ts';
import { lab } from '../../support/lab.ts';
import { onSlurm } from '../../support/relayed-engine.ts';
import {
  contentOf,
  laptopFolder,
  partialBytes,
  transfersOf,
  treeOf,
  writeTree,
} from '../../support/transfers.ts';

test.concurrent('a job waits for its inputs through a cut link and a restart, and its outputs are fetched after another', async (context) => {
  const { expect } = context;
  const { app, relay, workdir, reopen } = await onSlurm(context);
  const reads = randomBytes(5_000_000);
  const laptop = laptopFolder({ reads, 'ref/genome.fa': 'ACGT' });
  await expect(lab.terminal(`cat ${laptop}/ref/genome.fa`)).rejects.toThrow(/Permission denied/);
  relay.throttle(150_000);
  const job = await app.submit(
    'lab',
    `#!/bin/bash\necho run >>runs\n${awaitFile('go')}\nmkdir out && cp reads out/copy && cp ref/genome.fa out/ && touch done`,
    {
      workdir,
      outputs: ['out', 'runs'],
      files: {
        inputs: [{ from: join(laptop, 'reads') }, { from: join(laptop, 'ref') }],
        fetchTo: join(laptop, 'results'),
      },
    },
  );
  expect(job).toMatchObject({ state: 'waiting', reason: 'Uploading its inputs' });
  await eventually(() => expect(partialBytes(workdir)).toBeGreaterThan(0));
  relay.block();
  await eventually(async () => expect((await app.show(job)).reason).toBe('Waiting until lab can be reached'));
  await app.close();
  expect(existsSync(join(workdir, 'reads'))).toBe(false);

  relay.throttle(null);
  relay.mend();
  const second = reopen();
  await eventually(async () => expect((await second.show(job)).state).toBe('running'));
  expect(partialBytes(workdir)).toBe(0);
  await second.close();
  writeTree(workdir, { go: '' });
  await eventually(() => expect(existsSync(join(workdir, 'done'))).toBe(true));

  expect(await reopen().ended(job)).toMatchObject({ state: 'succeeded', warnings: [] });
  expect(treeOf(join(laptop, 'results'))).toEqual({
    'out/copy': contentOf(reads),
    'out/genome.fa': 'ACGT',
    runs: 'run\n',
  });
});

test.concurrent('a failed upload fails only its job, which can be run again', async (context) => {
  const { expect } = context;
  const { app, workdir } = await onSlurm(context);
  const laptop = laptopFolder({ good: 'good', clash: 'mine' });
  writeTree(workdir, { clash: 'theirs' });
  const submit = (name, more) =>
    app.submit('lab', `#!/bin/bash\ncat ${name}`, {
      workdir,
      files: { inputs: [{ from: join(laptop, name) }] },
      ...more,
    });
  const jobs = [
    await submit('good'),
    await submit('clash'),
    await submit('late'),
    await submit('good', { workdir: join(workdir, 'mistyped') }),
  ];
  expect(await Promise.all(jobs.map(app.ended))).toMatchObject([
    { state: 'succeeded' },
    { state: 'failed', schedulerId: null, reason: expect.stringMatching(/already has a different clash/) },
    {
      state: 'failed',
      schedulerId: null,
      reason: expect.stringMatching(/no file or folder .*late on this computer/),
    },
    { state: 'failed', schedulerId: null, reason: expect.stringMatching(/no folder .*mistyped on lab/) },
  ]);
  expect(readFileSync(join(workdir, 'clash'), 'utf8')).toBe('theirs');

  writeTree(laptop, { late: 'here now' });
  await app.api.rerun({ id: jobs[2].id });
  expect(await app.ended(jobs[2])).toMatchObject({ state: 'succeeded' });
  expect(await app.log(jobs[2])).toBe('here now');
});

test.concurrent('cancelling a job stops its upload, and cancelling the upload fails the job', async (context) => {
  const { expect } = context;
  const { app, relay, workdir } = await onSlurm(context);
  const files = { inputs: [{ from: join(laptopFolder({ big: randomBytes(20_000_000) }), 'big') }] };
  relay.throttle(150_000);
  for (const state of ['cancelled', 'failed']) {
    const job = await app.submit('lab', '#!/bin/bash\ntrue', { workdir, files });
    await eventually(() => expect(partialBytes(workdir)).toBeGreaterThan(0));
    const [{ id: transfer }] = await app.api.listTransfers({ job: job.id });
    await (state === 'cancelled'
      ? app.api.cancelJobs({ ids: [job.id] })
      : app.api.cancelTransfer({ transfer }));
    expect(await app.api.waitForTransfer({ transfer })).toMatchObject({ state: 'cancelled' });
    expect(await app.ended(job)).toMatchObject({ state, schedulerId: null });
    expect(readdirSync(workdir).filter((name) => name !== '.jobs')).toEqual([]);
  }
});

test.concurrent('what a failed job left is fetched once, and replaces nothing until asked', async (context) => {
  const { expect } = context;
  const { app, workdir, reopen } = await onSlurm(context);
  const laptop = laptopFolder({ 'a.txt': 'my notes' });
  const job = await app.submit('lab', '#!/bin/bash\nprintf A >a.txt; printf B >b.txt; exit 3', {
    workdir,
    outputs: ['a.txt', 'b.txt', 'never.txt'],
    files: { fetchTo: laptop },
  });
  expect(await app.ended(job)).toMatchObject({
    exitCode: 3,
    warnings: [expect.stringMatching(/^Not fetched.*a\.txt/)],
  });
  expect(treeOf(laptop)).toEqual({ 'a.txt': 'my notes', 'b.txt': 'B' });

  await app.close();
  rmSync(join(laptop, 'b.txt'));
  const { api, ended } = reopen();
  await api.refresh({});
  await ended(job);
  expect(await api.listTransfers({})).toEqual([]);
  const fetching = api.fetchOutputs({ key: randomKey(), id: job.id, existing: 'replace' });
  expect(await transfersOf(api, 'lab').ended(fetching)).toMatchObject({
    missing: [join(workdir, 'never.txt')],
  });
  expect(treeOf(laptop)).toEqual({ 'a.txt': 'A', 'b.txt': 'B' });
  expect((await ended(job)).warnings).toEqual([]);
});
