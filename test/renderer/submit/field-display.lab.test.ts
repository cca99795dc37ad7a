// Holds what the form shows against what Slurm says it got.
import { expect, test } from 'vitest';
import { slurm } from '../../../electron/schedulers/slurm/index.ts';
import { requestOf, typedResources } from '../../../renderer/submit/draft-request.ts';
import { draftSchema } from '../../../renderer/submit/draft.ts';
import { displayOf } from '../../../renderer/submit/field-display.ts';
import { parseClock, parseDuration } from '../../../shared/format/duration.ts';
import { parseMegabytes } from '../../../shared/format/size.ts';
import { engineOnLab } from '../../support/lab-engine.ts';
import { lab } from '../../support/lab.ts';

const app = engineOnLab();

/** The directives, what is typed beside them, and the only fields that may get by without a value. */
const CASES = [
  ['', {}, []],
  ['-p gpu -t 1:30 -N 1 -n 4 -c 2 --mem=2G --gres=gpu:a100:2', {}, []],
  ['-t 1-2 --mem-per-cpu=100 -n3 -A biology --nice=7', {}, []],
  ['-t 0:01 --gpus=2', {}, []],
  ['--gpus-per-node=a100:3 --mem=1500K', {}, []],
  ['--ntasks-per-node=4', {}, ['tasks']],
  ['--tasks-per-node 2 -N1', {}, ['tasks']],
  ['--ntasks-per-n=3', {}, ['tasks']],
  ['--ntasks-per-node=4 -n 2', {}, []],
  ['--partition=scavenge,gpu -t 3-0', {}, ['queue']],
  ['--gpus-per-task=1 -n 2', {}, ['gpus']],
  ['--gpus-per-task=1 --gpus=2', {}, ['tasks', 'gpus']],
  ['--mem=0', {}, ['memoryMb']],
  ['-G 1 --mem-per-gpu=1G --cpus-per-gpu=2', {}, ['cpus', 'memoryMb']],
  ['-N 1-2 -p scavenge -t UNLIMITED', {}, ['walltimeSeconds', 'nodes']],
  ['-w node1 --nice', {}, ['nodes', 'nice']],
  ['-N 2 -n 1', {}, ['nodes']],
  ['-t 5\n#PBS -l walltime=00:07:00,mem=300mb', {}, ['walltimeSeconds', 'memoryMb']],
  ['-t 5 -c 2', { walltimeSeconds: '90s', cpus: '3' }, []],
  ['--mem=0 -p scavenge,gpu --gpus-per-task=1 -n2', { memoryMb: '1G', queue: 'gpu', gpus: '1' }, []],
  ['--mem=2G', { memoryPerCpuMb: '100M' }, []],
  ['--gres=gpu:2', { gpus: '0' }, []],
  ['-G 1 --mem-per-gpu=1G --cpus-per-gpu=2 --gpu-bind=closest', { gpus: '0' }, []],
  ['-t 5 -c 2', { 'slurm:options': '-t 9\n--ntasks-per-node=2' }, ['walltimeSeconds', 'tasks']],
];

const gpusIn = (tres = '') => Number(/[:=](\d+)$/.exec(tres)?.[1] ?? 0);

/** For each field: how its text is read, what Slurm got, and what the lab gives a job that does not ask. */
const FIELDS = {
  queue: [String, (job) => job.Partition, 'batch'],
  walltimeSeconds: [parseDuration, (job) => parseClock(job.TimeLimit), 3600],
  nodes: [Number, (job) => Number(job.NumNodes.replace(/^(\d+)-\1$/, '$1')), 1],
  tasks: [Number, (job) => Number(job.NumTasks), 1],
  cpus: [Number, (job) => (job.CpusPerTres ? null : Number(job['CPUs/Task'])), 1],
  memoryMb: [parseMegabytes, (job) => job.MemPerTres ?? parseMegabytes(job.MinMemoryNode ?? ''), null],
  gpus: [Number, (job) => gpusIn(job.TresPerNode ?? job.TresPerJob ?? job.TresPerTask), 0],
  nice: [Number, (job) => Number(job.Nice), 0],
};

async function submitHeld([directives, typed]) {
  const script = `#!/bin/bash\n#SBATCH --hold ${directives}\ntrue\n`;
  const draft = draftSchema.parse({ cluster: 'lab', script, typed });
  const resources = typedResources(draft, slurm.info);
  const fields = await app.api.readFields({ cluster: 'lab', script, resources });
  const { request } = requestOf(draft, slurm.info, fields);
  const { job } = await app.start(script, { resources: request.resources });
  return { job, shown: (field) => displayOf(field, draft, 'slurm', fields) };
}

function factsIn(line) {
  return Object.fromEntries(Array.from(line.matchAll(/([\w/]+)=(\S*)/g), ([, name, value]) => [name, value]));
}

test('each field shows what Slurm gets, or says who sets it', async ({ onTestFinished }) => {
  const submitted = await Promise.all(CASES.map(submitHeld));
  const ids = submitted.flatMap(({ job }) => job.schedulerId ?? []).join(' ');
  onTestFinished(() => lab.terminal(`scancel ${ids}`));
  expect(submitted.flatMap(({ job }) => (job.schedulerId ? [] : job.reason))).toEqual([]);
  const told = (await lab.terminal(`for id in ${ids}; do scontrol -o show job $id; done`)).split('\n');

  CASES.forEach(([directives, , undecided], position) => {
    const job = factsIn(told[position]);
    const [form, got] = [{}, {}];
    for (const [field, [read, inJob, usual]] of Object.entries(FIELDS)) {
      const { value, placeholder, description } = submitted[position].shown(field);
      const text = /^= (.*) \(rounded up\)/.exec(description)?.[1] ?? value;
      form[field] = text ? read(text) : placeholder?.startsWith('Set by') ? 'set' : usual;
      got[field] = undecided.includes(field) ? 'set' : inJob(job);
    }
    expect.soft(form, directives).toEqual(got);
  });
});
