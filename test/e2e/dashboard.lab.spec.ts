import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { randomKey } from '../../shared/model/request.ts';
import { lab } from '../support/lab.ts';
import {
  button,
  details,
  expectAccessibleInBothThemes,
  field,
  row,
  table,
  test,
} from './support/fixtures.ts';

const { expect } = test;

test('jobs on Slurm are changed, held, followed, cancelled and rerun together, and the cluster is shown on request', async ({
  launch,
  cli,
  home,
}) => {
  const tag = randomKey().slice(0, 6);
  const later = (name, ...options) =>
    lab.sbatch('--begin=now+20minutes', '-t30', '-J', `${name}-${tag}`, ...options, '--wrap=true');
  const ids = [await later('one'), await later('two'), await later('many', '--array=1-9%2')];
  const theirs = await lab.admin(
    'sbatch',
    '--parsable',
    '--hold',
    '--chdir=/tmp',
    '-pbatch',
    '-J',
    `theirs-${tag}`,
    '--wrap=true',
  );
  const queue = (format) => lab.terminal(`squeue -h -t all -S i -j ${ids.join()} -o '${format}' | xargs`);
  await cli.run('cluster', 'add', 'Lab', '--host', 'lab', '--ssh-config', lab.sshConfigFile, '--poll', '5');
  const { page } = await launch();
  const bar = page.getByRole('toolbar', { name: 'Selected jobs' });
  const dialog = page.getByRole('dialog');

  try {
    await test.step('a time limit and a throttle reach Slurm, and a wrong one is explained', async () => {
      await page.getByRole('button', { name: /^Lab/ }).click();
      await field(page, 'Search jobs').fill(tag);
      await expect(table(page).locator('.job-name')).toHaveCount(3);
      await field(page, 'Select all shown').check();
      await button(bar, 'Change limits 3').click();
      await field(dialog, 'Time limit').fill('soon');
      await page.keyboard.press('Enter');
      await expect(dialog.getByRole('alert')).toContainText('“soon” could not be read');
      await field(dialog, 'Time limit').fill('20m');
      await field(dialog, 'Tasks at once').fill('5');
      await page.keyboard.press('Enter');
      await expect(dialog).toBeHidden();
      expect(await queue('%l %K')).toBe('20:00 N/A 20:00 N/A 20:00 1-9%5');
    });

    await test.step('all are held and released', async () => {
      await button(bar, 'Hold 3').click();
      await button(bar, 'Release 3').waitFor();
      expect(await queue('%r')).toBe('JobHeldUser JobHeldUser JobHeldUser');
      await button(bar, 'Release 3').click();
      await expect(button(bar, 'Hold 3')).toBeVisible();
    });

    await test.step('two are followed as one, and everything is cancelled', async () => {
      await button(page, 'More').click();
      await page.getByRole('menuitem', { name: 'Follow jobs as one…' }).click();
      await field(dialog, 'Job ids').fill(`${ids[0]}, 99999999`);
      await page.keyboard.press('Enter');
      await expect(dialog.getByRole('alert')).toContainText('knows no job 99999999');
      await field(dialog, 'Job ids').fill(`${ids[0]},${ids[1]}`);
      await page.keyboard.press('Enter');
      await expect(details(page)).toContainText(`job id ${ids[0]}, ${ids[1]}`);
      await button(page, 'Close details').click();
      await field(page, 'Search jobs').fill(tag);
      await expect(table(page).locator('.job-name')).toHaveCount(2);
      await button(bar, 'Clear selection').click();
      await field(page, 'Select all shown').check();
      await button(bar, 'Cancel 2').click();
      await button(dialog, 'Cancel 2 jobs').click();
      await expect.poll(() => queue('%T')).toBe('CANCELLED CANCELLED CANCELLED');
    });

    await test.step('nodes and other users’ jobs are asked for only when shown', async () => {
      await button(page, 'Activity').click();
      await page.getByRole('switch', { name: 'Scheduler calls only' }).check();
      await expect(button(page, 'List the queue').first()).toBeVisible();
      await expect(page.getByRole('button', { name: /^List (nodes|other users)/ })).toHaveCount(0);

      await page.getByRole('button', { name: /^Lab/ }).click();
      await page.getByRole('radio', { name: 'Jobs' }).press('ArrowRight');
      await expect(page.getByRole('region', { name: 'Free CPUs' })).toContainText(
        `of ${await lab.terminal('sinfo -h -n node1 -o %c')}`,
      );
      await expect(page.getByRole('region', { name: 'Free a100 GPUs' })).toContainText('of 4');
      await expect(page.getByRole('region', { name: 'Your share and limits' })).toContainText(
        'Fair share in physics',
      );
      await expectAccessibleInBothThemes(page);
      await button(page, 'Other users’ jobs in batch').click();
      await field(dialog, 'Search other users’ jobs').fill(tag);
      await expect(dialog.getByRole('row').nth(1)).toContainText(`roottheirs-${tag}Held${theirs}`);
      await page.keyboard.press('Escape');
    });
  } finally {
    await lab.admin('scancel', theirs, ...ids);
  }

  await test.step('failed jobs are rerun together', async () => {
    for (const name of ['first', 'second']) {
      writeFileSync(join(home, `${name}.sh`), `#!/bin/bash\nmkdir ${name}.tried && exit 4\ntrue\n`);
      await cli.run('submit', `${name}.sh`, '--cluster', 'local', '--name', `again-${name}`);
    }
    await page.getByRole('button', { name: /^This computer/ }).click();
    await field(page, 'Search jobs').fill('again failed');
    await expect(table(page).locator('.job-name')).toHaveCount(2);
    await field(page, 'Select all shown').check();
    await button(bar, 'Rerun 2').click();
    await button(dialog, 'Rerun 2 jobs').click();
    await field(page, 'Search jobs').fill('again');
    for (const name of ['first', 'second'])
      await expect(row(page, `again-${name}`)).toContainText('SucceededAttempt 2');
  });
});
