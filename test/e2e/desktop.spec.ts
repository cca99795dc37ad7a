import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { IPC } from '../../shared/api/desktop-bridge.ts';
import { launchDesktop } from './support/desktop.ts';
import { button, details, expectAccessible, field, fill, row, table, test } from './support/fixtures.ts';

const { expect } = test;

async function submit(page, values) {
  await button(page, 'New job').click();
  await fill(page, values);
  await button(page, 'Submit to This computer').click();
  await expect(details(page).getByRole('heading', { name: values.Name })).toBeVisible();
}

test('the window is sandboxed, stays on our page, and hears only that page', async ({ launch }) => {
  const { page, window, electron } = await launch();
  await expect(button(page, 'Run an example job')).toBeVisible();
  expect(window.options.webPreferences).toMatchObject({
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
  });
  expect(window.mayNavigate('https://example.org/')).toBe(false);
  expect((await electron.fetch('jobdeck://app/')).headers.get('content-security-policy')).toContain(
    "default-src 'self'",
  );
  expect((await electron.fetch('jobdeck://app/..%2f..%2fbuild/main.cjs')).status).toBe(404);

  // Were either heard, it would cut off the real page.
  window.receive({ url: 'https://example.org/', isMain: true }, IPC.open, []);
  window.receive({ url: 'jobdeck://app/', isMain: false }, IPC.open, []);
  await submit(page, { Name: 'still-heard', Script: 'true' });
  await expect(row(page, 'still-heard')).toContainText('Succeeded');
});

test('a call from another page or from a frame does not reach the engine', async ({ launch, home }) => {
  const { page, window } = await launch();
  await expect(button(page, 'Run an example job')).toBeVisible();
  const senders = {
    foreign: { url: 'https://example.org/', isMain: true },
    lookalike: { url: 'jobdeck://app.example.org/', isMain: true },
    frame: { url: 'jobdeck://app/', isMain: false },
    ours: { url: 'jobdeck://app/', isMain: true },
  };
  for (const [text, sender] of Object.entries(senders))
    window.receive(sender, IPC.message, [
      JSON.stringify({ t: 'q', m: 'call', a: ['logPageError', { text }] }),
    ]);
  await expect
    .poll(() => readFileSync(join(home, 'data', 'jobdeck.log'), 'utf8').match(/(?<=The page: )\w+/g))
    .toEqual(['ours']);
});

test('the app has its own name for the keychain, and a second start brings its window up', async ({
  launch,
}) => {
  const { window, electron } = await launch();
  expect(electron.app.name).toBe('Jobdeck');
  for (const event of ['second-instance', 'activate']) {
    window.blur();
    electron.app.emit(event);
    expect(electron.module.BrowserWindow.getFocusedWindow()).toBe(window);
  }
});

test('a data folder that cannot be made is named in a dialog', async ({ context, home }) => {
  writeFileSync(join(home, 'data'), 'a file in the way');
  const { electron } = await launchDesktop(context);
  expect(await electron.exited).toBe(1);
  expect(electron.dialogs).toEqual([expect.stringContaining(join(home, 'data'))]);
});

test('the launcher is told how the start went, and jobs do not inherit its variable', async ({
  launch,
  context,
  home,
}) => {
  const outcome = (name) => readFileSync(join(home, name), { encoding: 'utf8', flag: 'a+' });
  process.env.JOBDECK_READY_FILE = join(home, 'first');
  const { page } = await launch();
  await expect.poll(() => outcome('first')).toBe('shown');
  await submit(page, { Name: 'variable', Script: 'echo "${JOBDECK_READY_FILE-not set}"' });
  await expect(page.getByRole('log')).toHaveText('not set');

  process.env.JOBDECK_READY_FILE = join(home, 'second');
  await launchDesktop(context, { isFirstInstance: false });
  expect(outcome('second')).toBe('focused');

  process.env.JOBDECK_READY_FILE = join(home, 'third');
  process.env.JOBDECK_HOME = join(home, 'first');
  await launchDesktop(context);
  expect(outcome('third')).toMatch(/^failed\n.*first/);
});

test('the app takes over from a background engine, and commands then use the app’s', async ({
  launch,
  cli,
  home,
}) => {
  writeFileSync(join(home, 'gated.sh'), 'until [ -e gate ]; do sleep 0.1; done');
  const job = await cli.json('submit', 'gated.sh', '--time', '5m');
  const waiting = cli.run('wait', job.id);

  const { page } = await launch();
  await expect(row(page, 'gated.sh')).toContainText('Running');
  expect(await cli.run('quit')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Quit the app instead'),
  });
  writeFileSync(join(home, 'gate'), '');
  expect((await waiting).status).toBe(0);
  await cli.json('submit', 'gated.sh', '--name', 'from-terminal');
  await expect(row(page, 'from-terminal')).toContainText('Succeeded');
});

test('Settings says when the system refuses notifications, until it shows one again', async ({
  launch,
  cli,
  home,
}) => {
  const { page, window, electron } = await launch();
  await button(page, 'Settings').click();
  const warning = page.getByRole('dialog').getByRole('status');
  window.blur();
  writeFileSync(join(home, 'quick.sh'), 'true');
  await cli.json('submit', 'quick.sh');
  await expect.poll(() => electron.shown.notifications).toHaveLength(1);
  electron.shown.notifications[0].emit('failed', {}, 'Notifications are not allowed for this application');
  await expect(warning).toContainText('not allowed for this application');
  await expectAccessible(page);
  electron.shown.notifications[0].emit('show');
  await expect(warning).toBeHidden();
});

test('a damaged database is named in a dialog and left as it is', async ({ launch, home }) => {
  const [database, content] = [join(home, 'data', 'jobdeck.db'), 'not a database at all'.repeat(100)];
  mkdirSync(join(home, 'data'));
  writeFileSync(database, content);
  const { electron } = await launch();
  expect(await electron.exited).toBe(1);
  expect(electron.dialogs).toEqual([expect.stringMatching(/is damaged.*move it aside/s)]);
  expect(readFileSync(database, 'utf8')).toBe(content);
});

test('jobs wait for a slot, quitting says so, and cancelling several asks first', async ({ launch }) => {
  let app = await launch();
  let { page } = app;
  await button(page, 'This computer').click();
  await button(page, 'Cluster settings').click();
  await fill(page, { Slots: '1' });
  await button(page, 'Save').click();
  await submit(page, { Name: 'first', Script: 'sleep 600', Walltime: '5m' });
  await submit(page, { Name: 'second' });
  await expect(details(page)).toContainText('Waiting for a free slot (1 slot in all)');
  await app.quit();
  expect(app.electron.dialogs).toEqual(['Some work on This computer needs Jobdeck to be open.']);

  app = await launch();
  ({ page } = app);
  await field(page, 'Select all shown').check();
  await button(page, 'Cancel 2').click();
  await button(page, 'Go back').click();
  await expect(table(page).locator('.state')).toHaveText(['Unsubmitted', 'Running']);
  await button(page, 'Cancel 2').click();
  await button(page, 'Cancel 2 jobs').click();
  await expect(table(page).locator('.state')).toHaveText(['Cancelled', 'Cancelled']);
});

test('a job shows its results, and can be copied, dismissed, restored and deleted', async ({
  launch,
  home,
}) => {
  const { page } = await launch();
  writeFileSync(
    join(home, 'windows.sh'),
    '\uFEFF#!/bin/bash\r\necho "{\\"accuracy\\": 0.93}" >"$JOBDECK_RESULTS"\r\n',
  );
  await button(page, 'New job').click();
  await button(page, 'Open script…').click();
  await page.getByRole('dialog').getByText('windows.sh').dblclick();
  await expect(field(page, 'Script')).toContainText('accuracy');
  await button(page, 'Submit to This computer').click();
  await expect(row(page, 'windows.sh')).toContainText('Succeeded');
  await expect(page.getByRole('region', { name: 'Results' })).toContainText('accuracy0.93');
  await page.getByRole('tab', { name: 'Details' }).click();
  await expect(page.getByRole('region', { name: 'Results' })).toContainText('"accuracy": 0.93');

  await button(page, 'Dismiss').click();
  await expect(row(page, 'windows.sh')).toBeHidden();
  await page.getByRole('button', { name: /^Dismissed/ }).click();
  await expect(row(page, 'windows.sh')).toBeVisible();
  await button(page, 'Restore').click();
  await button(page, 'Edit a copy').click();
  await expect(field(page, 'Script')).toContainText('accuracy');

  await button(page, 'All jobs').click();
  await page.getByRole('button', { name: /^All \d/ }).click();
  await button(page, 'windows.sh').click();
  await button(page, 'More actions').click();
  await page.getByRole('menuitem', { name: 'Delete' }).click();
  await button(page, 'Delete 1 job').click();
  await expect(button(page, 'Run an example job')).toBeVisible();
});

test('names and logs are shown as text, and progress bars as a terminal leaves them', async ({ launch }) => {
  const { page } = await launch();
  const name = '<img src=x onerror=alert(1)>';
  await submit(page, {
    Name: name,
    Script: String.raw`printf '<b>bold</b> \033[31mred\033[0m\n 10%%\r 50%%\r100%%\n'`,
  });
  await expect(page.getByRole('log')).toHaveText('<b>bold</b> red\n100%\n');
  await expect(page.locator('main img, main [role=log] b')).toHaveCount(0);
});

for (const scheme of ['Light', 'Dark']) {
  test(`no screen has a serious accessibility fault: ${scheme}`, async ({ launch }) => {
    const { page } = await launch();
    await page.getByTitle(scheme).click();
    await expect(page.locator('html')).toHaveAttribute('data-mantine-color-scheme', scheme.toLowerCase());
    await expectAccessible(page);
    await button(page, 'New job').click();
    await expectAccessible(page);
    await submit(page, { Name: 'fails', Script: 'echo oh no; exit 1', Walltime: '1m' });
    await expect(row(page, 'fails')).toContainText('Failed');
    await expectAccessible(page);
    for (const name of ['Close details', 'Activity', 'Add cluster']) {
      await button(page, name).click();
      await expectAccessible(page);
    }
  });
}
