import { appendFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { groupsOver, ranked } from '../../../shared/model/comparison.ts';
import { pointsOf } from '../../../shared/model/curves.ts';
import { failureOf, startEngine } from '../../support/engine.ts';
import { scratchFolder } from '../../support/folders.ts';

const SWEEP = {
  columns: ['rate', 'seed'],
  rows: [
    ['10', '1'],
    ['10', '2'],
    ['9', '1'],
    ['9', '2'],
  ],
};
const TRAIN = `echo "step 1 loss=50"; echo "step 2 loss=$((rate + seed))"
  echo "{\\"score\\": $((rate * seed)), \\"id\\": 12345678901234567890, \\"test\\": {\\"f1\\": 0.$seed}}" >"$JOBDECK_RESULTS"`;

async function finished(app, script, request) {
  const job = await app.submit('local', script, { workdir: scratchFolder(), ...request });
  await app.ended(job);
  await app.api.readTaskValues({ id: job.id });
  return job;
}

test('each task has its own results, which become columns, and stay when the cluster has lost them', async () => {
  const app = startEngine();
  const { id } = await finished(app, TRAIN, { sweep: SWEEP });
  const { folder, results } = await app.show({ id });
  expect(results).toBeNull();
  rmSync(folder, { recursive: true });
  await app.close();

  const { api } = startEngine({ folder: app.folder });
  const page = await api.listTasks({ id, sort: { column: 'score', descending: true } });
  expect(page.valueColumns).toEqual(['score', 'id', 'test.f1', 'loss']);
  expect(page.tasks.map(({ index, values }) => [index, values.score, values.loss])).toEqual([
    [2, 20, 12],
    [4, 18, 11],
    [1, 10, 11],
    [3, 9, 10],
  ]);
  expect(page.tasks[0].results).toEqual({ score: 20, id: '12345678901234567890', test: { f1: 0.2 } });
  const byRate = await api.listTasks({ id, sort: { column: 'rate', descending: false } });
  expect(byRate.tasks.map(({ index }) => index)).toEqual([3, 4, 1, 2]);
  expect((await api.exportTasks({ id })).split('\r\n')[1]).toMatch(/,10,12345678901234567890,0.1,11$/);
  expect(await failureOf(api.listTasks({ id, sort: { column: 'lose', descending: false } }))).toMatchObject({
    nextStep: 'Sort by one of: rate, seed, score, id, test.f1, loss.',
  });

  const comparison = await api.compareRuns({ ids: [id] });
  expect(comparison).toMatchObject({ parameters: ['rate', 'seed'], curveNames: ['loss'], notice: null });
  expect(groupsOver(comparison, 'seed', 'loss', 'lowest')).toMatchObject([
    { parameters: ['9'], count: 2, mean: 10.5, deviation: Math.SQRT1_2 },
    { parameters: ['10'], mean: 11.5 },
  ]);
  expect(await api.compareRuns({ ids: [id], pattern: 'loss={x}' })).toMatchObject({
    curveNames: [],
    notice: 'The log of 4 runs is missing, or was changed later.',
  });
  expect(await failureOf(api.compareRuns({ ids: [id], filter: { where: ['seed=7'] } }))).toMatchObject({
    message: 'No task matches that filter.',
  });
  const { lines } = await api.compareCurves({ ids: [id], filter: { where: ['seed=2'] }, name: 'loss' });
  expect(lines).toEqual([
    {
      id,
      task: 2,
      points: [
        [1, 50],
        [2, 12],
      ],
    },
    {
      id,
      task: 4,
      points: [
        [1, 50],
        [2, 11],
      ],
    },
  ]);
});

test('jobs are compared by what differs between them', async () => {
  const app = startEngine();
  const first = await finished(app, 'echo "error=$1"', {
    args: ['3'],
    environment: [{ name: 'SAME', value: '1' }],
  });
  const second = await finished(app, 'echo "error=$1" ', {
    args: ['2'],
    environment: [{ name: 'SAME', value: '1' }],
  });
  expect(await app.api.compareRuns({ ids: [first.id, second.id] })).toMatchObject({
    parameters: ['Arguments', 'Script'],
    runs: [{ values: { error: 3 } }, { values: { error: 2 } }],
  });
});

test('a task’s bad results are named, and an array with one writer has that as its own', async () => {
  const app = startEngine();
  const sweep = { columns: ['text'], rows: [[''], ['[1]']] };
  const script = '[ -z "$text" ] || echo "$text" >"$JOBDECK_RESULTS"';
  await app.reaches(await finished(app, script, { sweep }), { results: [1] });
  const rows = [['{"a": NaN, "b": -Infinity, "c": "a \\" NaN"}'], ["{'a': 1}"]];
  const { id } = await finished(app, script, { sweep: { ...sweep, rows } });
  const warning = expect.stringMatching(/^Task 2: Its results.json is not valid JSON/);
  await app.reaches({ id }, { results: null, warnings: [warning] });
  expect(await app.api.readTaskValues({ id })).toEqual({ notice: warning });
  expect(await app.api.compareRuns({ ids: [id] })).toMatchObject({
    notice: warning,
    runs: [{ values: { a: 'NaN', b: '-Infinity', c: 'a " NaN' } }, {}],
  });
});

test('a run that failed or diverged wins nothing, by itself or in a mean', () => {
  const run = (label, state, score) => ({ label, state, parameters: [...label], values: { score } });
  const runs = [
    run('a1', 'failed', 0.99),
    run('a2', 'succeeded', 0.8),
    run('b1', 'succeeded', null),
    run('b2', 'succeeded', 0.95),
    run('c1', 'running', 0.7),
    run('c2', 'queued', undefined),
  ];
  expect(ranked(runs, 'score', 'highest').map(({ label }) => label)).toEqual([
    'b2',
    'a2',
    'c1',
    'a1',
    'b1',
    'c2',
  ]);
  expect(groupsOver({ runs, parameters: ['rate', 'seed'] }, 'seed', 'score', 'highest')).toMatchObject([
    { parameters: ['c'], faulty: 0 },
    { parameters: ['b'], faulty: 1, count: 1 },
    { parameters: ['a'], faulty: 1, count: 2 },
  ]);
});

test('a live log is read on from where it was, and afresh once it is written anew', async () => {
  const app = startEngine();
  const job = await app.submit('local', 'sleep 150');
  await app.reaches(job, { state: 'running' });
  const log = join((await app.show(job)).folder, 'output.log');
  const curves = () => app.api.readCurves({ id: job.id });
  const expectLoss = (points) =>
    expect.poll(async () => (await curves()).series.map((one) => pointsOf(one))).toEqual([points]);

  writeFileSync(log, 'step 100/1000 loss=2\nstep 200/1000 loss=1.2');
  await expectLoss([[100, 2]]);
  appendFileSync(log, '5\n');
  await expectLoss([
    [100, 2],
    [200, 1.25],
  ]);
  expect((await curves()).progress).toMatchObject({ unit: 'step', done: 200, total: 1000, from: 0 });
  writeFileSync(log, 'step 1 loss=7\n');
  await expectLoss([[1, 7]]);
  await app.api.cancelJobs({ ids: [job.id] });
  await app.ended(job);
});

test('a long log is reduced where it lies, keeping its rare lines and their epochs', async () => {
  const app = startEngine();
  const script = `awk 'BEGIN { for (epoch = 1; epoch <= 20; epoch++) {
    print "Epoch " epoch "/20"
    for (n = 1; n <= 3000; n++) printf "\\r%d/3000 [=====] - loss: %d", n, epoch * 3000 + n
    print "\\nval_loss: " epoch } }'`;
  const job = await finished(app, script);
  const { series, isSampled } = await app.api.readCurves({ id: job.id });
  const byName = Object.fromEntries(series.map((one) => [one.name, one]));
  expect(isSampled).toBe(false);
  expect(pointsOf(byName.val_loss)).toEqual(Array.from({ length: 20 }, (_, at) => [at + 1, at + 1]));
  for (const [epoch, loss] of pointsOf(byName.loss)) expect(epoch).toBeCloseTo(loss / 3000 - 1, 6);
  expect(pointsOf(byName.loss, 'count').at(-1)).toEqual([60_000, 63_000]);

  const byPattern = await app.api.readCurves({ id: job.id, pattern: 'val_loss: {mine}' });
  expect(byPattern.values).toEqual({ mine: 20 });
  expect(await failureOf(app.api.readCurves({ id: job.id, pattern: 'loss' }))).toMatchObject({
    field: 'pattern',
  });
});

test('of a log too long to read whole, stretches are read up to its last line, and it says so', async () => {
  const app = startEngine();
  const script = `echo 'step 1 loss=9'; yes '${'.'.repeat(2000)}' | head -c 70000000; printf '\\nstep 2 loss=3\\n'`;
  const { series, notice } = await app.api.readCurves({ id: (await finished(app, script)).id });
  expect(series.map((one) => pointsOf(one))).toEqual([
    [
      [1, 9],
      [2, 3],
    ],
  ]);
  expect(notice).toContain('only stretches of it were read');
});
