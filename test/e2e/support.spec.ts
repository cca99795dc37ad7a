import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { button, expectAccessible, field, fill, row, test } from './support/fixtures.ts';

const { expect } = test;
test.use({ permissions: ['clipboard-read', 'clipboard-write'] });

async function copied(page) {
  await expect(page.getByText('Diagnostics copied')).toBeVisible();
  return page.evaluate(() => navigator.clipboard.readText());
}

test('when the page’s process dies, the app offers a reload, and the job and the draft are still there', async ({
  launch,
  cli,
  home,
}) => {
  const app = await launch();
  writeFileSync(join(home, 'gated.sh'), 'until [ -e gate ]; do sleep 0.1; done');
  await cli.json('submit', 'gated.sh', '--time', '5m');
  await button(app.page, 'New job').click();
  await fill(app.page, { Name: 'half-written' });
  await expect(app.page.getByText('Draft saved')).toBeVisible();

  await app.crashPage();
  const page = await app.nextPage();
  expect(app.electron.dialogs).toEqual(['The window has crashed.']);
  await page.getByRole('button', { name: /^All jobs/ }).click();
  await expect(row(page, 'gated.sh')).toContainText('Running');
  writeFileSync(join(home, 'gate'), '');
  await expect(row(page, 'gated.sh')).toContainText('Succeeded');
  await button(page, 'New job').click();
  await expect(field(page, 'Name')).toHaveValue('half-written');

  const help = app.electron.shown.menu.find(({ role }) => role === 'help').submenu;
  help.find(({ label }) => label === 'Copy diagnostics').click();
  expect(await copied(page)).toMatch(/Jobs: 1 succeeded.*process has gone: crashed/s);
  // Without one, Chromium asks for the permission to read the clipboard, which the app refuses.
  expect(app.window.gestures).toBe(1);
});

test('a page that hangs gets one offer to reload, and its draft is still there', async ({ launch }) => {
  const app = await launch();
  await button(app.page, 'New job').click();
  await fill(app.page, { Name: 'half-written' });
  await expect(app.page.getByText('Draft saved')).toBeVisible();
  app.hangPage();
  const page = await app.nextPage();
  await button(page, 'New job').click();
  await expect(field(page, 'Name')).toHaveValue('half-written');
  expect(app.electron.dialogs).toEqual(['The window is not responding.']);
});

test('an error while drawing shows a way back, is logged, and keeps what was typed', async ({ launch }) => {
  const { page } = await launch();
  await button(page, 'New job').click();
  await fill(page, { Name: 'half-written' });
  await page.evaluate(() => {
    Number.prototype.toLocaleString = () => {
      throw new Error('Cannot draw a number');
    };
  });
  await button(page, 'Activity').click();
  await expect(page.getByRole('heading', { name: 'This page ran into an error' })).toBeVisible();
  await button(page, 'Copy diagnostics').click();
  expect(await copied(page)).toContain('The page: Error: Cannot draw a number');
  await expectAccessible(page);

  await button(page, 'Reload').click();
  await button(page, 'New job').click();
  await expect(field(page, 'Name')).toHaveValue('half-written');
});
