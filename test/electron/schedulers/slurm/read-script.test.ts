import { expect, test } from 'vitest';
import { slurm } from '../../../../electron/schedulers/slurm/index.ts';

const read = (...lines) => slurm.readScript(['#!/bin/bash', ...lines].join('\n'));

test('directives fill the form, and what has no neutral form is named', () => {
  expect(
    read(
      '#SBATCH -J "my run" -D sub -pgpu --acco biology -q debug --reservation=course # -p no',
      '#SBATCH -t 1-12 -N 2 -n8 -c 4 --mem-per-cpu=2G --gres gpu:2 -C "a|b" --nice=10',
      '#SBATCH --mail-user=a@b.org --mail-type=END --exclusive -o out.log',
    ),
  ).toEqual({
    name: 'my run',
    workdir: 'sub',
    resources: {
      queue: 'gpu',
      account: 'biology',
      qos: 'debug',
      reservation: 'course',
      walltimeSeconds: 129_600,
      nodes: 2,
      tasks: 8,
      cpus: 4,
      memoryPerCpuMb: 2048,
      gpus: 2,
      constraint: 'a|b',
      nice: 10,
      mail: 'a@b.org',
    },
    directives: [
      { line: 2, unmapped: [], ignoredBecause: null },
      { line: 3, unmapped: [], ignoredBecause: null },
      { line: 4, unmapped: ['--mail-type=END', '--exclusive', '-o out.log'], ignoredBecause: null },
    ],
  });
});

test.for([
  '-N 2-4',
  '--mem=0',
  '-t UNLIMITED',
  '-t soon',
  '-p a,b',
  '--mail-user=a@b.org',
  '--nice=-5',
  '--nice',
  '--image=x',
])('%s stays in the script, as the form would change its meaning', (option) => {
  const { resources, directives } = read(`#SBATCH ${option}`);
  expect(resources).toEqual({});
  expect(directives).toEqual([{ line: 2, unmapped: [option], ignoredBecause: null }]);
});

test('GPUs in all are GPUs per node only on one node', () => {
  expect(read('#SBATCH --gpus=2').resources).toEqual({ gpus: 2 });
  expect(read('#SBATCH --gpus=2 -N 2').resources).toEqual({ nodes: 2 });
});

test('only the first component of a heterogeneous job fills the form', () => {
  const { resources, directives } = read('#SBATCH -c 2', '#SBATCH hetjob', '#SBATCH -c 8');
  expect(resources).toEqual({ cpus: 2 });
  expect(directives.map(({ unmapped }) => unmapped)).toEqual([[], ['hetjob'], ['-c 8']]);
});

test.for([
  ['true\n#SBATCH -t 5', /after the first command/],
  ['  #SBATCH -t 5', /indented/],
  ['# SBATCH -t 5', /space after/],
  ['#sbatch -t 5', /capitals/],
])('%j is not obeyed', ([text, because]) => {
  const { resources, directives } = read(text);
  expect(resources).toEqual({});
  expect(directives).toMatchObject([{ ignoredBecause: expect.stringMatching(because) }]);
});

test.for(['true', '#PBS -N old', '##SBATCH -t 5', '# sbatch runs this', '# sbatch -a 1-5 job.sh'])(
  '%j is no script for Slurm',
  (text) => {
    expect(read(text)).toBeNull();
  },
);

test('a directive with a variable is obeyed letter for letter, and fills no field', () => {
  expect(read('#SBATCH -A ${PROJECT}')).toMatchObject({
    directives: [{ ignoredBecause: null, caveat: expect.stringContaining('${PROJECT}') }],
  });
  expect(read('#SBATCH -A ${PROJECT}').resources).toEqual({});
});
