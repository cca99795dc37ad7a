import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openpbs, torque } from '../../../../electron/schedulers/pbs/index.ts';
import { scratchFolder } from '../../../support/folders.ts';
import { planInput, scriptWith } from '../../../support/plan-input.ts';

const DRIVERS = { openpbs, torque };
const SITE = { home: '/home/grace', dataHost: 'login1', serverName: 'main' };

function plan(kind, directives, { traits, ...given } = {}) {
  const planned = DRIVERS[kind].plan(
    planInput(scriptWith(directives), { submitFrom: '/work', traits: { ...SITE, ...traits }, ...given }),
  );
  return { ...planned, command: planned.argv.join(' ') };
}

test.for([
  ['openpbs', { cpus: 4, memoryMb: 4000, gpus: 1 }, '-l select=1:ncpus=4:mem=4000mb:ngpus=1 /'],
  ['openpbs', { tasks: 8, memoryPerCpuMb: 100 }, '-l select=8:ncpus=1:mpiprocs=1:ompthreads=1:mem=100mb /'],
  [
    'openpbs',
    { nodes: 2, tasks: 3, cpus: 2 },
    'select=1:ncpus=4:mpiprocs=2:ompthreads=2+1:ncpus=2:mpiprocs=1:ompthreads=2 -l place=scatter',
  ],
  [
    'openpbs',
    { walltimeSeconds: 2 * 86_400 + 61, nice: 5, mail: 'me' },
    '-l walltime=48:01:01 -p -5 -m ae -M me',
  ],
  ['openpbs', { reservation: 'R12.main' }, '-q R12 '],
  [
    'torque',
    { nodes: 2, tasks: 8, gpus: 1, memoryMb: 100, constraint: 'ib' },
    '-l nodes=2:ppn=4:gpus=1:ib -l mem=200mb',
  ],
  ['torque', { tasks: 64, memoryPerCpuMb: 100 }, '-l nodes=1:ppn=64 -l pmem=100mb'],
  ['torque', { qos: 'high', reservation: 'course.1' }, '-l qos=high -l advres=course.1'],
])('%s: %j becomes flags', ([kind, resources, flags]) => {
  expect(plan(kind, '', { resources }).command).toContain(flags);
});

test('the form changes one part of the script’s request and keeps the rest', () => {
  const directives = '#PBS -l select=2:ncpus=8:mpiprocs=8:mem=1gb:model=sky,walltime=60 -V';
  expect(plan('openpbs', directives, { resources: { nodes: 2 } }).header).toEqual([directives]);
  const { command, header } = plan('openpbs', directives, { resources: { memoryMb: 2048 } });
  expect(command).toContain('-l select=2:ncpus=8:mpiprocs=8:ompthreads=1:mem=2048mb:model=sky /');
  expect(header).toEqual(['#PBS -l walltime=60 -V']);
});

test.for([
  ['openpbs', '#PBS -l ncpus=4 -l mem=16GB', { memoryMb: 100 }, '-l ncpus=4 -l mem=100mb /', []],
  ['openpbs', '#PBS -l mem=1gb,ngpus=1', { cpus: 2 }, '-l ncpus=2 -l ngpus=1 -l mem=1024mb /', []],
  ['openpbs', '#PBS -l nodes=2:ppn=4,mem=2gb', { memoryMb: 100 }, '-l nodes=2:ppn=4 -l mem=200mb /', []],
  ['torque', '#PBS -l ncpus=4', { memoryMb: 100 }, '-l ncpus=4 -l mem=100mb /', []],
  [
    'openpbs',
    '#PBS -l walltime=1:00:00,mem=16GB,ncpus=4,wd',
    { memoryMb: 100 },
    '-l ncpus=4 -l mem=100mb /',
    ['#PBS -l walltime=1:00:00 -l wd'],
  ],
])('%s: “%s” keeps its style when the form sets %j', ([kind, directive, resources, flags, header]) => {
  const planned = plan(kind, directive, { resources });
  expect(planned.command).toContain(flags);
  expect(planned.header).toEqual(header);
});

test('a throttle is refused by name on a version from before throttles', () => {
  const planOn = (version) => plan('openpbs', '#PBS -J 1-50%5', { version });
  for (const version of ['19.2.8', '20.0.1'])
    expect(() => planOn(version)).toThrow(/how many tasks run at once/);
  for (const version of ['22.05.11', '2021.1.3']) expect(planOn(version).description.throttle).toBe(5);
});

test('indented, continued and commented directives count, and the script’s variables survive the token', () => {
  const { command, header, description } = plan(
    'openpbs',
    '  #PBS -l walltime=90 \\\n -q short # why\n#PBS -v A=1',
  );
  expect(header).toEqual(['#PBS -l walltime=90 -q short']);
  expect(description).toMatchObject({ limitSeconds: 90, queue: 'short' });
  expect(command).toContain('-v jobdeck=0123456789abcdef-1,A=1');
});

test.for([
  ['', { resources: { queue: 'long@other' } }, 'other'],
  ['#PBS -q @other', {}, 'other'],
  ['#PBS -q long@other', { resources: { queue: 'long' } }, null],
  ['', { resources: { queue: 'long@main' } }, null],
])('“%s” with %j goes to the server %s', ([directives, given, server]) => {
  expect(plan('torque', directives, given).server).toBe(server);
});

test('the site’s account is charged as a project where the settings say so', () => {
  expect(plan('openpbs', '', { traits: { account: 'ab12', accountOption: '-P' } }).command).toContain(
    '-P ab12',
  );
});

test.for([
  ['openpbs', '#PBS -I', {}, 'script'],
  ['openpbs', '#PBS -W block=true', {}, 'script'],
  ['torque', '#PBS -t one', {}, 'script'],
  ['openpbs', '#PBS -l select=1:ncpus=1+2:ncpus=4', { resources: { memoryMb: 1 } }, 'memoryMb'],
  ['openpbs', '', { resources: { nodes: 2, tasks: 1 } }, 'tasks'],
  ['openpbs', '', { resources: { constraint: 'a=1,walltime=9' } }, 'constraint'],
  ['openpbs', '', { resources: { queue: 'a', reservation: 'R1' } }, 'reservation'],
  ['torque', '', { staging: { inputs: ['a,b'] } }, 'staging'],
  ['torque', '', { staging: { outputs: ['$(x)'] } }, 'staging'],
  ['torque', '', { staging: { inputs: ['/a/same', '/b/same'] } }, 'staging'],
  ['torque', '#PBS -t 1-2', { staging: { outputs: ['a'] } }, 'staging'],
  ['torque', '', { staging: { host: 'me@data' } }, 'staging'],
  ['torque', '#PBS -t 1-2', { staging: { inputs: ['a'], folder: '/scratch' } }, 'staging'],
])('%s: “%s” with %j is refused by name', ([kind, directives, given, field]) => {
  expect(() => plan(kind, directives, given)).toThrow(
    expect.objectContaining({ failure: expect.objectContaining({ field }) }),
  );
});

test('PBS, which deletes what it stages, is never given an original path as its own copy', () => {
  const staging = { inputs: ['in/a.txt'], outputs: ['out'], host: 'data', folder: '/work' };
  const { command } = plan('openpbs', '', { staging });
  expect(command).toContain('stagein=/work/jobdeck-0123456789abcdef-1.0@data:/work/in/a.txt');
  expect(command).toContain('stageout=/work/jobdeck-0123456789abcdef-1/0/*@data:/work/');
  expect(command).toContain('-o data:/work/ -e data:/work/');
});

test.for([
  ['openpbs', '#PBS -N map -J 1-4', {}, 'map.o12.3'],
  ['torque', '#PBS -N map -t 1-4', {}, 'map.o12-3'],
  ['openpbs', '#PBS -J 1-4 -o 100%a/^array_index^.log', {}, '100%a/3.log'],
  ['torque', '#PBS -t 1-4 -o $PBS_JOBID.log', {}, '12[3].main.log-3'],
  ['openpbs', '#PBS -J 1-4', { logFolder: 'logs' }, 'logs/12[3].main.OU'],
  [
    'openpbs',
    '#PBS -J 1-4 -o logs/^array_index^',
    { array: { indexes: [[1, 3]], throttle: null } },
    'logs/12[3].main.OU',
  ],
])('%s: the log of “%s” with %j', ([kind, directives, given, path]) => {
  const { stdout } = plan(kind, directives, given).description.logs;
  expect(DRIVERS[kind].expandLogPattern(stdout, { schedulerId: '12[].main', index: 3 })).toBe(path);
});

test.for([
  ['R', 'accepted'],
  ['E', 'parent-gone'],
  ['C', 'parent-gone'],
])('a child of a parent in the state %s is %s', ([state, kind]) => {
  const after = [{ schedulerId: '7[].main', needs: 'succeeded', taskCount: 2, directory: '' }];
  const { argv, command } = plan('torque', '#PBS -W depend=afterany:5', { after });
  expect(command).toContain('depend=afterokarray:7[].main,afterany:5');
  const programs = `qstat() { echo "    job_state = ${state}"; }; qsub() { echo 8.main; }; export -f qstat qsub`;
  const reply = spawnSync('bash', ['-c', `${programs}; "$@"`, '-', ...argv], { encoding: 'utf8' });
  expect(torque.readSubmitReply(reply).kind).toBe(kind);
});

test.for([
  ['R', '', 'accepted', 'qsub -h\nqrls -h u 8.main\n'],
  ['R', '#PBS -h', 'accepted', 'qsub -h\n'],
  ['E', '', 'parent-gone', 'qsub -h\nqdel 8.main\n'],
])(
  'OpenPBS: if qsub leaves the parent in the state %s, a child with “%s” is %s',
  ([state, directive, kind, calls]) => {
    const after = [{ schedulerId: '7.main', needs: 'succeeded', taskCount: null, directory: '' }];
    const { argv } = plan('openpbs', directive, { after });
    const standIns = `qstat() { [ -e calls ] && echo "job_state = ${state}" || echo "job_state = R"; }
    qsub() { echo qsub $1 >>calls; echo 8.main; }; qrls() { echo qrls $* >>calls; }; qdel() { echo qdel $* >>calls; }
    export -f qstat qsub qrls qdel`;
    const cwd = scratchFolder();
    const reply = spawnSync('bash', ['-c', `${standIns}; "$@"`, '-', ...argv], { cwd, encoding: 'utf8' });
    expect(openpbs.readSubmitReply(reply).kind).toBe(kind);
    expect(readFileSync(join(cwd, 'calls'), 'utf8')).toBe(calls);
  },
);

test('a script is read into the form, with what has no field and what PBS would ignore', () => {
  const script = scriptWith(
    '#PBS -N map -l nodes=2:ppn=4,pmem=1gb -j oe\n# PBS -q a\n#PBS -A $ME\ndate\n#PBS -q b',
  );
  expect(torque.readScript(script)).toEqual({
    name: 'map',
    setBy: { account: '-A $ME' },
    resources: { nodes: 2, tasks: 8, memoryPerCpuMb: 1024 },
    directives: [
      { line: 2, unmapped: ['-j oe'], ignoredBecause: null },
      { line: 3, unmapped: [], ignoredBecause: expect.stringContaining('space') },
      { line: 4, unmapped: ['-A $ME'], ignoredBecause: null, caveat: expect.stringContaining('$ME') },
      { line: 6, unmapped: [], ignoredBecause: expect.stringContaining('first command') },
    ],
  });
  expect(torque.readScript(scriptWith('#SBATCH -n 1'))).toBeNull();
});

test.for([
  [
    'pbs://server/queue/-l nodes=1:ppn=4,walltime=01:00:00',
    { queue: 'queue@server', nodes: 1, cpus: 4, walltimeSeconds: 3600 },
  ],
  ['pbs:///long/-l select=2:mem=2gb -r n/', { queue: 'long', nodes: 2, memoryMb: 2048, options: '-r n' }],
  ['pbs://hpc.example.org/', { queue: '@hpc.example.org' }],
  ['pbs:////-l%20walltime=60', { walltimeSeconds: 60 }],
  ['pbs:///', {}],
  ['long', null],
])('the destination %s fills in the form', ([text, resources]) => {
  expect(openpbs.readDestination(text)).toEqual(resources);
});

test('a garbled destination is refused with an example', () => {
  expect(() => openpbs.readDestination('pbs://server/queue/nodes=1')).toThrow(/not a PBS destination/);
});
