import { expect, test } from 'vitest';
import { slurm } from '../../../../electron/schedulers/slurm/index.ts';
import { parseRanges } from '../../../../shared/ranges.ts';
import { requestSchema } from '../../../../shared/request.ts';
import { target } from '../../../support/slurm-replies.ts';

function plan(header, { resources = {}, array = null, after = [], traits = {}, ...request } = {}) {
  return slurm.plan({
    request: requestSchema.parse({ script: `#!/bin/bash\n${header}\ntrue\n`, ...request }),
    resources,
    array,
    after,
    target: { ...target(), traits },
    token: '0123456789abcdef-1',
    workdir: '/data',
    wrapperPath: '/jobs/wrapper.sh',
  });
}

test('directives are read in all their spellings, and the last one wins', () => {
  const { description } = plan(
    '#SBATCH -t 5 --job "a b" -pgpu # -p no\n#SBATCH --time=1-0 --out=x.log -D sub --mem 2G',
  );
  expect(description).toMatchObject({
    name: 'a b',
    queue: 'gpu',
    limitSeconds: 86_400,
    memoryMb: 2048,
    workdir: '/data/sub',
    logs: { stdout: 'x.log' },
  });
});

test('the form beats the script', () => {
  const { argv, header } = plan('#SBATCH -J old -D sub --mem-per-cpu 1G -c 2', {
    name: 'new',
    workdir: '/data',
    resources: { memoryMb: 50 },
  });
  expect(argv).toEqual(expect.arrayContaining(['--job-name=new', '--chdir=/data', '--mem=50M']));
  expect(header).toEqual(['#SBATCH -J old -D sub -c 2']);
});

test('the user’s comment is kept beside the token', () => {
  expect(plan('#SBATCH --comment=mine').argv).toContain('--comment=mine jobdeck:0123456789abcdef-1');
});

test('a given array replaces the script’s own', () => {
  const array = { indexes: parseRanges('2-3,7'), throttle: 2 };
  expect(plan('#SBATCH -a 1-9', { array }).argv).toContain('--array=2-3,7%2');
});

test('directives for PBS count, unless Slurm’s own say otherwise', () => {
  expect(plan('#PBS -t 1-3').indexes).toEqual([[1, 3]]);
  expect(plan('#SBATCH -J new\n#PBS -N old').description.name).toBe('new');
  expect(plan('#PBS -N old\n#SBATCH --ignore-pbs').description.name).toBe('job');
});

test.for([
  ['afterok:1:2,afterany:3', ['1', '2']],
  ['afterok:1?afterok:2', []],
])('the parents that %s needs', ([dependency, parents]) => {
  expect(plan(`#SBATCH -d ${String(dependency)}`).parents).toEqual(parents);
});

test.for(['--wait', '-W', '--test-only', '--wrap=true', '--array=9-1'])('%s is turned down', (option) => {
  expect(() => plan(`#SBATCH ${option}`)).toThrow(/cannot submit|not a list of array indexes/);
});

test.for([
  ['%x-%A_%3a.%j.%u.%%j', 'sim-40_007.45.ada.%j'],
  ['%N.log', 'gpu01.log'],
  ['a\\%j', 'a%j'],
])('the log pattern %s', ([pattern, path]) => {
  const context = {
    schedulerId: '40',
    taskId: '45',
    index: 7,
    name: 'sim',
    user: 'ada',
    hosts: 'gpu[01-03],cpu9',
  };
  expect(slurm.expandLogPattern(pattern, context)).toBe(path);
});
