import { chmodSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { newUser } from '../../support/cli-user.ts';

const isOpenToOthers = (path) => (statSync(path).mode & 0o077) !== 0;
const openEntries = (folder) => readdirSync(folder).filter((name) => isOpenToOthers(join(folder, name)));

// Windows has access lists in place of these bits.
describe.skipIf(process.platform === 'win32')('not on Windows', () => {
  test('the data folder, all that is in it, and the job folders are the user’s alone', async () => {
    const { json, data } = newUser({ 'job.sh': 'true' });
    await json('wait', (await json('submit', 'job.sh')).id);
    const jobsFolder = join(process.env.HOME, '.jobdeck');
    expect([data, jobsFolder].filter(isOpenToOthers)).toEqual([]);
    expect(readdirSync(data)).toEqual(expect.arrayContaining(['jobdeck.db', 'jobdeck.log', 'engine.json']));
    expect([...openEntries(data), ...openEntries(jobsFolder)]).toEqual([]);
  });

  test('in a folder that the user made open to all, each file is private', async () => {
    const { json, data } = newUser({ 'job.sh': 'true' });
    mkdirSync(data);
    chmodSync(data, 0o755);
    await json('wait', (await json('submit', 'job.sh')).id);
    expect(openEntries(data)).toEqual([]);
  });
});
