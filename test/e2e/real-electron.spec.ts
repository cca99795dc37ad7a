import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { _electron } from '@playwright/test';
import { button, row, test } from './support/fixtures.ts';

const PROJECT = join(import.meta.dirname, '..', '..');
const PACKAGE = join(PROJECT, 'node_modules', 'electron');

// Looked up by hand, as loading the package would start a download.
const pathFile = join(PACKAGE, 'path.txt');
const executablePath = existsSync(pathFile) && join(PACKAGE, 'dist', readFileSync(pathFile, 'utf8'));

test.skip(
  !executablePath || !existsSync(executablePath),
  'Electron’s binary is not installed; `npm start` gets it where it can.',
);
test.skip(
  process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY,
  'There is no display.',
);

test('real Electron opens the app and runs the example job', async ({ home }) => {
  const app = await _electron.launch({
    executablePath,
    args: [join(PROJECT, 'dist', 'build', 'main.cjs')],
    cwd: home,
  });
  try {
    const page = await app.firstWindow();
    test
      .expect(await page.evaluate(() => [location.protocol, typeof window.require]))
      .toEqual(['jobdeck:', 'undefined']);
    await button(page, 'Run an example job').click();
    await test.expect(row(page, 'estimate-pi')).toContainText('Succeeded');
  } finally {
    await app.close();
  }
});
