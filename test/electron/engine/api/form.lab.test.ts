import { expect, test } from 'vitest';
import { randomKey } from '../../../../shared/model/request.ts';
import { engineOnLab } from '../../../support/lab-engine.ts';
import { lab } from '../../../support/lab.ts';

const app = engineOnLab();

function dryRun(request) {
  const resources = { walltimeSeconds: 60, memoryMb: 100, ...request.resources };
  const whole = { script: '#!/bin/bash\ntrue\n', ...request, resources };
  return app.api.checkRequest({ cluster: 'lab', key: randomKey(), request: whole, askCluster: true });
}

test.concurrent('a dry run gives a start estimate, and makes no job', async () => {
  const name = `dry-${randomKey()}`;
  const { problems, trial } = await dryRun({ name, resources: { startAt: '2033-01-01T00:00:00Z' } });
  expect(problems).toEqual([]);
  expect(trial).toEqual({ accepted: true, estimatedStartAt: '2033-01-01T00:00:00.000Z' });
  expect(await lab.terminal(`squeue -h -t all -n ${name}`)).toBe('');
});

test.concurrent('the checks name the folder that a project gets when its own name is taken', async () => {
  const name = randomKey();
  await lab.terminal(`mkdir -p jobdeck/.projects && echo elsewhere >jobdeck/.projects/${name}`);
  const { workdir } = await dryRun({ source: { side: 'computer', folder: `/work/${name}` } });
  expect(workdir).toBe(`/home/ada/jobdeck/work-${name}`);
});

test.concurrent('a script from outside the project is warned of', async () => {
  const { path } = app.newFolder();
  const { problems } = await dryRun({
    fileName: 'job.sh',
    source: { side: 'cluster', folder: '/home/ada' },
    code: { side: 'cluster', folder: path },
  });
  expect(problems).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining('outside the project') }),
  );
});

test.concurrent('a dry run of an array says what it has not tried', async () => {
  const { problems } = await dryRun({ script: '#!/bin/bash\n#SBATCH -q debug -a 1-3\ntrue\n' });
  expect(problems).toMatchObject([{ severity: 'info', message: expect.stringContaining('by pieces') }]);
});

test.concurrent('a bad account is the scheduler’s refusal, pinned to its field', async () => {
  const { problems, trial } = await dryRun({ resources: { account: 'nobody' } });
  expect(trial.accepted).toBe(false);
  expect(problems[0]).toMatchObject({ severity: 'error', topic: 'scheduler', field: 'account' });
});

test.concurrent('a missing working folder, and one that the script enters, are found', async () => {
  const { path } = app.newFolder();
  const script = `#!/bin/bash\ncd ${path}\ncd ${path}/gone\nmkdir /tmp/made\ncd /tmp/made\n`;
  const { problems } = await dryRun({ script, workdir: `${path}/none` });
  expect(problems).toMatchObject([
    { severity: 'error', field: 'workdir' },
    { severity: 'warning', line: 3, topic: 'folder' },
  ]);
});

test.concurrent('a job from a terminal is copied with its script and its command line’s walltime', async () => {
  const folder = app.newFolder();
  const script = '#!/bin/bash\n#SBATCH --mem=100M\necho outside\n';
  folder.write('job.sh', script);
  const schedulerId = await lab.terminal(`cd ${folder.path} && sbatch --parsable --hold -t 7 job.sh`);
  try {
    const { request, notes } = await app.api.copyJob({ id: (await app.found(schedulerId)).id });
    expect(request).toMatchObject({ script, workdir: folder.path, resources: { walltimeSeconds: 420 } });
    expect(notes.at(-1)).toMatch(/variables and modules .* could not be recovered/);
  } finally {
    await lab.terminal(`scancel ${String(schedulerId)}`);
  }
});
