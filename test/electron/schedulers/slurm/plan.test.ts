import { expect, test } from 'vitest';
import { slurm } from '../../../../electron/schedulers/slurm/index.ts';
import { parseRanges } from '../../../../shared/format/ranges.ts';
import { planInput, scriptWith } from '../../../support/plan-input.ts';

const plan = (header, request) => slurm.plan(planInput(scriptWith(header), request));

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

test('a comment that the user or the site needs is left alone, where the wrapper’s path names the job', () => {
  const directory = '/home/ada/.jobdeck/c/jobs/0123456789abcdef/submission-1';
  const comments = (directives, traits) =>
    plan(directives, { directory, traits }).argv.filter((word) => word.startsWith('--comment'));
  expect(comments('', {})).toEqual(['--comment=jobdeck:0123456789abcdef-1']);
  expect(comments('', { useComment: 'no' })).toEqual([]);
  expect(comments('#SBATCH --comment=mine', {})).toEqual([]);
  expect(plan('#SBATCH --comment=mine').argv).toContain('--comment=mine jobdeck:0123456789abcdef-1');
});

test.for([
  ['[0-2]%6', '0-2', 6],
  ['[1,3-4]', '1,3-4', null],
  ['1-3,', '1-3', null],
])('--array=%s is read as sbatch reads it', ([written, indexes, throttle]) => {
  expect(plan(`#SBATCH --array=${written}`)).toMatchObject({
    indexes: parseRanges(indexes),
    description: { throttle },
  });
});

test('a given array replaces the script’s own', () => {
  const array = { indexes: parseRanges('2-3,7'), throttle: 2 };
  expect(plan('#SBATCH -a 1-9', { array }).argv).toContain('--array=2-3,7%2');
});

test('directives for PBS count, even over Slurm’s own, unless they are switched off', () => {
  expect(plan('#PBS -t 1-3').indexes).toEqual([[1, 3]]);
  expect(plan('#SBATCH -J new\n#PBS -N old').description.name).toBe('old');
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

test.for([
  ['--gres=gpu:a100:1,scratch:10G', '--gres=gpu:a100:2,scratch:10G', '#SBATCH --gres=gpu:a100:1,scratch:10G'],
  ['--gres=scratch:10G', '--gres=gpu:2,scratch:10G', '#SBATCH --gres=scratch:10G'],
  ['-G h100:4 -J "a b"', '--gres=gpu:h100:2', '#SBATCH -J "a b"'],
  ['--gpus-per-task 1', '--gres=gpu:2', '#SBATCH'],
])('two GPUs in the form change only the number in %s', ([written, flag, line]) => {
  const { argv, header } = plan(`#SBATCH ${written}`, { resources: { gpus: 2 } });
  expect([argv.filter((word) => word.startsWith('--gres')), header]).toEqual([[flag], [line]]);
});

test('the script’s choice of when to send mail stands', () => {
  const mailFlags = (header) =>
    plan(header, { resources: { mail: 'a@b.org' } }).argv.filter((word) => word.startsWith('--mail'));
  expect(mailFlags('#SBATCH --mail-type=ALL')).toEqual(['--mail-user=a@b.org']);
  expect(mailFlags('')).toEqual(['--mail-user=a@b.org', '--mail-type=END,FAIL']);
});

test('more options are read as the script’s own are, and belong to the first component', () => {
  const { header, description } = plan('#SBATCH -o a.log --mem=1G\n#SBATCH hetjob\n#SBATCH --mem=2G', {
    resources: { options: '-o b.log\r\n#SBATCH --exclusive', memoryPerCpuMb: 100 },
  });
  expect(header).toEqual([
    '#SBATCH -o a.log',
    '#SBATCH -o b.log',
    '#SBATCH --exclusive',
    '#SBATCH hetjob',
    '#SBATCH --mem=2G',
  ]);
  expect(description.logs.stdout).toBe('b.log');
  expect(() => plan('', { resources: { options: '--wait' } })).toThrow(/cannot submit/);
});

// As Shifter's manual has it; no Shifter was at hand.
test('a Shifter image is named to sbatch, and entered by each task', () => {
  const { argv, launcher } = plan('', { mpi: true, resources: { shifterImage: 'docker:ubuntu:24.04' } });
  expect(argv).toContain('--image=docker:ubuntu:24.04');
  expect(launcher).toMatch(/^srun .* shifter$/);
});

const after = [
  { schedulerId: '7', needs: 'succeeded' },
  { schedulerId: '8', needs: 'ended' },
];

test('parents are added to the script’s own dependency', () => {
  expect(plan('#SBATCH -d singleton', { after }).argv).toContain(
    '--dependency=singleton,afterok:7,afterany:8',
  );
});

test.for([
  ['#SBATCH -d afterok:1?afterok:2', { after }, /any one condition/],
  ['#SBATCH -a 1-2\n#SBATCH hetjob', {}, /array of heterogeneous jobs/],
])('what Slurm cannot express is refused by name: %j', ([header, request, message]) => {
  expect(() => plan(header, request)).toThrow(message);
});

test.for([
  ['a default of the site', '', { defaultAccount: 'site', recentAccount: 'old' }, undefined, 0],
  [
    'the script’s own',
    '#SBATCH -A mine',
    { defaultAccount: '', recentAccount: 'old', account: 'set' },
    undefined,
    0,
  ],
  ['the cluster’s setting', '', { defaultAccount: 'site', account: 'set' }, '--account=set', 0],
  ['only a recent one', '', { defaultAccount: '', recentAccount: 'old' }, '--account=old', 1],
  ['none to guess', '', { defaultAccount: '', recentAccount: '' }, undefined, 1],
  ['nothing learnt', '', {}, undefined, 0],
  ['another cluster', '#SBATCH -M other', { defaultAccount: '', recentAccount: 'old' }, undefined, 0],
])('the account, given %s', ([, header, traits, flag, noteCount]) => {
  const { argv, notes } = plan(header, { traits });
  expect(argv.find((word) => word.startsWith('--account'))).toBe(flag);
  expect(notes).toHaveLength(noteCount);
});

// 22.05 and 26.05 made files of these names.
test.for([
  ['22.05.8', 'x_%b_%r_%S.out'],
  ['24.11.5', 'x_2_%r_%S.out'],
  ['26.05.5', 'x_2_0_sDQDMB5KFBWJ00.out'],
])('Slurm %s fills in the placeholders that it has', ([version, path]) => {
  const context = {
    schedulerId: '1',
    index: 12,
    hosts: null,
    version,
    restarts: 0,
    uniqueId: 'sDQDMB5KFBWJ00',
  };
  expect(slurm.expandLogPattern('x_%b_%r_%S.out', context)).toBe(path);
});
