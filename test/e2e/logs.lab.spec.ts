import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { randomKey } from '../../shared/model/request.ts';
import { lab } from '../support/lab.ts';
import { button, details, field, test } from './support/fixtures.ts';

const { expect } = test;

test('a search of the output leaves no marks in the errors', async ({ launch, cli, home }) => {
  const name = `streams-${randomKey().slice(0, 6)}`;
  writeFileSync(
    join(home, 'both.sh'),
    '#!/bin/bash\n#SBATCH -e %j.err\necho loss fell\necho loss is NaN >&2\n',
  );
  await cli.json('cluster', 'add', 'Lab', '--host', 'lab', '--ssh-config', lab.sshConfigFile, '--poll', '5');
  const { page } = await launch();
  await cli.json('submit', 'both.sh', '--cluster', 'Lab', '--name', name, '--time', '1m');
  await field(page, 'Search jobs').fill(name);
  await button(page, name).click();
  await page.getByRole('tab', { name: 'Log' }).click();
  const log = page.getByRole('log');
  await expect(log).toHaveText('loss fell');
  await button(page, 'Search the log').click();
  await page.keyboard.type('loss\n');
  await expect(log.locator('mark')).toHaveText('loss');
  await details(page).getByText('Errors', { exact: true }).click();
  await expect(log).toHaveText('loss is NaN');
  await expect(log.locator('mark')).toHaveCount(0);
});
