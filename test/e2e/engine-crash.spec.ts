import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EXIT, runOnEngineThread, THROW } from '../support/engine-threads.ts';
import { button, expectAccessible, field, fill, row, test } from './support/fixtures.ts';

const { expect } = test;

const logOf = (home) => readFileSync(join(home, 'data', 'jobdeck.log'), 'utf8');
const crashesIn = (home) => logOf(home).match(/(?<=The engine crashed: ).*/g);

test('when the engine crashes, the window says so, and the page, the tray and a command carry on', async ({
  launch,
  cli,
  home,
}) => {
  const { page, electron } = await launch();
  writeFileSync(join(home, 'gated.sh'), 'until [ -e gate ]; do sleep 0.1; done');
  const job = await cli.json('submit', 'gated.sh', '--time', '5m');
  const waiting = cli.run('wait', job.id);
  await expect(row(page, 'gated.sh')).toContainText('Running');

  runOnEngineThread(THROW);
  await expect(page.getByText('The Jobdeck engine stopped, and has started again')).toBeVisible();
  expect(crashesIn(home)).toEqual(['a bug']);
  await expect.poll(() => electron.shown.tray.toolTip).toBe('Jobdeck: 1 running');

  writeFileSync(join(home, 'gate'), '');
  await expect(row(page, 'gated.sh')).toContainText('Succeeded');
  await expect.poll(() => electron.shown.tray.toolTip).toBe('Jobdeck: No live jobs');
  expect((await waiting).status).toBe(0);
  expect((await cli.run('quit')).stderr).toContain('Quit the app instead');
});

test('a crash loop ends in a message with a way back, and what is typed meanwhile is saved', async ({
  launch,
  home,
}) => {
  const { page, electron } = await launch();
  await button(page, 'New job').click();
  for (let crashes = 1; crashes <= 5; crashes++) {
    await expect.poll(() => logOf(home).match(/ Started: /g)).toHaveLength(crashes);
    runOnEngineThread(EXIT);
  }
  const notice = page.getByRole('alert').filter({ hasText: 'crashed 5 times' });
  await expect(notice).toContainText('it exited with status 3');
  await expect(notice).toContainText(join(home, 'data', 'jobdeck.log'));
  await expect(page.getByText('has started again')).toBeHidden({ timeout: 5000 });
  expect(electron.shown.tray.toolTip).toBe('Jobdeck: The engine has stopped');
  await fill(page, { Name: 'typed-meanwhile' });
  await expect(page.getByText('could not be saved')).toBeVisible();
  await expectAccessible(page);

  await button(notice, 'Start the engine').click();
  await expect(page.getByText('Draft saved')).toBeVisible();
  await expect(notice).toBeHidden();
  await page.reload();
  await button(page, 'New job').click();
  await expect(field(page, 'Name')).toHaveValue('typed-meanwhile');
});
