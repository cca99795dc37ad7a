import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { randomKey } from '../../shared/model/request.ts';
import { lab } from '../support/lab.ts';
import { button, details, expectAccessible, field, fill, row, table, test } from './support/fixtures.ts';
import { cancelRunningJob } from './support/job-page.ts';

const { expect } = test;

async function addLab(page, values = {}) {
  await button(page, 'Add cluster').click();
  const dialog = page.getByRole('dialog', { name: 'Add a cluster' });
  await button(dialog, 'Connection options').click();
  await button(dialog, 'Polling and limits').click();
  await fill(dialog, {
    Host: '127.0.0.1',
    User: 'ada',
    'Name in Jobdeck': 'Lab',
    Port: String(lab.sshPort),
    'Private key': lab.identityFile,
    'Seconds between polls': '5',
    ...values,
  });
  await button(dialog, 'Connect').click();
  return dialog;
}

async function submit(page, values) {
  await button(page, 'New job').click();
  await fill(page, values);
  await button(page, 'Submit to Lab').click();
  await expect(details(page).getByRole('heading', { name: values.Name })).toBeVisible();
}

test('a newcomer runs the example, adds a Slurm cluster, submits, watches, cancels, quits and comes back', async ({
  launch,
  home,
}) => {
  const tag = randomKey().slice(0, 6);
  const [held, ended, main, doomed, overnight] = ['held', 'ended', 'main', 'doomed', 'overnight'].map(
    (name) => `${name}-${tag}`,
  );
  const workdir = await lab.workdir();
  const heldId = await lab.sbatch('--hold', '-J', held, '--wrap', 'true');
  await lab.sbatch('-J', ended, '--wrap', 'exit 3');
  const waitFor = (file) => `until [ -e ${file} ]; do sleep 0.2; done`;

  let app = await launch();
  let { page } = app;
  const search = (text) => field(page, 'Search jobs').fill(text);

  await test.step('the example job really runs on this computer', async () => {
    await expect(button(page, 'This computer')).toBeVisible();
    await button(page, 'Run an example job').click();
    await expect(page.getByRole('log')).toContainText(/round 1 of 12: pi is about 3\.1/);
  });

  await test.step('the host key is shown, Slurm is detected, and jobs from the terminal appear', async () => {
    await addLab(page);
    const [, hostKey] = readFileSync(join(lab.folder, 'ssh', 'host_key.pub'), 'utf8').split(' ');
    const fingerprint = (await lab.admin('ssh-keygen', '-lf', join(lab.folder, 'ssh', 'host_key.pub'))).split(
      ' ',
    )[1];
    await expect(page.getByRole('dialog', { name: 'Trust this host?' })).toContainText(fingerprint);
    await button(page, 'Trust this host').click();
    await expect(page.getByText(/^Slurm \d+\.\d+.* ada@127.0.0.1/)).toBeVisible();
    expect(readFileSync(join(home, '.ssh', 'known_hosts'), 'utf8')).toContain(hostKey);
    await search(tag);
    await expect(row(page, held)).toContainText('Held by you');
    await expect(row(page, ended)).toContainText(/Failed.*Exit code 3/);
  });

  await test.step('the form shows exactly what Slurm then gets', async () => {
    await button(page, 'New job').click();
    await fill(page, {
      Script: `#!/bin/bash\n#SBATCH --dependency=afterany:${heldId}\necho first line\n${waitFor('more')}\necho second line\n${waitFor('stop')}\nexit 200\n`,
      Name: main,
      'Working folder': workdir,
      Partition: 'gpu',
      Account: 'biology',
      Walltime: '10m',
      'CPUs per task': '2',
      'Memory per node': '1G',
      'GPUs per node': '1',
    });
    await page.getByRole('tab', { name: 'Exact submission' }).click();
    await expect(page.getByRole('region', { name: 'Submit command' })).toContainText('--gres=gpu:1');
    const shown = await page.getByRole('region', { name: 'Wrapper' }).locator('pre').textContent();
    await button(page, 'Submit to Lab').click();
    await expect(details(page)).toContainText('Queued');
    const [id, ...asked] = (await lab.terminal(`squeue -h -n ${main} -o '%i %P %a %l %C %m %Z'`)).split(' ');
    expect(asked).toEqual(['gpu', 'biology', '10:00', '2', '1G', workdir]);
    expect(await lab.terminal(`scontrol show job ${id}`)).toContain('gres/gpu=1');
    expect(await lab.terminal(`scontrol write batch_script ${id} -`)).toBe(shown.trim());
  });

  await test.step('it goes from queued to running to failed, with its log live', async () => {
    await search(tag);
    await expect(row(page, main)).toContainText('Queued');
    await lab.terminal(`scontrol release ${heldId}`);
    await expect(row(page, main)).toContainText('Running');
    await expect(page.getByRole('log')).toHaveText('first line\n');
    await lab.terminal(`touch ${workdir}/more`);
    await expect(page.getByRole('log')).toHaveText('first line\nsecond line\n');
    await lab.terminal(`touch ${workdir}/stop`);
    await expect(row(page, main)).toContainText('Failed');
    await expect(details(page)).toContainText('Exit code 200');
  });

  await test.step('another job is cancelled', async () => {
    const plain = { 'Working folder': workdir };
    await submit(page, { ...plain, Name: overnight, Script: waitFor('morning') });
    await submit(page, { ...plain, Name: doomed, Script: 'sleep 600' });
    await expect(details(page)).toContainText('Running');
    await cancelRunningJob(page);
    await expect(details(page).locator('.state')).toHaveText('Cancelled');
    expect(await lab.terminal(`squeue -h -t all -n ${doomed} -o %T`)).toBe('CANCELLED');
    await button(page, 'Close details').click();
  });

  await test.step('the table sorts, filters and searches, and the chart follows it', async () => {
    const names = table(page).locator('.job-name');
    await search(tag);
    await button(table(page), 'Name').click();
    await expect(names).toHaveText([doomed, ended, held, main, overnight]);
    await button(table(page), 'Name').click();
    await expect(names).toHaveText([overnight, main, held, ended, doomed]);
    await expect(row(page, overnight)).toContainText('Running');
    await expectAccessible(page);
    await page.getByRole('button', { name: /^Problems/ }).click();
    await expect(names).toHaveText([main, ended]);
    await search(`${tag} gpu`);
    await expect(names).toHaveText([main]);
    await expect(page.getByRole('region', { name: 'Walltime chart' }).locator('.usage')).toHaveText([
      new RegExp(`^${main}.*\\d+[sm] / 10m$`),
    ]);
  });

  await test.step('after a restart everything is as it now stands', async () => {
    await app.quit();
    await lab.terminal(`touch ${workdir}/morning`);
    await expect.poll(() => lab.terminal(`squeue -h -t all -n ${overnight} -o %T`)).toBe('COMPLETED');
    app = await launch();
    ({ page } = app);
    await search(tag);
    await expect(row(page, overnight)).toContainText('Succeeded');
    await expect(row(page, main)).toContainText('Exit code 200');
    await expect(row(page, doomed)).toContainText('Cancelled');
    await expect(table(page).locator('.job-name')).toHaveCount(5);
    await search('estimate-pi');
    await expect(row(page, 'estimate-pi')).toContainText('Succeeded');
  });
});

test('a wrong host, key, partition or folder names its cause and next step, and the form keeps what was typed', async ({
  launch,
}) => {
  const { page } = await launch();
  const alert = page.getByRole('alert');

  const dialog = await addLab(page, { Port: '1' });
  await expect(alert).toContainText(/refused the connection on port 1\..*Check the host and port/);
  await expect(field(dialog, 'Host')).toHaveAttribute('aria-invalid', 'true');

  await fill(dialog, { Port: String(lab.sshPort), 'Private key': join(lab.folder, 'ssh', 'host_key') });
  await button(dialog, 'Connect').click();
  await button(page, 'Trust this host').click();
  await expect(alert).toContainText(/did not accept the key .*host_key.*choose the private key/);
  await expect(field(dialog, 'User')).toHaveValue('ada');
  await expectAccessible(page);

  await fill(dialog, { 'Private key': lab.identityFile });
  await button(dialog, 'Connect').click();
  await expect(dialog).toBeHidden();

  const [name, workdir] = [`kept-${randomKey()}`, `${await lab.workdir()}/new folder`];
  await button(page, 'New job').click();
  await fill(page, { Script: 'pwd', Name: name, Partition: 'nope', Walltime: 'soon' });
  await button(page, 'Submit to Lab').click();
  await expect(alert).toContainText(/“soon” could not be read.*Write it like 90m/);

  await fill(page, { Walltime: '5' });
  await expect(page.getByText('= 5m')).toBeVisible();
  await button(page, 'Submit to Lab').click();
  await expect(alert).toContainText(
    /invalid partition specified: nope.*Choose one of the cluster’s partitions/,
  );
  await expect(field(page, 'Partition')).toHaveAttribute('aria-invalid', 'true');
  await expect(field(page, 'Name')).toHaveValue(name);
  await expect(field(page, 'Script')).toHaveText('pwd');
  await expectAccessible(page);

  await field(page, 'Partition').fill('');
  await page.getByRole('option', { name: 'batch' }).click();
  await fill(page, { 'Working folder': workdir });
  await button(page, 'Submit to Lab').click();
  await expect(alert).toContainText('does not exist on Lab');
  await button(page, 'Create it and submit').click();
  await expect(page.getByRole('log')).toHaveText(workdir);
});

test('an array shows its tasks and their logs, and Activity shows what was asked of Slurm', async ({
  launch,
}) => {
  const { page } = await launch();
  await addLab(page);
  await button(page, 'Trust this host').click();
  const script =
    '#!/bin/bash\n#SBATCH --array=1-3\necho "task $SLURM_ARRAY_TASK_ID here"\n[ $SLURM_ARRAY_TASK_ID != 2 ]';
  await submit(page, { Name: `array-${randomKey()}`, Script: script, 'Working folder': await lab.workdir() });
  await expect(details(page)).toContainText('1 of 3 tasks did not succeed');
  await page.getByRole('tab', { name: 'Tasks' }).click();
  await expect(page.getByRole('table', { name: 'Tasks' }).locator('.state')).toHaveText([
    'Succeeded',
    'Failed',
    'Succeeded',
  ]);
  await button(page, 'Log of task 3').click();
  await expect(page.getByRole('log')).toHaveText('task 3 here');

  await button(page, 'Activity').click();
  await expect(page.getByRole('region', { name: 'Scheduler calls per minute' })).toContainText('1 SSH login');
  await page.getByRole('switch', { name: 'Scheduler calls only' }).check();
  await expect(button(page, 'Read a log')).toHaveCount(0);
  await expectAccessible(page);
  await button(page, 'List the queue').first().click();
  await expect(page.getByRole('dialog')).toContainText(/squeue .*--me/);
});
