import { expect, test } from 'vitest';
import { sge } from '../../../../electron/schedulers/sge/index.ts';
import { failureOf } from '../../../support/engine.ts';
import { planInput, scriptWith } from '../../../support/plan-input.ts';

const SITE = {
  home: '/home/grace',
  threadsEnvironment: 'smp',
  mpiEnvironment: 'mpi',
  oneHostEnvironments: 'smp',
  gpuResource: 'gpu',
  tokenInAccount: 'yes',
};

function plan(directives, { traits, ...given } = {}) {
  const planned = sge.plan(
    planInput(scriptWith(directives), { submitFrom: '/work', traits: { ...SITE, ...traits }, ...given }),
  );
  return { ...planned, command: planned.argv.join(' ') };
}

test.for([
  [{ cpus: 4, memoryMb: 4000 }, {}, '-pe smp 4 -l h_vmem=1000M'],
  [{ tasks: 4, cpus: 2, memoryPerCpuMb: 100 }, {}, '-pe mpi 8 -l h_vmem=100M'],
  [{ cpus: 4, memoryPerCpuMb: 100 }, { memoryResource: 'mem', perJobResources: 'mem' }, '-l mem=400M'],
  [{ cpus: 2, gpus: 4 }, {}, '-l gpu=2'],
  [{ parallelEnvironment: 'orte' }, {}, '-pe orte 1'],
  [{ constraint: 'arch=lx*', reservation: '7', mail: 'me' }, {}, '-l arch=lx* -ar 7 -M me -m ea'],
])('%j becomes flags', ([resources, traits, flags]) => {
  expect(plan('', { resources, traits }).command).toContain(flags);
});

test.for([
  ['', { resources: { cpus: 2 }, traits: { threadsEnvironment: '' } }, 'parallelEnvironment'],
  ['', { resources: { tasks: 4, memoryMb: 100 } }, 'memoryMb'],
  ['', { resources: { cpus: 4, gpus: 1 } }, 'gpus'],
  ['', { resources: { gpus: 1 }, traits: { gpuResource: '' } }, 'gpus'],
  ['', { resources: { options: '-sync y' } }, 'options'],
  ['#$ -b y', {}, 'script'],
  ['#$ -t 0-3', {}, 'script'],
  ['#$ -t 1,3,5', {}, 'script'],
  ['ls\n#$(old command)', {}, 'script'],
])('“%s” with %j is refused by name', async ([directives, request, field]) => {
  expect(await failureOf((async () => plan(directives, request))())).toMatchObject({
    code: 'invalid',
    field,
  });
});

test('directives anywhere in the script are kept, unless the request replaces them', () => {
  const { header, description, command } = plan(
    '#$ -cwd -q a.q -v A="b c" # why\nls\n#$ -pe mpi 4-8 -soft -q b.q -wd $HOME/run',
    {
      resources: { queue: 'c.q', tasks: 4, options: '-l h_rt=1:0:0' },
    },
  );
  expect(header.map((line) => line.replace('#$jobdeck ', ''))).toEqual([
    '-v "A=b c"',
    '-pe mpi 4-8',
    '-soft -q b.q -hard',
    '-l h_rt=1:0:0',
  ]);
  expect(command).not.toContain('-pe');
  expect(description).toMatchObject({
    queue: 'c.q',
    cpus: 4,
    limitSeconds: 3600,
    workdir: '/home/grace/run',
  });
});

test('the account string carries the token only where nobody else uses it', () => {
  expect(plan('').command).toContain('-A jobdeck.');
  for (const { command } of [plan('#$ -A budget'), plan('', { traits: { tokenInAccount: 'no' } })]) {
    expect(command).not.toContain('-A');
    expect(command).toContain('-ac jobdeck=');
  }
});

test.for([
  ['align.sh', 'align.sh'],
  ['1 größe: a/b', '_1_gr_e_a_b'],
  ['all', '_all'],
])('the name %s is given as %s', ([name, given]) => {
  expect(plan('', { name })).toMatchObject({
    command: expect.stringContaining(`-N ${given} `),
    description: { name },
  });
});

test('the log is where a default request file puts it, unless the script says otherwise', () => {
  const traits = { defaultLogOptions: '-j y -o $HOME/logs/' };
  expect(plan('', { traits }).description.logs).toEqual({ stdout: '/home/grace/logs/job.o%j', stderr: null });
  expect(plan('#$ -o 5%.log -j n', { traits }).description.logs).toEqual({
    stdout: '5%%.log',
    stderr: 'job.e%j',
  });
});

test('an MPI job starts one process for each rank', () => {
  expect(plan('', { mpi: true, resources: { tasks: 4, cpus: 2 } }).launcher).toBe(
    'mpirun -np $((NSLOTS / 2))',
  );
});

test('a script is read into a request, and what has no neutral form is named', () => {
  const script = [
    '#$ -N map -cwd -pe smp 4',
    '#$ -l h_rt=2:00:00,h_vmem=2G,scratch=9G',
    ' #$ -q a.q',
    '#$ -P bio -m e -M me -V',
  ];
  expect(sge.readScript(script.join('\n'))).toEqual({
    name: 'map',
    resources: {
      parallelEnvironment: 'smp',
      cpus: 4,
      walltimeSeconds: 7200,
      memoryPerCpuMb: 2048,
      account: 'bio',
      mail: 'me',
    },
    directives: [
      { line: 1, unmapped: [], ignoredBecause: null },
      { line: 2, unmapped: ['-l scratch=9G'], ignoredBecause: null },
      { line: 3, unmapped: [], ignoredBecause: 'it is indented' },
      { line: 4, unmapped: ['-V'], ignoredBecause: null },
    ],
  });
  expect(sge.readScript('#SBATCH -t 5\n#$(old command)\n')).toBeNull();
});

test.for([
  ['h_vmem=1G', '-l mem_free=2048M,h_vmem=2048M '],
  ['h_vmem=8G', '-l mem_free=2048M '],
])(
  'where the site reserves mem_free, the script’s %s does not kill a job within its memory',
  ([own, flags]) => {
    const given = { resources: { memoryMb: 2048 }, traits: { memoryResource: 'mem_free' } };
    expect(plan(`#$ -l ${own}`, given).command).toContain(flags);
  },
);

test('a soft limit that comes before the run time is pointed out', () => {
  const notesWith = (walltimeSeconds) => plan('#$ -l s_rt=1:00:00', { resources: { walltimeSeconds } }).notes;
  expect(notesWith(7200)).toEqual([expect.stringContaining('s_rt=1:00:00')]);
  expect(notesWith(3600)).toEqual([]);
});

test.for([
  ['#$ -pe mpi 16', { cpus: 2 }, '-pe mpi 32 '],
  ['#$ -pe mpi 16', { tasks: 4 }, '-pe mpi 4 '],
  ['#$ -pe smp 4', { cpus: 2 }, '-pe smp 2 '],
  ['#$ -pe smp 4', { tasks: 2 }, '-pe smp 8 '],
])('the script’s %s with %j keeps the part that the form does not change', ([own, resources, flags]) => {
  expect(plan(own, { resources }).command).toContain(flags);
});
