import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { failureOf, startEngine } from '../../support/engine.ts';
import { scratchFolder } from '../../support/folders.ts';

const GATED = 'until [ -e gate ]; do sleep 0.1; done';

async function open({ onTestFinished }, folder) {
  const app = startEngine({ folder, closeWith: onTestFinished });
  await app.api.updateCluster({
    cluster: 'local',
    settings: { ...(await app.cluster('local')).settings, maxActiveJobs: 8 },
  });
  const desk = async () => (await app.api.watch({})).desk;
  const titles = async () => (await desk()).notifications.map(({ title }) => title).toSorted();
  return { ...app, desk, titles };
}

test.concurrent('an end is told once, a sweep as one, and the user’s own cancel not at all', async (context) => {
  const { expect } = context;
  const app = await open(context);
  const cancelled = await app.submit('local', 'sleep 60', { name: 'unwanted' });
  await app.api.cancelJobs({ ids: [cancelled.id] });
  await app.ended(cancelled);
  const sweep = { columns: ['code'], rows: [['0'], ['3'], ['3'], ['0'], ['3'], ['3']] };
  const jobs = [
    await app.submit('local', 'true', { name: 'good' }),
    await app.submit('local', 'exit $code', { name: 'grid', sweep }),
  ];
  await expect.poll(app.titles).toEqual(['good succeeded', 'grid failed']);
  const failed = (await app.desk()).notifications.find(({ kind }) => kind === 'failed');
  expect(failed).toMatchObject({ jobIds: [jobs[1].id], body: expect.stringMatching(/^4 of 6 tasks/) });

  await app.api.markNotificationsRead({ notifications: [failed.id] });
  await app.api.dismissJobs({ ids: jobs.map(({ id }) => id), dismissed: true });
  await app.close();
  const { notifications } = await (await open(context, app.folder)).desk();
  expect(Object.fromEntries(notifications.map(({ kind, isRead }) => [kind, isRead]))).toEqual({
    ended: false,
    failed: true,
  });
  expect(notifications).toHaveLength(2);
});

test.concurrent('jobs that ended while Jobdeck was closed are told together', async (context) => {
  const { expect } = context;
  const [app, workdir] = [await open(context), scratchFolder()];
  const jobs = [];
  for (const name of 'abcde') jobs.push(await app.submit('local', GATED, { name, workdir }));
  const details = await Promise.all(jobs.map(app.show));
  await app.close();
  writeFileSync(join(workdir, 'gate'), '');
  await expect
    .poll(() => details.every(({ folder }) => existsSync(`${folder}/submission-1/ending`)))
    .toBe(true);
  await expect.poll((await open(context, app.folder)).titles).toEqual(['5 jobs ended']);
});

test.concurrent('a job nearly out of time is told once, also after a restart', async (context) => {
  const { expect } = context;
  const app = await open(context);
  expect(await failureOf(app.api.changeSettings({ warnAtPercent: 100 }))).toMatchObject({ code: 'invalid' });
  await app.api.changeSettings({ warnAtPercent: 50 });
  await app.submit('local', 'sleep 600', { name: 'slow', resources: { walltimeSeconds: 16 } });
  await expect.poll(app.titles).toEqual(['slow is nearly out of time']);
  await app.close();
  const again = await open(context, app.folder);
  expect((await again.desk()).settings.warnAtPercent).toBe(50);
  await expect.poll(again.titles).toEqual(['slow is nearly out of time', 'slow ran out of time']);
});

test.concurrent('a workflow is silent until its last job has succeeded', async (context) => {
  const { expect } = context;
  const [app, workdir] = [await open(context), scratchFolder()];
  const step = (name, script) =>
    app.submit('local', script, { name, workdir, partOf: { run: 'r1', workflow: 'align', step: name } });
  await step('report', GATED);
  await app.ended(await step('index', 'true'));
  await step('map', 'false');
  await expect.poll(app.titles).toEqual(['map failed']);
  writeFileSync(join(workdir, 'gate'), '');
  await expect.poll(app.titles).toEqual(['map failed', 'report succeeded']);
});
