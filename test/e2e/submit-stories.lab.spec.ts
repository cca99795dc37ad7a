import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import writeWorkbook from 'write-excel-file/node';
import { lab } from '../support/lab.ts';
import { button, details, expectAccessible, field, fill, test } from './support/fixtures.ts';
import { openPart } from './support/job-page.ts';
import { checks, drop, formOn, openSheet, openTab } from './support/form.ts';

const { expect } = test;

const taskStates = (page) => page.getByRole('table', { name: 'Tasks' }).locator('.state');
const linesOf = async (path) => (await lab.terminal(`cat ${path}`)).split('\n').toSorted();

test('a GPU sweep is tried on a few rows, run under one throttle, and its failed trial rerun with more memory', async ({
  launch,
  cli,
}) => {
  const workdir = await lab.workdir();
  const { page } = await launch();
  await formOn(page, cli, 'Lab', lab);
  await fill(page, {
    Name: 'tune',
    'Working folder': workdir,
    Script: [
      '#!/bin/bash',
      '[ "$rate/$batch_size" = 0.010/64 ] && [ "$SLURM_MEM_PER_NODE" -lt 200 ] && exit 1',
      'echo "$rate $batch_size $SLURM_GPUS_ON_NODE" >>trials',
    ].join('\n'),
    Walltime: '2',
    'Memory per node': '100M',
    'GPUs per node': '1',
  });
  await field(page, 'Partition').click();
  const gpuQueue = page.getByRole('option', { name: /^gpu/ });
  await expect(gpuQueue).toContainText(/Up to 12h.*\d+ of 64 CPUs and \d of 4 GPUs free/);
  await gpuQueue.click();
  await page.getByRole('switch', { name: 'Continue until done' }).check();
  await fill(page, { 'Parts, at most': '2' });

  await openTab(page, 'Sweep');
  await page.getByText('Grid', { exact: true }).click();
  await fill(page, { Parameters: 'rate = 0.1, 0.010\nbatch size = 32, 64', 'Most at once': '2' });
  await button(page, 'Command of row 4').click();
  await expect(page.getByRole('region', { name: 'Row’s command' })).toContainText('rate=0.010 batch_size=64');
  await button(page, 'Dry run').click();
  await expect(checks(page)).toContainText(/Slurm would accept this job and expects it to start/);
  await expectAccessible(page);

  await button(page, 'Try the first 3').click();
  await openTab(details(page), 'Tasks');
  await expect(taskStates(page)).toHaveText(['Succeeded', 'Succeeded', 'Succeeded']);
  expect(await linesOf(`${workdir}/trials`)).toEqual(['0.010 32 1', '0.1 32 1', '0.1 64 1']);
  await lab.terminal(`rm ${workdir}/trials`);

  await button(page, 'New job').click();
  await button(page, 'Submit 4 tasks').click();
  await openTab(details(page), 'Tasks');
  await expect(taskStates(page)).toHaveText(['Succeeded', 'Succeeded', 'Succeeded', 'Failed']);
  await openPart(page, 'Script');
  await expect(page.getByRole('region', { name: 'Submit command' })).toContainText(
    /--partition=gpu.*1-4%2.*--requeue/,
  );
  await button(details(page), 'Rerun…').click();
  await fill(page.getByRole('dialog'), { 'Memory per node': '200M' });
  await button(page, 'Rerun').click();
  await openTab(details(page), 'Tasks');
  await expect(taskStates(page)).toHaveText(['Succeeded', 'Succeeded', 'Succeeded', 'Succeeded']);
  expect(await linesOf(`${workdir}/trials`)).toEqual(['0.010 32 1', '0.010 64 1', '0.1 32 1', '0.1 64 1']);
});

test('a workbook longer than the site’s arrays runs each sample once, between an upload and a fetch', async ({
  launch,
  cli,
  home,
}) => {
  const samples = ['007', '1.10', '1e5', 'Zoë  Müller', '$(touch ran)', 'it\'s "so"', 'last'];
  const cells = [['Samples of May'], [], [' Sample ID ', 'Lane'], ...samples.map((id, row) => [id, row + 1])];
  await writeWorkbook(cells).toFile(join(home, 'samples.xlsx'));
  writeFileSync(join(home, 'genome.txt'), 'GRCh38');
  mkdirSync(join(home, 'results'));
  const workdir = await lab.workdir();
  const { page } = await launch();
  await formOn(page, cli, 'Lab', lab);

  await openTab(page, 'Environment');
  await button(page, 'Cluster settings…').click();
  await button(page, 'Prologue and epilogue').click();
  await button(page, 'Slurm at this site').click();
  await fill(page.getByRole('dialog'), { Prologue: 'mkdir -p out', MaxArraySize: '5' });
  await button(page, 'Save').click();
  await expect(page.getByRole('region', { name: 'Prologue', exact: true })).toContainText('mkdir -p out');

  await openTab(page, 'Sweep');
  writeFileSync(join(home, 'a.csv'), 'id,PATH\n1,a\n');
  await openSheet(page, 'a.csv');
  await expect(page.getByRole('alert')).toContainText('Row 1: “PATH” would set the variable PATH');
  await openSheet(page, 'samples.xlsx');
  await expect(page.getByRole('table', { name: 'Rows' }).locator('th')).toHaveText([
    'Row',
    'Sample_ID',
    'Lane',
  ]);
  await expect(checks(page)).toContainText('The script names none of the sweep’s variables');

  await openTab(page, 'Files');
  await button(page, 'Add files or folders…').click();
  await page.getByLabel('Choose genome.txt').check();
  await button(page, 'Add').click();
  await fill(page, { 'Declared outputs': 'out', 'Fetch outputs to': join(home, 'results') });
  await expectAccessible(page);
  await openTab(page, 'Editor');
  await fill(page, {
    Script: '#!/bin/bash\n#SBATCH -t 2 --mem=100M\necho "$Sample_ID on $(cat genome.txt)" >>"out/$Lane"',
    'Working folder': workdir,
  });
  await button(page, 'Submit 7 tasks').click();

  await openTab(details(page), 'Tasks');
  await expect(taskStates(page)).toHaveText(samples.map(() => 'Succeeded'));
  await expect(details(page)).toContainText(/job id \d+, \d+/);
  await expect(() =>
    expect(samples.map((_, row) => readFileSync(join(home, 'results', 'out', `${row + 1}`), 'utf8'))).toEqual(
      samples.map((id) => `${id} on GRCh38\n`),
    ),
  ).toPass();
  expect(await lab.terminal(`ls ${workdir}`)).not.toMatch(/^ran$/m);
});

test('an MPI script from Windows fills the form, is mended or flagged by line, and runs on every rank', async ({
  launch,
  cli,
  home,
}) => {
  const original = `\uFEFF${[
    '#!/bin/bash',
    '#SBATCH –-job-name=“heat”',
    '#SBATCH\u00A0--ntasks=3',
    '#SBATCH --time=3-00:00:00',
    '#SBATCH --mem-per-cpu=100M',
    '#SBATCH --open-mode=append',
    'srun –n 3 printenv SLURM_PROCID | sort',
    '#SBATCH --nodes=8',
  ].join('\r\n')}\r\n`;
  writeFileSync(join(home, 'heat.sh'), original);
  const { page } = await launch();
  await formOn(page, cli, 'Lab', lab);
  await button(page, 'Open script…').click();
  await page.getByRole('menuitem', { name: 'On this computer' }).click();
  await page.getByRole('dialog').getByText('heat.sh').dblclick();

  for (const [label, value] of Object.entries({
    Name: 'heat',
    Tasks: '3',
    Walltime: '3d',
    'Memory per CPU': '100M',
  }))
    await expect(field(page, label)).toHaveValue(value);
  await expect(checks(page)).toContainText(/Line 4 .*over the limit of 2d in batch/);
  await expect(checks(page)).toContainText('Line 7 – is a typographic dash');
  await expect(checks(page)).toContainText('Line 8 Slurm ignores this line');
  await expect(checks(page)).toContainText(/Line 1 Windows.*changed to LF in the submitted copy/);
  await expect(page.locator('.cm-lint-marker-error')).toHaveCount(2);
  await button(page, 'Submit to Lab').click();
  await expect(page.getByRole('alert')).toContainText('Not submitted: the checks found 2 errors.');
  await expectAccessible(page);

  await button(page, 'Fix line 7').click();
  await fill(page, { Walltime: '2m', 'Working folder': await lab.workdir() });
  await expect(page.getByText('The script says 3d')).toBeVisible();
  await button(page, 'Submit to Lab').click();
  await expect(page.getByRole('log')).toHaveText('0\n1\n2\n');
  await openPart(page, 'Script');
  await expect(page.getByRole('region', { name: 'Wrapper' })).toContainText('#SBATCH --open-mode=append');
  expect(readFileSync(join(home, 'heat.sh'), 'utf8')).toBe(original);

  await test.step('a script without a launcher of its own is started once per task', async () => {
    await button(page, 'New job').click();
    await drop(page, { 'rank.sh': '#!/bin/bash\r\n#SBATCH -n 2 -t 2\r\necho "rank $SLURM_PROCID"\r\n' });
    await page.getByLabel('Start the script once per task, with srun').check();
    await fill(page, { 'Working folder': await lab.workdir() });
    await button(page, 'Submit to Lab').click();
    await expect(page.getByRole('log')).toHaveText(/^(rank 0\nrank 1|rank 1\nrank 0)\n$/);
  });
});
