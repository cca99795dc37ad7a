// SQL's answers about a generated history, against the same questions put to the jobs one by one.
import { afterAll, expect, test } from 'vitest';
import { HISTORY_SORTS, OUTCOME_STATES } from '../../../shared/model/history.ts';
import { hoursAt, isFinal } from '../../../shared/model/job.ts';
import { failureOf, startEngine } from '../../support/engine.ts';
import { scratchFolder } from '../../support/folders.ts';
import { generateHistory } from '../../support/history.ts';

const DAY_MS = 86_400_000;
const folder = scratchFolder();
const everyJob = [];
// The clusters were last checked then, so running jobs count no further.
const now = Date.now() - 3_600_000;
generateHistory(folder, { ended: 600, live: 20, days: 40, now, onJob: (job) => everyJob.push(job) });
const ended = everyJob.filter(({ state }) => isFinal(state));
const started = ended.filter(({ startedAt }) => startedAt);
const { api } = startEngine({ folder, closeWith: afterAll });

const endOf = (job) => Date.parse(job.endedAt);
const idsOf = (jobs) => jobs.map(({ id }) => id);
const found = async (filter) => idsOf(await api.listHistory({ filter, limit: 1000 }));
const newestFirst = (jobs) => idsOf(jobs.toReversed().toSorted((a, b) => endOf(b) - endOf(a)));
const sum = (values) => values.reduce((total, value) => total + (value ?? 0), 0);
const median = (values) => {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
};

test('pages hold every ended job once, newest first, with the clusters signed out', async () => {
  expect((await api.listClusters({})).map(({ link }) => link)).not.toContain('connected');
  const pages = await Promise.all([0, 250, 500].map((offset) => api.listHistory({ offset, limit: 250 })));
  expect(idsOf(pages.flat())).toEqual(newestFirst(ended));
  expect(pages[0][0]).toEqual(ended.at(-1));
});

test('every column sorts both ways, and missing values come last', async () => {
  for (const key of HISTORY_SORTS)
    expect(await api.listHistory({ sort: { key, descending: false }, limit: 1000 })).toHaveLength(600);
  const measured = ended.flatMap(({ cpuEfficiency }) => cpuEfficiency ?? []).toSorted((a, b) => a - b);
  const missing = Array(600 - measured.length).fill(null);
  expect(missing.length).toBeGreaterThan(0);
  for (const descending of [false, true]) {
    const jobs = await api.listHistory({ sort: { key: 'cpuEfficiency', descending }, limit: 1000 });
    expect(jobs.map(({ cpuEfficiency }) => cpuEfficiency)).toEqual([
      ...(descending ? measured.toReversed() : measured),
      ...missing,
    ]);
  }
});

test('filters and every word of a search narrow the jobs and their counts alike', async () => {
  const filter = { cluster: 'Aurora', search: 'GENOMICS  caller' };
  const matching = ended.filter(({ name }) => name === 'haplotype-caller');
  const problems = matching.filter(({ state }) => OUTCOME_STATES.problems.includes(state));
  expect(await found(filter)).toEqual(newestFirst(matching));
  expect(await found({ ...filter, outcome: 'problems' })).toEqual(newestFirst(problems));
  expect(await api.countHistory({ filter })).toMatchObject({ problems: problems.length });
  expect(problems.length).toBeGreaterThan(0);
  expect(await found({ search: ended[7].schedulerId })).toEqual([ended[7].id]);
});

test.each(['%', "'", '"', 'b_a', '*', '\\', "') OR 1 --"])('a search for %s is only text', async (search) => {
  expect(await found({ search })).toEqual([]);
});

test('jobs over time and hours by account add up', async () => {
  const edges = [50, 20, 10, -1, -2].map((days) => Date.now() - days * DAY_MS);
  const { overTime, accounts } = await api.historyTotals({ edges });
  const within = (jobs, from, below) => jobs.filter((job) => endOf(job) >= from && endOf(job) < below);
  expect(overTime.map((counts) => sum(Object.values(counts)))).toEqual(
    edges.slice(1).map((below, span) => within(ended, edges[span], below).length),
  );
  const training = everyJob.filter(({ account }) => account === 'imaging').map((job) => hoursAt(job, now));
  expect(accounts.find(({ account }) => account === 'imaging')).toMatchObject({
    cpuHours: expect.closeTo(sum(training.map(({ cpuHours }) => cpuHours))),
    gpuHours: expect.closeTo(sum(training.map(({ gpuHours }) => gpuHours))),
  });
  expect(accounts.find(({ account }) => account === 'genomics').gpuHours).toBeNull();
});

test('each mark of a chart leads to exactly the jobs that it counts', async () => {
  const charts = await api.historyCharts({});
  const count = async (filter) =>
    sum(Object.values(await api.countHistory({ filter: { started: true, ...filter } })));
  expect(charts.started).toBe(started.length);
  for (const [measure, { bins, missing }] of [
    ['cpuEfficiency', charts.cpu],
    ['memoryEfficiency', charts.memory],
  ]) {
    for (const bin of bins) expect(await count({ ranges: { [measure]: bin.range } })).toBe(bin.count);
    expect(await count({ ranges: { [measure]: null } })).toBe(missing);
  }
  expect(charts.cpu.missing).toBe(started.filter(({ cpuSeconds }) => cpuSeconds === null).length);
  const withGpus = started.filter(({ gpus }) => gpus);
  const busy = withGpus.filter(({ gpuUse }) => gpuUse >= 0.9);
  expect(busy.length).toBeGreaterThan(0);
  expect(charts.gpu.bins.at(-1).count).toBe(busy.length);
  expect(charts.gpu.missing).toBe(withGpus.filter(({ gpuUse }) => gpuUse === null).length);
  expect(await count({ hasGpus: true, ranges: { gpuEfficiency: null } })).toBe(charts.gpu.missing);
  expect(sum(charts.walltime.map((point) => point.count))).toBe(started.length);
  for (const { limitSeconds, range, outcome, count: expected } of charts.walltime) {
    const ranges = { limit: { from: limitSeconds, below: limitSeconds + 1 }, walltimeShare: range };
    expect(await count({ outcome, ranges })).toBe(expected);
  }
  const waits = started.filter(({ queue }) => queue === 'gpu').map(({ waitSeconds }) => waitSeconds);
  expect(charts.waits.find(({ queue }) => queue === 'gpu')).toMatchObject({
    count: waits.length,
    medianSeconds: median(waits),
  });
});

test('run times leave out what never started, for a name and for an array', async () => {
  const all = ended.filter(({ name }) => name === 'haplotype-caller');
  const times = all.flatMap(({ elapsedSeconds }) => elapsedSeconds ?? []);
  const spread = await api.runTimesOfJobs({ filter: { name: 'haplotype-caller' } });
  expect(spread).toMatchObject({ medianSeconds: median(times), missing: all.length - times.length });
  expect(spread.bins.map(({ count }) => count)).toEqual(
    spread.bins.map(({ range }) => times.filter((time) => time >= range.from && time < range.below).length),
  );
  expect(sum(spread.bins.map(({ count }) => count))).toBe(times.length);

  const { id } = ended.find(({ taskCounts }) => taskCounts?.cancelled);
  const { tasks } = await api.showJob({ id });
  const taskTimes = tasks.flatMap(({ elapsedSeconds }) => elapsedSeconds ?? []);
  const ofTasks = await api.runTimesOfTasks({ id });
  expect(ofTasks).toMatchObject({
    medianSeconds: median(taskTimes),
    missing: tasks.length - taskTimes.length,
  });
  expect(sum(ofTasks.bins.map(({ count }) => count))).toBe(taskTimes.length);
  expect(await api.runTimesOfJobs({ filter: { name: 'none such' } })).toEqual({
    bins: [],
    medianSeconds: null,
    cutOff: 0,
    missing: 0,
  });
});

test('tags, notes and saved views are found again after a restart, and a deleted job is not', async () => {
  const own = scratchFolder();
  generateHistory(own, { ended: 5 });
  const first = startEngine({ folder: own });
  const view = {
    name: 'Paper',
    cluster: null,
    filter: 'all',
    search: '#thèse',
    sort: { key: 'name', descending: false },
    grouping: 'name',
    columns: ['name', 'tags'],
  };
  await first.api.annotateJobs({ ids: ['j1', 'j2', 'j3'], tags: ['#Thèse', 'old'] });
  await first.api.annotateJobs({ ids: ['j2'], removedTags: ['old'], note: ' Größe doubled ' });
  await first.api.deleteJobs({ ids: ['j3'] });
  await first.api.savePreferences({ views: [view] });
  await first.api.savePreferences({ grouping: 'array' });
  expect(await failureOf(first.api.annotateJobs({ ids: ['j1'], tags: ['two words'] }))).toMatchObject({
    field: 'tags',
  });
  const many = Array.from({ length: 19 }, (_, number) => `t${number}`);
  expect((await failureOf(first.api.annotateJobs({ ids: ['j2', 'j1'], tags: many }))).message).toContain(
    'more than 20 tags',
  );
  await first.close();

  const { api: again } = startEngine({ folder: own });
  expect(await again.listHistory({ filter: { search: '#THÈSE' } })).toMatchObject([
    { id: 'j2', tags: ['Thèse'], note: 'Größe doubled' },
    { id: 'j1', tags: ['Thèse', 'old'], note: null },
  ]);
  expect(idsOf(await again.listHistory({ filter: { search: 'größe' } }))).toEqual(['j2']);
  expect(await again.readPreferences({})).toEqual({ views: [view], grouping: 'array' });
});
