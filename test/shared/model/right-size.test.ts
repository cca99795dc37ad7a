import { expect, test } from 'vitest';
import { adviseSize } from '../../../shared/model/right-size.ts';

const HOUR = 3600;
const runs = (...list) =>
  adviseSize(
    list.map(([state, elapsedSeconds, limitSeconds, peakMemoryMb = null, memoryMb = null], position) => ({
      id: `j${position}`,
      state,
      endedAt: null,
      elapsedSeconds,
      limitSeconds,
      peakMemoryMb,
      memoryMb,
    })),
  );

test('the most that a success needed gets a margin, and is rounded up', () => {
  expect(
    runs(
      ['succeeded', 2 * HOUR, 24 * HOUR, 3000, 64_000],
      ['succeeded', 3.1 * HOUR, 24 * HOUR, 2000, 64_000],
    ),
  ).toMatchObject({
    walltimeSeconds: { amount: 4 * HOUR, runId: 'j1', isLowerBound: false },
    memoryMb: { amount: 4096, runId: 'j0', isLowerBound: false },
  });
});

test('a run that hit its limit is a lower bound, even where its usage was sampled too early', () => {
  expect(
    runs(
      ['succeeded', 600, HOUR, 100, 1024],
      ['timed_out', HOUR + 20, HOUR],
      ['out_of_memory', 5, HOUR, 3, 1024],
    ),
  ).toMatchObject({
    walltimeSeconds: { amount: 2 * HOUR, needed: HOUR, isLowerBound: true },
    memoryMb: { amount: 2048, needed: 1024, isLowerBound: true },
  });
});

test('a later success that went past that limit replaces the bound', () => {
  expect(runs(['succeeded', 1.2 * HOUR, 2 * HOUR], ['timed_out', HOUR, HOUR]).walltimeSeconds).toMatchObject({
    amount: 1.5 * HOUR,
    isLowerBound: false,
  });
});

test('a cancelled run raises the figure, but suggests nothing alone; nor does what was not measured', () => {
  expect(runs(['succeeded', 60, HOUR], ['cancelled', 1440, HOUR])).toMatchObject({
    walltimeSeconds: { amount: 1800, isLowerBound: true },
    memoryMb: null,
  });
  expect(runs(['failed', 2, HOUR], ['cancelled', null, HOUR])).toMatchObject({
    runs: [{ id: 'j0' }],
    walltimeSeconds: null,
  });
});

test('a sweep with a failed task is judged by how its other tasks ended', () => {
  const sweep = { id: 'j1', state: 'failed', elapsedSeconds: 100, peakMemoryMb: 150, memoryMb: 200 };
  const memoryFor = (taskCounts) => adviseSize([{ ...sweep, taskCounts }]).memoryMb;
  expect(memoryFor({ failed: 1, succeeded: 5 })).toMatchObject({ amount: 200, isLowerBound: false });
  expect(memoryFor({ failed: 1, out_of_memory: 5 })).toMatchObject({ amount: 400, isLowerBound: true });
  expect(memoryFor({ failed: 6 })).toBeNull();
});

test('fewer CPUs and GPUs are suggested only where runs of some length left half of them idle', () => {
  const run = (more) => ({
    id: 'j1',
    state: 'succeeded',
    elapsedSeconds: HOUR,
    cpus: 16,
    cpuEfficiency: 1.02 / 16,
    gpus: 4,
    gpusUsed: 1,
    ...more,
  });
  const amounts = (...all) => ['cpus', 'gpus'].map((name) => adviseSize(all)[name]?.amount);
  expect(amounts(run())).toEqual([1, 1]);
  expect(amounts(run(), run({ cpuEfficiency: 0.25, gpusUsed: 2 }))).toEqual([5, 2]);
  expect(amounts(run(), run({ cpuEfficiency: 0.6, gpusUsed: 3 }))).toEqual([undefined, undefined]);
  for (const untelling of [
    { elapsedSeconds: 20 },
    { state: 'failed' },
    { cpuEfficiency: null, gpusUsed: null },
  ])
    expect(amounts(run(untelling))).toEqual([undefined, undefined]);
});
