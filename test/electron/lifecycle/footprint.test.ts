import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { newUser } from '../../support/cli-user.ts';
import { startEngine } from '../../support/engine.ts';
import { scratchFolder } from '../../support/folders.ts';
import { awaitFile } from '../../support/lab-engine.ts';

const DAY_MS = 86_400_000;

/** A job that has ended, and whose folder has been looked after. */
async function finishedJob(app) {
  const job = await app.submit('local', 'echo 1 >"$JOBDECK_RESULTS"', { outputs: ['none'] });
  await app.reaches(job, { warnings: [expect.any(String)] });
  return app.show(job);
}

async function choose(app, keepDays) {
  const { settings } = await app.cluster('local');
  await app.api.updateCluster({ cluster: 'local', settings: { ...settings, keepDays } });
}

async function reopenAfter(app, days) {
  await app.close();
  const realNow = Date.now;
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => realNow() + days * DAY_MS);
  onTestFinished(() => clock.mockRestore());
  const later = startEngine({ folder: app.folder });
  await later.api.refresh({});
  return later;
}

test('a folder goes 90 days after its job’s end, and the job stays', async () => {
  const app = startEngine();
  const job = await finishedJob(app);
  const stranger = join(job.folder, '..', 'not-ours');
  mkdirSync(stranger);
  const later = await reopenAfter(app, 91);
  await expect.poll(() => existsSync(job.folder)).toBe(false);
  expect(await later.show(job)).toMatchObject({ state: 'succeeded', results: 1, request: job.request });
  expect(existsSync(stranger)).toBe(true);
});

test('a cluster whose user has not chosen keeps its folders, and asks', async () => {
  const app = startEngine();
  const job = await finishedJob(app);
  await choose(app, undefined);
  const later = await reopenAfter(app, 91);
  await expect
    .poll(async () => (await later.cluster('local')).warnings)
    .toEqual([expect.stringContaining('folders of 1 job')]);
  await choose(later, 100);
  await expect.poll(async () => (await later.cluster('local')).warnings).toEqual([]);
  expect(existsSync(job.folder)).toBe(true);
  await choose(later, 30);
  await expect.poll(() => existsSync(job.folder)).toBe(false);
});

test('clearing leaves the folders of a live job and of its parent', async () => {
  const app = startEngine();
  const workdir = scratchFolder();
  await finishedJob(app);
  const parent = await finishedJob(app);
  const live = await app.submit('local', awaitFile('go'), { workdir, after: [parent.id] });
  const before = await app.api.clusterFootprint({ cluster: 'local' });
  await app.api.clearJobFolders({ cluster: 'local' });
  const after = await app.api.clusterFootprint({ cluster: 'local' });
  expect([before.jobFolders, after.jobFolders]).toEqual([3, 2]);
  expect(after.files).toBeLessThan(before.files);
  mkdirSync(join(workdir, 'go'));
  expect(await app.ended(live)).toMatchObject({ state: 'succeeded' });
});

test('folders under an earlier setting are still counted and cleared, and a cleared log is explained', async () => {
  const app = startEngine();
  const job = await finishedJob(app);
  const { settings } = await app.cluster('local');
  await app.api.updateCluster({ cluster: 'local', settings: { ...settings, jobsFolder: scratchFolder() } });
  expect(await app.api.clusterFootprint({ cluster: 'local' })).toMatchObject({
    jobFolders: 1,
    formerFolders: [join(job.folder, '..', '..')],
  });
  await app.api.clearJobFolders({ cluster: 'local' });
  expect(existsSync(job.folder)).toBe(false);
  expect((await app.api.readLog({ id: job.id })).notice).toMatch(
    /job folder, which may have expired or been cleared/,
  );
});

test('a cluster that is removed says where its folders stay, or clears them', async () => {
  const app = startEngine();
  const jobsFolder = scratchFolder();
  const settings = { connection: { kind: 'local' }, jobsFolder };
  const leftIn = async (cluster, clear) => {
    await app.api.addCluster({ name: cluster, settings, scheduler: 'direct' });
    await app.ended(await app.submit(cluster, 'true'));
    return (await app.api.removeCluster({ cluster, clear })).leftIn;
  };
  const kept = await leftIn('kept', false);
  expect(await leftIn('cleared', true)).toEqual([]);
  expect(readdirSync(jobsFolder).map((name) => join(jobsFolder, name))).toEqual(kept);
});

test('the command line shows the footprint and sets the days', async () => {
  const { run, json } = newUser({});
  expect(await json('cluster', 'storage', 'local')).toMatchObject({ jobFolders: 0, files: 0, keepDays: 90 });
  expect((await run('cluster', 'storage', 'local', '--keep-days', '0', '--clear')).stdout).toMatch(
    /holds 0 job folders: .*\nEnded jobs keep their folders for ever\.\n$/,
  );
});
