// Each format that was released has a database in test/fixtures/stored, beside what the engine that wrote it answered.
// To add the current one: JOBDECK_RECORD=1 npm test -- released-formats
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MIGRATIONS } from '../../../electron/store/migrations.ts';
import { randomKey } from '../../../shared/model/request.ts';
import { startEngine } from '../../support/engine.ts';
import { scratchFolder } from '../../support/folders.ts';
import { ownLab } from '../../support/own-lab.ts';
import { startReceiver } from '../../support/webhook-receiver.ts';
import { newProject, runToEnd } from '../../support/workflows.ts';

const fixture = (name) => join(import.meta.dirname, '..', '..', 'fixtures', 'stored', name);

/** Returns the calls that read it all back. */
async function useEveryFeature({ api, submit, ended, reaches }, lab) {
  const settings = { connection: { ...lab.connection, reconnect: false }, pollSeconds: 5, prologue: 'true' };
  await api.addCluster({ name: 'nova', settings });
  await api.changeWebhook({ cluster: 'nova', address: (await startReceiver(onTestFinished)).address });
  const workdir = lab.userFolder();
  const start = (name, script, request) => submit('nova', script, { name, workdir, ...request });
  await lab.sbatch('-J', 'from a terminal', '--wrap', 'exit 3');
  await lab.sbatch('-J', 'dask-worker', '--wrap', 'true');
  const sweep = await start('sweep', '[ $rate != 1.10 ]', {
    sweep: { columns: ['rate'], rows: [['007'], ['1.10']], throttle: 1 },
  });
  const retried = await start(
    'Größe',
    `echo step=1 loss=0.5; echo '{"loss": 0.25}' >"$JOBDECK_RESULTS"; ! mkdir tried`,
    {
      retry: { times: 1, on: ['exit'] },
    },
  );
  const requeued = await start('requeued', 'sleep 300', { resources: { maxParts: 3 } });
  const held = await start('held', '#SBATCH --hold\ntrue');
  await reaches(requeued, { state: 'running' });
  await api.controlJobs({ ids: [requeued.id], action: 'requeue' });
  const workflow = newProject({
    steps: { first: { run: 'true' }, second: { run: 'false', needs: 'first' } },
  });
  const run = await runToEnd(api, workflow, { cluster: 'nova', workdir });
  await Promise.all([
    ended(sweep),
    reaches(retried, { state: 'succeeded', results: { loss: 0.25 } }),
    reaches(held, { state: 'held' }),
    reaches(requeued, { state: 'queued', attempts: 2 }),
  ]);

  const draft = randomKey();
  await api.saveDraft({
    id: draft,
    title: 'align',
    content: { cluster: 'nova', name: 'align', script: 'echo ü' },
  });
  await api.saveTemplate({
    template: { name: 'Mine', request: { script: 'echo $n' }, parameters: [{ name: 'n', default: '1' }] },
  });
  await api.annotateJobs({ ids: [sweep.id], tags: ['paper'], note: 'Figure 2' });
  await api.savePreferences({ grouping: 'name' });
  await api.changeSettings({ notifyEnded: false });
  await api.importHistory({ cluster: 'nova', days: 60 });
  await api.saveGrant({
    cluster: 'nova',
    grant: { hours: 5000, firstDay: '2020-01-01', lastDay: '2020-12-31' },
  });
  await api.watchFolder({ cluster: 'nova', path: workdir, isWatched: true });
  const readings = ['listAllocations', 'listDisks'];
  for (const name of readings) await api[name]({ cluster: 'nova' });
  // A report books the ended jobs, a change puts one back in the backlog, and a count sums its day again.
  const report = { spans: [{ from: 0, below: 2 ** 42 }], by: ['name', 'tag'] };
  await api.readReport(report);
  await api.annotateJobs({ ids: [retried.id], tags: ['draft'] });
  await api.countHistory({});
  return [
    ['listHistory', { filter: { search: 'figure' } }],
    ['readReport', report],
    ['countHistory', {}],
    ...(await api.listJobs({})).map(({ id }) => ['showJob', { id }]),
    ['listTasks', { id: sweep.id }],
    ['readCurves', { id: retried.id }],
    ['showRun', { id: run.id }],
    ...readings.map((name) => [name, { cluster: 'nova', freshness: 'known' }]),
    ['readDraft', { id: draft }],
    ...['listHistory', 'readPreferences', 'listTemplates', 'watch'].map((name) => [name, {}]),
  ];
}

/** Leaves out what belongs to the release or to the moment. */
const STORED_PART = {
  watch: ({ clusters, desk }) => ({
    desk,
    clusters: clusters.map(({ name, settings }) => ({ name, settings })),
  }),
  listTemplates: (templates) => templates.filter(({ name }) => name === 'Mine'),
  listAllocations: ({ accounts, allocations }) => ({
    accounts,
    allocations: allocations.map(({ id, limitHours, period }) => ({ id, limitHours, period })),
  }),
  readReport: ({ rows }) => rows,
  showRun: ({ revision: _revision, ...run }) => run,
};

async function answersOf(database, calls) {
  const folder = scratchFolder();
  copyFileSync(database, join(folder, 'jobdeck.db'));
  const { api } = startEngine({ folder });
  const answers = [];
  for (const [name, input] of calls) {
    const answer = await api[name](input);
    answers.push([name, input, STORED_PART[name]?.(answer) ?? answer]);
  }
  return answers;
}

if (process.env.JOBDECK_RECORD)
  test('records the current format', async () => {
    const lab = ownLab('bench');
    onTestFinished(() => lab.stop());
    await lab.start();
    const app = startEngine();
    const calls = await useEveryFeature(app, lab);
    await app.close();
    const db = new Database(join(app.folder, 'jobdeck.db'));
    const tables = db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
    expect(tables.filter((table) => !db.prepare(`SELECT 1 FROM ${String(table)}`).get())).toEqual([]);
    const path = fixture(`v${MIGRATIONS.length}.db`);
    db.prepare('VACUUM INTO ?').run(path);
    db.close();
    writeFileSync(
      fixture(`v${MIGRATIONS.length}.json`),
      `${JSON.stringify(await answersOf(path, calls), null, 1)}\n`,
    );
  });

test.each(MIGRATIONS.map((_, position) => position + 1))(
  'a database of format %i opens whole',
  async (version) => {
    // However long ago it was written.
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 1000 * 86_400_000, shouldAdvanceTime: true });
    const expected = JSON.parse(readFileSync(fixture(`v${version}.json`), 'utf8'));
    expect(await answersOf(fixture(`v${version}.db`), expected)).toMatchObject(expected);
  },
);
