import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { randomKey } from '../../../shared/model/request.ts';
import { eventually } from '../../support/lab-engine.ts';
import { lab } from '../../support/lab.ts';
import { gitProject } from '../../support/projects.ts';
import { onSlurm } from '../../support/relayed-engine.ts';
import { laptopFolder, partialBytes, writeTree } from '../../support/transfers.ts';

test.concurrent('a cut link and a restart give a job all of the code that it was submitted with, and no later edit', async (context) => {
  const { expect } = context;
  const { app, relay, workdir, reopen } = await onSlurm(context);
  const folder = gitProject({ weights: randomBytes(3_000_000), version: 'one' });
  await expect(lab.terminal(`cat ${folder}/version`)).rejects.toThrow(/Permission denied/);
  relay.throttle(150_000);
  const script = '#!/bin/bash\n#SBATCH --chdir=/tmp\ncat version; wc -c <weights; echo x >>version';
  const request = { script, workdir, code: { side: 'computer', folder } };
  const submitting = app.api.submit({ cluster: 'lab', key: randomKey(), request });
  await eventually(() => expect(partialBytes(join(workdir, '.jobdeck/code/incoming'))).toBeGreaterThan(0));
  relay.block();
  const { job } = await submitting;
  expect(job).toMatchObject({ state: 'waiting', schedulerId: null });
  await app.close();
  expect(existsSync(job.workdir)).toBe(false);

  writeTree(folder, { version: 'two' });
  relay.throttle(null);
  relay.mend();
  const second = reopen();
  expect(await second.ended(job)).toMatchObject({ state: 'succeeded', workdir: job.workdir });
  expect(await second.log(job)).toBe('one3000000\n');
  expect(readdirSync(join(workdir, '.jobdeck/code/incoming'))).toEqual([]);
});

test.concurrent('a held job keeps the code of a project on the cluster, and a script finds itself in it', async (context) => {
  const { expect } = context;
  const { app, workdir } = await onSlurm(context);
  const script = [
    '#!/bin/bash',
    '#SBATCH --hold',
    `cat "$(dirname "$(scontrol show job $SLURM_JOB_ID | sed -n 's/^ *Command=//p')")/version" "$SLURM_SUBMIT_DIR/bin/version"`,
  ].join('\n');
  await lab.terminal(`cd ${workdir} && mkdir bin && echo one >bin/version && touch bin/run.sh`);
  const job = await app.submit('lab', script, {
    fileName: 'run.sh',
    source: { side: 'cluster', folder: `${workdir}/bin` },
    code: { side: 'cluster', folder: workdir },
  });
  await lab.terminal(`echo two >${workdir}/bin/version`);
  await eventually(async () => expect((await app.show(job)).state).toBe('held'));
  await app.api.controlJobs({ ids: [job.id], action: 'release' });
  await app.ended(job);
  expect(await app.log(job)).toBe('one\none\n');
  expect((await app.api.diffCode({ from: job.id })).files.at(-1)).toMatchObject({
    path: 'bin/version',
    hunks: '@@ -1,1 +1,1 @@\n-one\n+two\n',
  });
});

test.concurrent('the failed rows of a sweep run again while its others are still running', async (context) => {
  const { expect } = context;
  const { app, workdir } = await onSlurm(context);
  const laptop = laptopFolder({ 'rows.csv': 'wait,code\n0,0\n0,3\n300,0\n' });
  const rows = [
    ['0', '0'],
    ['0', '3'],
    ['300', '0'],
  ];
  const sweep = { columns: ['wait', 'code'], rows, source: { path: join(laptop, 'rows.csv') } };
  const job = await app.submit('lab', '#!/bin/bash\nsleep $wait; exit $code', {
    workdir,
    sweep,
    code: { side: 'computer', folder: laptop },
    resources: { memoryMb: 100 },
  });
  const reaches = (taskCounts) =>
    eventually(async () => expect((await app.show(job)).taskCounts).toEqual(taskCounts));
  await reaches({ succeeded: 1, failed: 1, running: 1 });
  writeTree(laptop, { 'rows.csv': 'wait,code\n0,0\n1,0\n300,0\n' });
  await app.api.rerun({ id: job.id, failedOnly: true, current: true });
  await reaches({ succeeded: 2, running: 1 });
  await app.api.cancelJobs({ ids: [job.id] });
  await reaches({ succeeded: 2, cancelled: 1 });
});

test.concurrent('a mended directive wins at a rerun, and one that Slurm would refuse leaves the job as it was', async (context) => {
  const { expect } = context;
  const { app, workdir } = await onSlurm(context);
  const script = (directive) =>
    `#!/bin/bash\n#SBATCH ${directive}\necho $SLURM_MEM_PER_NODE $SLURM_CPUS_PER_TASK\n`;
  const folder = laptopFolder({ 'run.sh': script('--mem=300M') });
  const job = await app.submit('lab', script('--mem=50M'), {
    workdir,
    fileName: 'run.sh',
    source: { side: 'computer', folder },
    resources: { memoryMb: 100, cpus: 2 },
  });
  await app.ended(job);
  await expect(app.api.rerun({ id: job.id, resources: { queue: 'gpuu' } })).rejects.toThrow(/partition/i);
  expect(await app.show(job)).toMatchObject({ state: 'succeeded', attempts: 1 });
  await app.api.rerun({ id: job.id, current: true });
  await app.ended(job);
  expect(await app.log(job)).toBe('300 2\n');
});
