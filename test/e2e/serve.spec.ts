import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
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

  const exited = once(server, 'exit');
  await cli.run('quit');
  await expect(page.getByRole('alert').first()).toContainText('lost the Jobdeck engine');
  expect(await exited).toEqual([0, null]);
});
