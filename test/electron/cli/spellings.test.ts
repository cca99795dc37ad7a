import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { withSpelled } from '../../../electron/cli/slurm-spellings.ts';
import { schedulersNamed } from '../../../electron/schedulers/registry.ts';
import { CLI } from '../../support/cli.ts';
import { newUser } from '../../support/cli-user.ts';
import { planInput, scriptWith } from '../../support/plan-input.ts';

const driverOf = (kind) => schedulersNamed(kind)[0];
const spelledOn = (kind, given, resources = {}) =>
  withSpelled(resources, given, { name: 'nova', scheduler: driverOf(kind).info });

test('a command, a script on standard input, and a script after -- each run as given', async () => {
  const { run, json, cwd, data } = newUser({ 'job.sh': '#!/bin/sh\necho "script $1"\n' });
  const logOf = async ({ id }) => {
    await run('wait', id);
    return (await run('logs', id)).stdout;
  };
  const submit = async (...words) => JSON.parse((await run('submit', '--json', ...words)).stdout);

  const command = await submit('--cpus-per-task=1', '--', 'printf', '%s|', '$HOME', 'a b');
  expect([command.name, await logOf(command)]).toEqual(['printf', '$HOME|a b|']);
  expect((await json('show', command.id)).request.resources).toEqual({ cpus: 1 });
  expect(await logOf(await submit('--', 'job.sh', '-v'))).toBe('script -v\n');
  const piped = execFileSync(process.execPath, [CLI, 'submit', '--job-name', 'piped', '--json'], {
    cwd,
    env: { ...process.env, JOBDECK_HOME: data },
    input: '#!/bin/sh\npwd -P\n',
  });
  expect(JSON.parse(piped).name).toBe('piped');
  expect(await logOf(JSON.parse(piped))).toBe(execFileSync('pwd', ['-P'], { cwd, encoding: 'utf8' }));

  expect(await run('submit')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('nothing to submit'),
  });
  expect((await run('submit', 'jbo.sh', '--', '-v')).stderr).toContain('jbo.sh could not be read');
  const declared = await run('submit', 'job.sh', '--output', 'run-%j.out', '--expect', 'a.log', '--json');
  expect(declared.stderr.match(/\S+(?= declares a file)/g)).toEqual(['run-%j.out']);
  expect((await json('show', JSON.parse(declared.stdout).id)).request.outputs).toEqual([
    'a.log',
    'run-%j.out',
  ]);
});

test.for([
  ['slurm', '#SBATCH'],
  ['sge', '#$'],
  ['openpbs', '#PBS'],
  ['torque', '#PBS'],
  ['lsf', '#BSUB'],
  ['htcondor', '#'],
])('on %s, --log takes the place of the script’s own', ([kind, prefix]) => {
  const resources = spelledOn(kind, { log: 'logs/run.log' });
  const { logs } = driverOf(kind).plan(
    planInput(scriptWith(`${prefix} -o theirs.log`), { resources }),
  ).description;
  expect(logs).toMatchObject({ stdout: expect.stringMatching(/logs\/run\.log$/), stderr: null });
});

test('GPUs become the field that every scheduler has, and what a scheduler lacks is refused', () => {
  expect(spelledOn('lsf', { gres: 'gpu:2' })).toEqual({ gpus: 2 });
  expect(spelledOn('slurm', { gres: 'gpu:a100:2' }, { options: '--exclusive' })).toEqual({
    options: '--exclusive\n--gres=gpu:a100:2',
  });
  expect(() => spelledOn('lsf', { array: '1-3' })).toThrow('Jobs on nova cannot take --array 1-3.');
  expect(() => spelledOn('slurm', { log: 'a"\n--wait' })).toThrow('holds a quote');
});
