import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { lsf, openlava } from '../../../../electron/schedulers/lsf/index.ts';
import { parseRanges } from '../../../../shared/format/ranges.ts';
import { scratchFolder } from '../../../support/folders.ts';
import { planInput, scriptWith } from '../../../support/plan-input.ts';

const folder = scratchFolder();

function plan(driver, header, given = {}) {
  const version = driver === lsf ? '10.1.0.14' : '2.2';
  const planned = driver.plan(planInput(scriptWith(header), { version, directory: '/jobs', ...given }));
  const flag = (name) => planned.argv.find((_, position) => planned.argv[position - 1] === name);
  return { ...planned, flag };
}

describe('directives', () => {
  test('count anywhere; of two the last wins, but for slots and limits', () => {
    const script = '#BSUB -q short -J a -W 3 -n 2 -o o1\necho\n#BSUB -qnormal -J b -W 5 -n 3 -o o2';
    expect(plan(openlava, script).description).toMatchObject({
      name: 'b',
      queue: 'normal',
      limitSeconds: 180,
      cpus: 2,
      logs: { stdout: 'o2' },
    });
  });

  test('give way to the form’s fields and options', () => {
    const resources = { queue: 'gpu', walltimeSeconds: 5401, options: '-P mine -c 9' };
    const { flag, header, notes } = plan(lsf, '#BSUB -q short -x\n#BSUB -P other -c 1 -W 5', { resources });
    expect([flag('-q'), flag('-W')]).toEqual(['gpu', '1:31']);
    expect(header).toEqual(['#BSUB -P mine -c 9', '#BSUB -x']);
    expect(notes).toEqual([expect.stringContaining('rounded up')]);
  });

  test('fill in the form, which leaves out memory whose unit depends on the site', () => {
    const script = '#BSUB -J run -n 8 -W 1:30 -M 4000\n#BSUB -R "span[ptile=4] select[avx]"\n#BSUB -W 5\n';
    expect(lsf.readScript(script)).toEqual({
      name: 'run',
      setBy: { memoryMb: '-M 4000' },
      resources: { tasks: 8, nodes: 2, walltimeSeconds: 5400, constraint: 'avx' },
      directives: [
        { line: 1, unmapped: ['-M 4000'], ignoredBecause: null },
        { line: 2, unmapped: [], ignoredBecause: null },
        { line: 3, unmapped: [], ignoredBecause: expect.stringContaining('-W') },
      ],
    });
    expect(lsf.readScript('#SBATCH -t 5\n')).toBeNull();
  });
});

test.for([
  [{ cpus: 4, memoryMb: 8000 }, {}, ['4', 'span[hosts=1] rusage[mem=8000MB]', '8000MB']],
  [
    { cpus: 4, memoryMb: 8000 },
    { memoryReservedPer: 'slot', memoryLimitPer: 'slot' },
    ['4', 'span[hosts=1] rusage[mem=2000MB]', '2000MB'],
  ],
  [
    { nodes: 2, tasks: 4, cpus: 3, memoryPerCpuMb: 100 },
    {},
    ['12', 'span[ptile=6] rusage[mem=600MB]', '1200MB'],
  ],
  [{ tasks: 4, cpus: 2, constraint: 'avx' }, {}, ['8', 'select[avx] span[block=2]', undefined]],
])('%j with %j is counted in slots', ([resources, traits, expected]) => {
  expect(['-n', '-R', '-M'].map(plan(lsf, '', { resources, traits }).flag)).toEqual(expected);
});

test('OpenLava gets bare numbers in the site’s unit, and one -R that keeps the script’s other needs', () => {
  const { flag, header } = plan(openlava, '#BSUB -R "rusage[mem=1:matlab=1]"\n#BSUB -R big', {
    resources: { memoryMb: 1536 },
    traits: { memoryUnit: 'GB' },
  });
  expect([flag('-R'), flag('-M'), header]).toEqual(['rusage[mem=1.5:matlab=1] select[big]', '2', []]);
});

test.for([
  [openlava, '#BSUB -env all', {}, /-env, an option of IBM/],
  [openlava, '#BSUB -J "a[0-2]"', {}, /not a list of array indexes/],
  [openlava, '#BSUB -J "a[1-5000]"', {}, /end at index 1000/],
  [lsf, '#BSUB -K', {}, /#BSUB -K/],
  [lsf, '', { resources: { nodes: 3, tasks: 4 } }, /4 tasks on 3 nodes/],
  [lsf, '', { resources: { tasks: 4, memoryPerCpuMb: 10 } }, /memory per CPU/],
  [
    lsf,
    '',
    { resources: { memoryMb: 10 }, traits: { memoryUnit: 'gigs' } },
    /“Memory unit” cannot be “gigs”/,
  ],
  [lsf, '', { resources: { constraint: 'a] rusage[mem=1]span[x]' } }, /the selection/],
  [lsf, '#BSUB -R "1*{a} + 2*{b}"', { resources: { memoryMb: 10 } }, /compound -R/],
])('what would be misread is refused by name (%#)', ([driver, header, given, message]) => {
  expect(() => plan(driver, header, given)).toThrow(message);
});

test('a name cannot make an array, and leaves room for a real one', () => {
  expect(plan(openlava, '', { name: 'a[1-9]%2' }).flag('-J')).toBe('a_1-9__2');
  const array = { indexes: parseRanges('2-3,7'), throttle: 2 };
  const name = plan(openlava, '#BSUB -J old[1-9]', { name: 'é'.repeat(150), array }).flag('-J');
  expect(name).toMatch(/^é+\[2-3,7\]%2$/);
  expect(Buffer.byteLength(name)).toBeLessThan(256);
});

test('IBM’s LSF ends an orphan itself, and on OpenLava the wrapper decides', () => {
  const after = [
    { schedulerId: '7', needs: 'succeeded' },
    { schedulerId: '8', needs: 'ended' },
  ];
  const ibm = plan(lsf, '#BSUB -w "done(5) && ended(6)"', { after });
  expect(ibm.flag('-w')).toBe('(done(5) && ended(6)) && done(7) && ended(8)');
  expect(ibm).toMatchObject({ argv: expect.arrayContaining(['-ti']), parents: ['5'] });
  expect(plan(openlava, '', { after }).flag('-w')).toBe('ended(7) && ended(8)');
  expect(openlava.dependencies).toBe('loose');
});

test('a begin time is given in UTC, and dropped once it has passed', ({ onTestFinished }) => {
  onTestFinished(() => vi.useRealTimers());
  vi.setSystemTime('2026-12-31T23:00:00Z');
  const at = (driver, startAt) => plan(driver, '#BSUB -b 5:00', { resources: { startAt } });
  expect(at(lsf, '2027-01-01T00:30:10Z').flag('-b')).toBe('2027:01:01:00:31');
  expect(at(openlava, '2027-01-01T00:30:00Z').argv.join(' ')).toMatch(/TZ=UTC bsub .* -b 01:01:00:30/);
  expect(at(openlava, '2026-12-01T00:00:00Z')).toMatchObject({
    argv: expect.not.arrayContaining(['-b']),
    header: [],
  });
});

test('an MPI job gets one rank for each task’s slots, and writes its log as it runs', () => {
  const { prelude, launcher, flag } = plan(lsf, '', {
    mpi: true,
    resources: { tasks: 3, cpus: 2 },
    workdir: folder,
    directory: folder,
    traits: { mpiLauncher: 'echo $JOBDECK_TASKS $(cat "$JOBDECK_HOSTFILE")' },
  });
  const env = { PATH: process.env.PATH, LSB_JOBID: '7', LSB_JOBINDEX: '0', LSB_MCPU_HOSTS: 'a 4 b 2 ' };
  execFileSync('bash', ['--norc', '-c', [...prelude, launcher].join('\n')], { env });
  expect(readFileSync(flag('-o').replace('%J', '7'), 'utf8')).toBe('3 a a b\n');
});

test('slots that replace the script’s own are pointed out', () => {
  const planned = (resources) => plan(lsf, '#BSUB -n 8', { resources });
  expect(planned({ cpus: 4 }).notes).toEqual([
    expect.stringContaining('4 slots in place of the script’s -n 8'),
  ]);
  expect(planned({ cpus: 4, tasks: 8 }).notes).toEqual([]);
});
