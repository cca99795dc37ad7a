import { expect, test } from 'vitest';
import { schedulers } from '../../../electron/schedulers/registry.ts';
import { planInput, scriptWith } from '../../support/plan-input.ts';

function planned(kind, text, resources) {
  const script = text.startsWith('#') ? scriptWith(text) : text;
  const { argv, header, files, description } = schedulers
    .find(({ info }) => info.kind === kind)
    .plan(planInput(script, { resources, traits: { gpuResource: 'gpu' } }));
  return { sent: [...header, ...argv, ...Object.values(files)].join('\n'), gpus: description.gpus };
}

test.for([
  ['slurm', '#SBATCH --gres=gpu:a100:2,scratch:5', /^--gres=scratch:5$/m],
  ['slurm', '#SBATCH -G 2 --mem-per-gpu=1G -t 5', /^#SBATCH -t 5$/m],
  ['openpbs', '#PBS -l select=1:ncpus=4:ngpus=2', /^select=1:ncpus=4$/m],
  ['openpbs', '#PBS -l ncpus=4,ngpus=2', /^ncpus=4$/m],
  ['torque', '#PBS -l nodes=1:ppn=4:gpus=2', /^nodes=1:ppn=4$/m],
  ['lsf', '#BSUB -gpu num=2 -q long', /^#BSUB -q long$/m],
])('0 GPUs on %s take them out of %j', ([kind, text, rest]) => {
  expect(planned(kind, text, {}).gpus).toBe(2);
  const { sent, gpus } = planned(kind, text, { gpus: 0 });
  expect(sent).not.toMatch(/gpu|-G/);
  expect(sent).toMatch(rest);
  expect(gpus).toBeNull();
});

test.for([
  ['sge', '#$ -l gpu=2', /^gpu=0$/m],
  ['htcondor', 'executable = a\nrequest_gpus = 2\nqueue\n', /by Jobdeck.*^request_gpus = 0$/ms],
])('0 GPUs on %s are laid over %j', ([kind, text, override]) => {
  expect(planned(kind, text, { gpus: 0 })).toEqual({ sent: expect.stringMatching(override), gpus: null });
});

test.for([
  ['slurm', '#SBATCH -c 2\n#SBATCH hetjob\n#SBATCH --gres=gpu:1'],
  ['slurm', '#SBATCH --tres-per-task=gres/gpu:1'],
  ['torque', '#PBS -l gpus=1'],
  ['lsf', '#BSUB -R rusage[ngpus_physical=1]'],
])('0 GPUs on %s are refused beside %j', ([kind, text]) => {
  expect(() => planned(kind, text, { gpus: 0 })).toThrow(/cannot express 0 GPUs beside/);
});

test('Slurm’s directives that go with the GPUs are named in a warning', () => {
  const input = planInput(scriptWith('#SBATCH -G 1 --cpus-per-gpu=4'), { resources: { gpus: 0 } });
  const { warnings } = schedulers.find(({ info }) => info.kind === 'slurm').plan(input);
  expect(warnings).toEqual(['Without GPUs, the script’s --cpus-per-gpu is left out.']);
});
