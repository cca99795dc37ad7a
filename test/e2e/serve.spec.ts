import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { commandLineFor } from '../support/cli.ts';
import { button, row, test } from './support/fixtures.ts';

const { expect } = test;

test('the served page works, outlives a crash of the engine, and says when the engine has quit', async ({
  page,
  cli,
  home,
}) => {
  const server = cli.start('serve');
  const [line] = await once(server.stdout, 'data');
  await page.goto(/http\S+/.exec(line)[0]);
  await button(page, 'Run an example job').click();
  await expect(row(page, 'estimate-pi')).toContainText('Running');

  process.kill(JSON.parse(readFileSync(join(home, 'data', 'engine.json'), 'utf8')).pid, 'SIGKILL');
  await expect(row(page, 'estimate-pi')).toContainText('Succeeded');
  await expect(page.getByRole('log')).toContainText('round 12 of 12');

  await test.step('the appearance is the same on another port', async () => {
    await page.getByTitle('Dark', { exact: false }).click();
    const other = cli.start('serve');
    await page.goto(/http\S+/.exec((await once(other.stdout, 'data'))[0])[0]);
    await expect(page.locator('html')).toHaveAttribute('data-mantine-color-scheme', 'dark');
  });

  const exited = once(server, 'exit');
  await cli.run('quit');
  await expect(page.getByRole('alert').first()).toContainText('lost the Jobdeck engine');
  expect(await exited).toEqual([0, null]);
});

test('where no window can open, the file given to the browser leads to the app', async ({
  page,
  home,
  cli: _quitLast,
}) => {
  test.skip(process.platform === 'win32', 'The stand-in for the browser is a shell script.');
  const bin = join(home, 'bin');
  mkdirSync(bin);
  for (const name of ['xdg-open', 'open'])
    writeFileSync(join(bin, name), '#!/bin/sh\nprintf %s "$1" >~/partial && mv ~/partial ~/opened', {
      mode: 0o755,
    });
  const env = { PATH: `${bin}:${process.env.PATH}`, DISPLAY: ':99', ELECTRON_OVERRIDE_DIST_PATH: bin };
  commandLineFor(join(home, 'data'), { env }).start();
  await expect.poll(() => existsSync(join(home, 'opened'))).toBe(true);
  const file = readFileSync(join(home, 'opened'), 'utf8');
  await page.goto(pathToFileURL(file).href, { waitUntil: 'commit' });
  await expect(button(page, 'Run an example job')).toBeVisible();
  expect(existsSync(file)).toBe(false);
});
