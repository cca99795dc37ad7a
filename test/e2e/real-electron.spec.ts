import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { _electron, chromium } from '@playwright/test';
import { PROJECT } from '../support/checkout.ts';
import { freePort } from '../support/sshd.ts';
import { button, row, test } from './support/fixtures.ts';

const { expect } = test;
const { JOBDECK_REQUIRE_ELECTRON, JOBDECK_TEST_APP, DISPLAY, WAYLAND_DISPLAY } = process.env;
const PACKAGE = join(PROJECT, 'node_modules', 'electron');

// Looked up by hand, as loading the package would start a download.
const pathFile = join(PACKAGE, 'path.txt');
const executablePath = join(
  PACKAGE,
  'dist',
  existsSync(pathFile) ? readFileSync(pathFile, 'utf8') : 'electron',
);
const hasDisplay = process.platform !== 'linux' || DISPLAY || WAYLAND_DISPLAY;

async function runExample(page) {
  await button(page, 'Run an example job').click();
  expect(
    await page.evaluate(() => [location.protocol, typeof window.require, typeof window.process]),
  ).toEqual(['jobdeck:', 'undefined', 'undefined']);
  await expect(row(page, 'estimate-pi')).toContainText('Succeeded');
  // The history is read on a worker thread, which loads SQLite by itself.
  await button(page, 'History').click();
  await expect(page.getByRole('heading', { name: 'History' })).toBeVisible();
  await expect(button(page, 'estimate-pi')).toBeVisible();
}

test('real Electron opens the app and runs the example job', async ({ home }) => {
  test.skip(
    !JOBDECK_REQUIRE_ELECTRON && !(existsSync(executablePath) && hasDisplay),
    'It needs a display and Electron’s binary, which `npm start` gets where it can.',
  );
  const args = [join(PROJECT, 'dist', 'build', 'main.cjs')];
  const app = await _electron.launch({ executablePath, args, cwd: home });
  try {
    await runExample(await app.firstWindow());
  } finally {
    await app.close();
  }
});

test('the packaged app opens and runs the example job', async ({ home }) => {
  test.skip(!JOBDECK_TEST_APP, 'JOBDECK_TEST_APP names no packaged program.');
  // A fuse turns off Node's inspector, which Playwright's launcher needs, so only the page is attached to.
  const port = await freePort();
  const app = spawn(resolve(PROJECT, JOBDECK_TEST_APP), [`--remote-debugging-port=${port}`], {
    cwd: home,
    stdio: 'inherit',
  });
  const exited = once(app, 'exit');
  try {
    let browser;
    await expect(async () => {
      browser = await chromium.connectOverCDP(`http://127.0.0.1:${port}`);
    }).toPass({ timeout: 60_000 });
    const [context] = browser.contexts();
    await runExample(context.pages()[0] ?? (await context.waitForEvent('page')));
  } finally {
    app.kill('SIGKILL');
    await exited;
  }
});
