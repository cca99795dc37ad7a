import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMMANDS } from '../../shared/api/commands.ts';
import { button, details, expectAccessibleInBothThemes, field, test } from './support/fixtures.ts';

const { expect } = test;
const itemOf = (menu, label) =>
  menu.flatMap((item) => item.submenu ?? item).find((item) => item.label === label);

test('the tray counts jobs, a sweep is one notification, and its click opens the job', async ({
  launch,
  cli,
  home,
}) => {
  const { page, window, electron } = await launch();
  const { shown } = electron;
  await expect.poll(() => shown.tray?.toolTip).toBe('Jobdeck: No live jobs');
  window.blur();
  writeFileSync(join(home, 'grid.sh'), 'until [ -e gate ]; do sleep 0.2; done; exit $code');
  writeFileSync(join(home, 'codes.csv'), 'code,n\n0,a\n1,b\n1,c\n');
  await cli.json('submit', 'grid.sh', '--sheet', 'codes.csv', '--time', '5m');
  await expect.poll(() => shown.tray.menu[0].label).toBe('This computer: 1 running');
  writeFileSync(join(home, 'gate'), '');
  await expect(button(page, 'Notifications, 1 new')).toBeVisible();
  expect(shown.badge).toBe(process.platform === 'win32' ? 0 : 1);
  expect(shown.notifications).toMatchObject([
    { title: 'grid.sh failed', body: expect.stringMatching(/^2 of 3 tasks/) },
  ]);

  shown.notifications[0].emit('click');
  await expect(details(page).getByRole('heading', { name: 'grid.sh' })).toBeVisible();
  await expect.poll(() => shown.badge).toBe(0);

  await button(page, 'Close details').click();
  await page.keyboard.press('ControlOrMeta+k');
  await field(page, 'Command or job').fill('GRID');
  await expectAccessibleInBothThemes(page);
  await page.keyboard.press('Enter');
  await expect(details(page).getByRole('heading', { name: 'grid.sh' })).toBeVisible();

  await button(page, 'Notifications').click();
  const list = page.getByRole('dialog', { name: 'Notifications' });
  await expect(list.getByRole('listitem')).toContainText(['grid.sh failed']);
  await expectAccessibleInBothThemes(page);
  await button(list, 'Clear all').click();
  await expect(list.getByRole('listitem')).toHaveCount(0);
});

test('every command is in the menu, and its shortcut does the same', async ({ launch }) => {
  const { page, electron } = await launch();
  const place = { 'new-job': 'New job', 'add-cluster': 'Add a cluster', palette: 'Command or job' };
  for (const { name, label, keys } of COMMANDS.filter(
    (command) => !['refresh', 'diagnostics', 'terminal'].includes(command.name),
  )) {
    const item = itemOf(electron.shown.menu, label);
    const title = place[name] ?? label;
    const sign =
      name === 'palette'
        ? field(page, title)
        : page.getByRole('heading', { name: title, exact: true }).first();
    for (const run of [
      item.click,
      keys &&
        (() =>
          page.keyboard.press(
            keys.replace('mod', 'ControlOrMeta').replace(/.$/, (key) => key.toLowerCase()),
          )),
    ]) {
      if (!run) continue;
      await run();
      await expect(sign, label).toBeVisible();
      if (name === 'add-cluster') await button(page.getByRole('dialog'), 'Close').click();
      itemOf(electron.shown.menu, name === 'activity' ? 'All jobs' : 'Activity').click();
      await expect(sign, label).toBeHidden();
    }
  }
});

test('settings last, and the app can stay in the tray and open its window again', async ({ launch, cli }) => {
  test.skip(process.platform === 'darwin', 'A Mac app always outlives its window.');
  const first = await launch();
  expect(first.window.options).toMatchObject({ name: 'main', windowStatePersistence: true });
  await button(first.page, 'Settings').click();
  await expectAccessibleInBothThemes(first.page);
  const keep = first.page.getByRole('switch', { name: /^Keep running/ });
  await keep.click();
  await expect(keep).toBeChecked();

  await first.closeWindow();
  expect((await cli.run('quit')).stderr).toContain('Quit the app instead');
  itemOf(first.electron.shown.tray.menu, 'New job').click();
  await expect((await first.nextPage()).getByRole('heading', { name: 'New job' })).toBeVisible();
  itemOf(first.electron.shown.tray.menu, 'Quit Jobdeck').click();
  expect([await first.electron.exited, first.electron.shown.tray]).toEqual([0, null]);

  const { page, window, electron } = await launch();
  await button(page, 'Settings').click();
  await expect(page.getByRole('switch', { name: /^Keep running/ })).toBeChecked();
  await page.getByRole('switch', { name: 'Show an icon with job counts' }).click();
  await expect.poll(() => electron.shown.tray).toBeNull();
  window.close();
  expect(await electron.exited).toBe(0);
});

test('a second copy leaves the first to show its window', async ({ launch }) => {
  const { window, electron } = await launch({ isFirstInstance: false });
  expect([window, await electron.exited, electron.shown.tray]).toEqual([null, 0, null]);
});
