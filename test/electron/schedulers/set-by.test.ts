import { expect, test } from 'vitest';
import { schedulers } from '../../../electron/schedulers/registry.ts';
import { readFields } from '../../../electron/scripts/checks/fields.ts';
import { readingsOf } from '../../../electron/scripts/checks/readings.ts';
import { scriptWith } from '../../support/plan-input.ts';

function read(kind, text, resources = {}) {
  const scheduler = schedulers.find(({ info }) => info.kind === kind);
  const script = text.startsWith('#') ? scriptWith(text) : text;
  return readFields(script, readingsOf(script, schedulers, scheduler)[0], scheduler, {
    resources,
    mpi: false,
  });
}

test.for([
  ['slurm', '#SBATCH -A $PROJECT -b 16:00 --mail-type=END', ['account', 'startAt', 'mail']],
  ['slurm', '#SBATCH --gres=scratch:1 --mail-user=ada -n 2 --ntasks-per-node=2', []],
  ['openpbs', '#PBS -l select=1:ncpus=2+3:ncpus=8', ['nodes', 'tasks', 'cpus', 'memoryMb', 'gpus']],
  ['torque', '#PBS -l nodes=2:ppn=4 -a 1800', ['startAt']],
  ['sge', '#$ -l s_rt=60 -soft -l gpu=1', ['walltimeSeconds']],
  ['lsf', '#BSUB -n 2,8 -M 4000 -gpu -', ['tasks', 'memoryMb', 'gpus']],
  ['htcondor', 'executable = a\nrequest_memory = 2 * $(size)\nqueue\n', ['memoryMb']],
])('on %s, %j sets %j without a value', ([kind, text, fields]) => {
  expect(new Set(Object.keys(read(kind, text).script.setBy))).toEqual(new Set(fields));
});

test.for([
  ['slurm', '#SBATCH --gpus=2', { nodes: 2 }, {}],
  ['torque', '#PBS -l nodes=2:ppn=4', { nodes: 3 }, { nodes: 2, tasks: 12 }],
  ['lsf', '#BSUB -n 8', { cpus: 4 }, {}],
  ['lsf', '#BSUB -n 8 -R span[ptile=4]', { tasks: 16 }, { tasks: 8, nodes: 4 }],
])('on %s, the other fields of %j follow %j', ([kind, text, typed, resources]) => {
  expect(read(kind, text, typed).script.resources).toEqual(resources);
});

test('a walltime is rounded only where the scheduler counts minutes', () => {
  const rounded = ['slurm', 'lsf', 'sge'].map((kind) => read(kind, '#', { walltimeSeconds: 90 }).rounded);
  expect(rounded).toEqual([{ walltimeSeconds: 120 }, { walltimeSeconds: 120 }, {}]);
});
