import { afterEach, expect, test, vi } from 'vitest';
import { sumsOf } from '../../shared/model/capacity-sums.ts';
import { edgesOf } from '../../renderer/history/periods.ts';
import { sortJobs } from '../../renderer/jobs/job-query.ts';

afterEach(() => vi.unstubAllEnvs());

test('days begin at local midnight, also where the clocks change', () => {
  vi.stubEnv('TZ', 'Europe/Berlin');
  const edges = edgesOf(3, Date.parse('2030-04-01T00:30+02:00'));
  expect(edges).toEqual(
    ['03-30T00:00+01', '03-31T00:00+01', '04-01T00:00+02', '04-02T00:00+02'].map((time) =>
      Date.parse(`2030-${time}:00`),
    ),
  );
});

test('names sort by their numbers, and jobs without a value come last either way', () => {
  const jobs = ['run10', 'Run2', 'run1'].map((name, position) => ({
    id: `j${position}`,
    name,
    schedulerIds: [],
    gpus: [1, null, 0][position],
  }));
  const names = (key, descending) => sortJobs(jobs, { key, descending }).map(({ name }) => name);
  expect(names('name', false)).toEqual(['run1', 'Run2', 'run10']);
  expect([names('gpus', false), names('gpus', true)]).toEqual([
    ['run1', 'run10', 'Run2'],
    ['run10', 'run1', 'Run2'],
  ]);
});

test('GPUs are added up by type, and a node that is down still counts in the total', () => {
  const node = (isUp, freeCpus, ...gpus) => ({ isUp, cpus: 32, freeCpus, gpus });
  const sums = sumsOf([
    node(true, 8, { type: 'a100', total: 4, free: 1 }, { type: null, total: 1, free: 1 }),
    node(false, 0, { type: 'a100', total: 4, free: 0 }),
  ]);
  expect(sums).toEqual({
    nodes: { free: 1, total: 2 },
    cpus: { free: 8, total: 64 },
    gpus: [
      { type: 'a100', total: 8, free: 1 },
      { type: null, total: 1, free: 1 },
    ],
  });
});
