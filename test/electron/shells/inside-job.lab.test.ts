import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { promisify } from 'node:util';
import { test } from 'vitest';
import { enterBySsh } from '../../../electron/schedulers/node-shell.ts';
import { condorLab, sgeLab } from '../../support/chroot-labs.ts';
import { failureOf, startEngine } from '../../support/engine.ts';
import { awaitFile, engineOnLab, eventually } from '../../support/lab-engine.ts';
import { lab as slurmLab } from '../../support/lab.ts';
import { execute, openShell, TERMINAL } from '../../support/shells.ts';

const { api, start, reaches, ended } = engineOnLab();

test.concurrent('a running job is entered with its GPUs, and is none the worse for it', async ({
  expect,
}) => {
  const resources = { walltimeSeconds: 600, gpus: 1, memoryMb: 200 };
  // The job's own step holds all that it has.
  const { job, folder } = await start(`srun bash -c '${awaitFile('done')}'`, { resources });
  const { schedulerId } = await reaches(job, { state: 'running' });
  const inside = { id: job.id, isInside: true };

  const bytes = randomBytes(3_000_000);
  const copied = await execute(api, inside, ['sh', '-c', 'test ! -t 1 && cat'], bytes);
  expect([copied.status, copied.stderr, copied.bytes.equals(bytes)]).toEqual([0, '', true]);

  const shell = await openShell(api, inside, TERMINAL);
  await api.resizeShell({ shell: shell.shell, terminal: { rows: 41, columns: 133 } });
  await shell.type('until [ "$(stty size)" = "41 133" ]; do sleep 0.1; done\r');
  await shell.type('echo "$SLURM_JOB_ID:$PWD:$CUDA_VISIBLE_DEVICES:"; exit 5\r');
  await shell.shows(new RegExp(`${schedulerId}:${folder.path}:\\d:`));
  expect(await shell.ended).toBe(5);

  folder.write('done');
  expect(await ended(job)).toMatchObject({ state: 'succeeded', exitCode: 0 });
  expect((await failureOf(api.openShell({ place: inside }))).message).toMatch(/is not running/);
  expect((await execute(api, { id: job.id, isInside: false }, ['pwd'])).stdout).toBe(`${folder.path}\n`);
});

test.concurrent('each task of an array is entered by its number', async ({ expect }) => {
  const { job, folder } = await start(
    `#!/bin/bash\n#SBATCH --array=3,4\necho $SLURM_JOB_ID >id.$SLURM_ARRAY_TASK_ID\n${awaitFile('done')}`,
    {
      resources: { walltimeSeconds: 600, memoryMb: 100 },
    },
  );
  await reaches(job, { taskCounts: { running: 2 } });
  expect((await failureOf(api.showJob({ id: `${job.schedulerId}_3` }))).nextStep).toContain(`use ${job.id}.`);
  for (const task of [3, 4]) {
    const script = `${awaitFile(`id.${task}`)}; echo $SLURM_JOB_ID`;
    const { stdout } = await execute(api, { id: job.id, task, isInside: true }, ['sh', '-c', script]);
    expect(stdout).toBe(folder.read(`id.${task}`));
  }
  folder.write('done');
});

test.concurrent.for([
  { name: 'sge', lab: sgeLab, variable: 'JOB_ID' },
  { name: 'htcondor', lab: condorLab, variable: '_CONDOR_SCRATCH_DIR' },
])(
  'a job on $name is entered, with its variables',
  async ({ name, lab, variable }, { expect, onTestFinished }) => {
    const engine = startEngine({ closeWith: onTestFinished });
    await engine.api.addCluster({ name, settings: { connection: lab.connection, pollSeconds: 5 } });
    const workdir = await lab.workdir();
    const job = await engine.submit(name, `echo "$PWD $${variable}"; ${awaitFile('done')}`, { workdir });
    await eventually(async () => expect(await engine.log(job)).toContain(workdir));
    await eventually(async () => expect(await engine.show(job)).toMatchObject({ state: 'running' }));
    const inside = { id: job.id, isInside: true };
    const told = await execute(
      engine.api,
      inside,
      ['sh', '-c', `echo "$PWD $${variable}"; cat; exit 3`],
      '\0\r\n',
    );
    expect(told).toMatchObject({ status: 3, stdout: `${await engine.log(job)}\0\r\n` });
    const script = 'trap "touch ended; exit" TERM; echo started; sleep 300 & wait';
    const interrupted = await openShell(engine.api, inside, { command: ['sh', '-c', script] });
    await interrupted.shows(/started/);
    await engine.api.closeShell({ shell: interrupted.shell });
    await eventually(() => expect(existsSync(lab.onOurDisk(`${workdir}/ended`))).toBe(true));
    const shell = await openShell(engine.api, inside, TERMINAL);
    await shell.type('stty size; touch done; exit\r');
    await shell.shows(/30 100/);
    expect(await engine.ended(job)).toMatchObject({ state: 'succeeded' });
    await shell.ended;
  },
);

// No lab has a second host, so this computer stands in for the login node, and the Slurm lab for the job's node.
test.concurrent('a job on another node is entered by ssh, and a job that is not there is not', async ({
  expect,
}) => {
  const { job, folder } = await start(`touch started; ${awaitFile('done')}`, {
    resources: { memoryMb: 100 },
  });
  await eventually(() => folder.read('started'));
  const enter = (id) => {
    const entry = {
      host: 'lab',
      isTerminal: false,
      goToFolder: 'cd /tmp',
      script: 'echo "$PWD $SLURM_JOB_ID"',
    };
    const { script } = enterBySsh(entry, [`SLURM_JOB_ID=${id}`]);
    const withConfig = script.replace('exec ssh', `exec ssh -n -F ${slurmLab.sshConfigFile}`);
    return promisify(execFile)('bash', ['-c', withConfig]);
  };
  expect((await enter(job.schedulerId)).stdout).toBe(`/tmp ${job.schedulerId}\n`);
  await expect(enter(`${job.schedulerId}000`)).rejects.toThrow('No process of this job runs on localhost.');
  folder.write('done');
});
