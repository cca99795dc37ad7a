import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failureOf, startEngine } from '../../support/engine.ts';
import { scratchFolder } from '../../support/folders.ts';

const LOCAL = { connection: { kind: 'local' } };
const namesOf = async ({ api }) => (await api.listClusters({})).map(({ name }) => name);

/** Settings whose login does not end. */
function slowLogin() {
  const mark = join(scratchFolder(), 'reached');
  return {
    settings: { ...LOCAL, setup: `: >${mark}; sleep 60` },
    isUnderWay: () => expect.poll(() => existsSync(mark)).toBe(true),
  };
}

test('a login that is stopped adds nothing, and can be tried again at once', async () => {
  const [app, { settings, isUnderWay }] = [startEngine(), slowLogin()];
  const added = failureOf(app.api.addCluster({ name: 'bench', scheduler: 'direct', settings }));
  await isUnderWay();
  await app.api.stopConnecting({ cluster: 'bench' });
  expect([await added, await namesOf(app)]).toMatchObject([{ message: 'The login was stopped.' }, ['local']]);
  await app.api.addCluster({ name: 'bench', scheduler: 'direct', settings: LOCAL });
});

test('a cluster that is removed while it is being saved stays removed, with its notifications', async () => {
  const [app, { settings, isUnderWay }] = [startEngine(), slowLogin()];
  await app.api.addCluster({ name: 'bench', scheduler: 'direct', settings: LOCAL });
  await app.submit('bench', 'false', { name: 'there' });
  await app.submit('local', 'true', { name: 'here' });
  const titles = async () => (await app.api.watch({})).desk.notifications.map(({ title }) => title);
  await expect.poll(titles).toHaveLength(2);
  const saved = failureOf(app.api.updateCluster({ cluster: 'bench', settings }));
  await isUnderWay();
  await app.api.removeCluster({ cluster: 'bench' });
  await saved;
  expect([await namesOf(app), await titles()]).toEqual([['local'], ['here succeeded']]);
});

test('a check tries the settings that it is given, and saves none', async () => {
  const app = startEngine();
  const { settings } = await app.cluster('local');
  const failedStep = async (change) =>
    (await app.api.checkCluster({ cluster: 'local', settings: { ...settings, ...change } })).steps.find(
      ({ outcome }) => outcome === 'failed',
    )?.step;
  expect(await failedStep({ setup: 'false' })).toBe('shell');
  expect(await failedStep({ jobsFolder: '/proc/jobs' })).toBe('folder');
  expect(await failedStep({ setup: 'true' })).toBeUndefined();
  expect(await app.cluster('local')).toMatchObject({ settings, link: 'connected' });
});
