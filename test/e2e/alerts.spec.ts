import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { CLI } from '../support/cli.ts';
import { startReceiver } from '../support/webhook-receiver.ts';
import { button, expectAccessible, field, fill, openLocalSettings, test } from './support/fixtures.ts';

const { expect } = test;

test('an address is given on the command line, tested and removed in the settings, and never shown', async ({
  launch,
  cli,
  context,
}) => {
  const receiver = await startReceiver((close) => context.once('close', close));
  const { page } = await launch();
  const words = [CLI, 'cluster', 'edit', 'local', '--notify-url', '-', '--notify-on', 'failure', '--json'];
  const edit = promisify(execFile)(process.execPath, words);
  edit.child.stdin.end(`${receiver.address}\n`);
  const { stdout } = await edit;
  expect(JSON.parse(stdout).webhook).toEqual({
    service: 'json',
    events: ['failure'],
    logLines: 0,
    includesOutside: true,
    test: null,
  });

  const settings = await openLocalSettings(page);
  await button(settings, 'Alerts: plain JSON').click();
  await fill(settings, { 'Log lines to send with an ending': '5' });
  await button(settings, 'Save and test').click();
  await expect(settings).toContainText('Jobs send their own alerts, also while Jobdeck is closed.');
  expect(receiver.told()).toEqual(['Jobdeck: Test alert from your computer', 'job: Test alert from a job']);
  await expect(field(settings, 'Address for alerts')).toHaveValue('');
  await expectAccessible(page);
  const listed = await cli.json('cluster', 'list');
  expect(listed.clusters[0].webhook).toMatchObject({ events: ['failure'], logLines: 5 });
  expect(JSON.stringify([listed, await page.content()])).not.toContain('unguessable');

  await button(settings, 'Remove address').click();
  await expect(button(settings, 'Alerts on your phone')).toBeVisible();
});
