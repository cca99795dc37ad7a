import { once } from 'node:events';
import { appendFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newUser } from '../../support/cli-user.ts';

test('files, settings, notifications, charts and Activity have commands', async () => {
  const { run, json, start, cwd } = newUser({ '~draft': 'one\ntwo\n', 'fail.sh': 'exit 3' });
  const job = await json('submit', 'fail.sh');

  // Neither a script that forgot --yes nor an unset variable deletes anything.
  expect((await run('files', 'rm', '~draft')).stderr).toContain('add --yes');
  expect((await run('files', 'rm', '', '--yes')).stderr).toContain('must not be empty');
  const following = start('files', 'cat', '~draft', '--tail', '1', '--follow');
  expect(String(await once(following.stdout, 'data'))).toBe('two\n');
  appendFileSync(join(cwd, '~draft'), 'three\n');
  expect(String(await once(following.stdout, 'data'))).toBe('three\n');
  following.kill();
  await json('files', 'rm', '~draft', '--yes');
  expect(readdirSync(cwd)).not.toContain('~draft');

  const { entries } = await json('activity');
  const { id } = entries.find(({ purpose }) => purpose === 'Delete files');
  expect((await json('activity', String(id))).script).toContain('~draft');

  expect((await run('settings', 'playSound=true', 'warnAtPercent=5')).stderr).toContain('from 50 to 99');
  expect(await json('settings', 'warnAtPercent=75')).toMatchObject({ warnAtPercent: 75, playSound: false });

  await run('wait', job.id);
  expect((await json('charts', '--outcome', 'problems')).started).toBe(1);
  await expect
    .poll(async () => (await json('notifications', '--unread', '--mark-read')).notifications, {
      interval: 1000,
    })
    .toMatchObject([{ jobIds: [job.id] }]);
  expect((await json('notifications')).notifications).toMatchObject([{ isRead: true }]);
});
