import { condorLab, sgeLab } from '../support/chroot-labs.ts';
import { button, details, expectAccessible, field, fill, test } from './support/fixtures.ts';
import { checks, drop, formOn, openTab } from './support/form.ts';

const { expect } = test;

test('a Grid Engine script opened on its cluster fills the form there, and carries over to HTCondor', async ({
  launch,
  cli,
}) => {
  const folder = await sgeLab.workdir();
  const script = '#!/bin/bash\n#$ -N moved\n#$ -l h_rt=0:05:00\n#$ -r n\necho "Ran in $PWD"';
  await sgeLab.terminal(`echo '${script}' >${folder}/moved.sh`);
  const { page } = await launch();
  await formOn(page, cli, 'Pool', condorLab);
  await formOn(page, cli, 'Grid', sgeLab);

  await button(page, 'Open script…').click();
  await page.getByRole('menuitem', { name: 'On Grid' }).click();
  // The dialog takes the focus and lists a first folder, either of which may undo what is typed before.
  await expect(page.getByRole('navigation', { name: 'Folder' }).getByRole('button').first()).toBeVisible();
  await button(page, 'Type a path').click();
  await field(page, 'Path').fill(folder);
  await field(page, 'Path').press('Enter');
  await page.getByRole('dialog').getByText('moved.sh').dblclick();
  await expect(field(page, 'Run time (h_rt)')).toHaveValue('5m');
  await expect(field(page, 'Working folder')).toHaveAttribute('placeholder', folder);
  await expect(page.getByText('Also in the script:')).toContainText('-r n');
  await fill(page, { Queue: 'all.q', 'Memory per host': '200M' });
  await expect(page.getByText(/\d+ of \d+ CPUs.* free/).first()).toBeVisible();
  await button(page, 'Dry run').click();
  await expect(checks(page)).toContainText('Grid Engine would accept this job');

  await field(page, 'Cluster').selectOption('Pool');
  await expect(field(page, 'Time limit')).toHaveValue('5m');
  await expect(field(page, 'Memory')).toHaveValue('200M');
  await expect(field(page, 'Queue')).toBeHidden();
  await expect(page.getByText(/\d+ of \d+ CPUs.* free/)).toBeVisible();
  await expect(checks(page)).toContainText('Not carried over to Pool: a queue (all.q).');
  await expect(checks(page)).toContainText('Line 4 Not carried over from Grid Engine to Pool: -r n.');
  await openTab(page, 'Files');
  await page.getByLabel('Let HTCondor copy files').check();
  await expectAccessible(page);
  await page.getByLabel('Let HTCondor copy files').uncheck();
  const workdir = await condorLab.workdir();
  await fill(page, { 'Working folder': workdir });
  await button(page, 'Submit to Pool').click();
  await expect(details(page).getByRole('heading', { name: 'moved' })).toBeVisible();
  await expect(details(page).locator('header .state')).toHaveText('Succeeded');
  await openTab(details(page), 'Log');
  await expect(page.getByRole('log')).toHaveText(`Ran in ${workdir}\n`);

  await button(page, 'New job').click();
  await drop(page, { 'a.sub': 'executable = /bin/true\nrequest_cpus = 2\nrequest_memory = 1GB\nqueue\n' });
  await expect(field(page, 'CPUs')).toHaveValue('2');
  await expect(field(page, 'Memory')).toHaveValue('1G');
  await field(page, 'Cluster').selectOption('Grid');
  await expect(checks(page)).toContainText(
    'This is a submit description for HTCondor, which Grid cannot run.',
  );

  await field(page, 'Queue').evaluate((input, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text', text);
    input.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
  }, 'pbs://server/long/-l walltime=01:00:00');
  await expect(field(page, 'Queue')).toHaveValue('long@server');
  await expect(field(page, 'Run time (h_rt)')).toHaveValue('1h');
});
