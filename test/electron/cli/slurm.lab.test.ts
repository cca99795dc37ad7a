import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { randomKey } from '../../../shared/model/request.ts';
import { commandLineFor } from '../../support/cli.ts';
import { scratchFolder } from '../../support/folders.ts';
import { lab } from '../../support/lab.ts';

test('the commands drive real Slurm over SSH', async () => {
  // Private to root, so the lab's user cannot be reading the script from here.
  const project = `project ${randomKey()}`;
  const cwd = join(scratchFolder(), project);
  mkdirSync(cwd);
  writeFileSync(
    join(cwd, 'tasks.sh'),
    '#!/bin/bash\n#SBATCH --array=4-5\necho "task $SLURM_ARRAY_TASK_ID in $PWD"\n',
  );
  const { run, json } = commandLineFor(scratchFolder(), { cwd });
  onTestFinished(() => run('quit'));

  const add = [
    'cluster',
    'add',
    'lab',
    '--host',
    '127.0.0.1',
    '--user',
    'ada',
    '--port',
    String(lab.sshPort),
    '--identity',
    lab.identityFile,
    '--poll',
    '5',
  ];
  expect(await run(...add)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/SHA256:.*\n.*--accept-new-host-key/),
  });
  expect(await json(...add, '--accept-new-host-key')).toMatchObject({
    scheduler: { kind: 'slurm' },
    stale: false,
  });

  const array = await json('submit', 'tasks.sh', '--cluster', 'lab', '--time', '2m');
  expect(await json('wait', array.id)).toMatchObject({
    state: 'succeeded',
    taskCounts: { succeeded: 2 },
    limitSeconds: 120,
  });
  expect((await run('logs', array.id, '--task', '5')).stdout).toBe(
    `task 5 in /home/ada/jobdeck/${project}\n`,
  );

  const refused = await run('submit', 'tasks.sh', '--cluster', 'lab', '--queue', 'nope', '--json');
  expect(refused.status).toBe(1);
  expect(JSON.parse(refused.stderr.trimEnd().split('\n').at(-1)).error).toMatchObject({
    message: expect.stringContaining('invalid partition'),
    nextStep: expect.stringMatching(/^Choose one of/),
  });
  expect(JSON.parse(refused.stdout).state).toBe('failed');

  const tooLong = ['submit', 'tasks.sh', '--cluster', 'lab', '--queue', 'gpu', '--time', '3d'];
  expect(await run(...tooLong)).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(/error: .* over the limit of 12h in gpu.*\n.*--force/),
  });
  const forced = await json(...tooLong, '--force');
  expect(forced.schedulerId).toMatch(/^\d+$/);
  await run('cancel', forced.id);
  await run('wait', forced.id);
  expect(await run('rerun', forced.id, '--time', '2d')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/2d of walltime, over the limit of 12h in gpu.*\n.*--force/),
  });

  writeFileSync(join(cwd, 'held.sh'), '#!/bin/bash\n#SBATCH --hold\ntrue\n');
  const held = await json('submit', 'held.sh', '--cluster', 'lab');
  await run('jobs', '--json');
  await run('release', held.id);
  expect(await run('wait', held.id)).toMatchObject({ status: 0, stderr: '' });

  // `jobs` waits for a poll newer than itself, so a job submitted just now is there.
  const outsideId = await lab.sbatch('--hold', '--wrap', 'true');
  const outside = (await json('jobs', '--cluster', 'lab', '--state', 'held')).jobs.find(
    (job) => job.schedulerId === outsideId,
  );
  expect((await json('cancel', outsideId)).jobs).toMatchObject([{ id: outside.id }]);
  expect((await json('wait', outside.id)).state).toBe('cancelled');
  expect(
    (await json('history', '--cluster', 'lab', '--import', '2', '--search', outside.id)).jobs,
  ).toContainEqual(expect.objectContaining({ id: outside.id }));
  expect((await json('capacity', '--cluster', 'lab')).queues).toContainEqual(
    expect.objectContaining({ name: 'gpu', gpus: [{ type: 'a100', total: 4, free: expect.any(Number) }] }),
  );

  const remote = await lab.workdir();
  const failedId = await lab
    .sbatch('--wait', '-c', '2', '--wrap', 'exit 3')
    .catch(({ stdout }) => stdout.trim());
  const failed = (await json('jobs', '--cluster', 'lab')).jobs.find((job) => job.schedulerId === failedId);
  await expect
    .poll(async () => (await run('show', failed.id)).stdout, { timeout: 60_000 })
    .toMatch(/Exit code +3\nCPU time +\S+\n/);
  expect(await run('rerun', failed.id)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/could not be recovered.*Nothing was submitted.*--yes/s),
  });
  const copy = await json('rerun', failed.id, '--yes', '--memory', '80M');
  expect(await json('wait', copy.id)).toMatchObject({ exitCode: 3, cpus: 2, memoryMb: 80 });
  await lab.terminal(`echo elsewhere >${remote}/own.log`);
  expect((await run('logs', failed.id, '--file', `${remote}/own.log`)).stdout).toBe('elsewhere\n');

  await lab.terminal(`echo pwd >${remote}/there.sh`);
  const there = await json('submit', `${remote}/there.sh`, '--cluster', 'lab', '--on-cluster');
  expect((await run('logs', there.id, '--follow')).stdout).toBe(`${remote}\n`);
  const relative = `${remote.replace('/home/ada/', '')}/there.sh`;
  expect((await json('submit', relative, '--cluster', 'lab', '--dry-run')).workdir).toBe(remote);
});
