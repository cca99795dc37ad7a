import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LIBREOFFICE_WORKBOOK } from '../support/sheets.ts';
import { button, details, expectAccessible, field, fill, test } from './support/fixtures.ts';
import { checks, drop, openSheet, openTab } from './support/form.ts';

const { expect } = test;

test('a dropped script and sheet survive a restart as a draft, which goes once it is submitted', async ({
  launch,
}) => {
  const first = await launch();
  let { page } = first;
  await button(page, 'New job').click();
  await drop(page, {
    'greet.sh': '#!/bin/bash\n#SBATCH --time=5 --mem=1G\necho "$1 $who, $MARK ${PATH%%:*}"\n',
    'people.csv': '\uFEFFwho;age\r\n007;1\r\n',
  });
  await expect(field(page, 'Walltime')).toHaveValue('5m');
  await expect(checks(page)).toContainText(
    'Line 2 Not carried over from Slurm to This computer: memory (1 GB).',
  );
  await openTab(page, 'Environment');
  for (const [number, name, value] of [
    [1, 'MARK', '$(x)'],
    [2, 'PATH', '/opt/mine'],
  ]) {
    await button(page, 'Add a variable').click();
    await fill(page, { [`Name of variable ${number}`]: name, [`Value of variable ${number}`]: value });
  }
  await expect(checks(page)).toContainText('PATH is replaced, not added to');
  await field(page, 'Action of variable 2').selectOption('Prepend');
  await fill(page, { Arguments: 'Good day', Name: 'half done' });
  await expect(page.getByText('Draft saved')).toBeVisible();
  await expectAccessible(page);
  await first.quit();

  ({ page } = await launch());
  await button(page, 'New job').click();
  await expect(field(page, 'Name')).toHaveValue('half done');
  await button(page, 'Drafts').click();
  await page.getByRole('menuitem', { name: 'Start a blank job' }).click();
  await expect(field(page, 'Name')).toHaveValue('');
  await button(page, 'Drafts').click();
  await page.getByRole('menuitem', { name: /^half done/ }).click();
  await button(page, 'Submit 1 task').click();
  await openTab(details(page), 'Log');
  await expect(page.getByRole('log')).toHaveText('Good day 007, $(x) /opt/mine\n');

  await button(details(page), 'Edit a copy').click();
  await expect(button(page, 'Submit 1 task')).toBeVisible();
  await expect(field(page, 'Walltime')).toHaveValue('5m');
  await button(page, 'Drafts').click();
  await expect(page.getByRole('menuitem')).toHaveText(['Start a blank job', 'Delete this draft…']);
});

test('a form saved as a template is exported, imported, and asks for its parameter', async ({ launch }) => {
  const { page } = await launch();
  await button(page, 'New job').click();
  await fill(page, { Script: 'echo "reads: $READS"' });
  await button(page, 'Templates').click();
  await button(page, 'Save the form as a template…').click();
  await button(page, 'Add a parameter').click();
  await fill(page, {
    'Template name': 'Align',
    'Variable of parameter 1': 'READS',
    'Label of parameter 1': 'Reads',
  });
  await page.getByLabel('Required').check();
  await expectAccessible(page);
  await button(page, 'Save template').click();

  const download = page.waitForEvent('download');
  await button(page, 'Export Align').click();
  const buffer = readFileSync(await (await download).path());
  await page
    .getByLabel('Template file')
    .setInputFiles({ name: 'a.json', mimeType: 'application/json', buffer });
  await button(page, 'Use Align 2').click();
  await expect(checks(page)).toContainText('Reads is empty.');
  await checks(page)
    .getByRole('button', { name: /^Reads is empty/ })
    .click();
  await expect(field(page, 'Reads')).toBeFocused();
  await page.keyboard.type('a b.fq');
  await page.keyboard.press('ControlOrMeta+Enter');
  await expect(page.getByRole('log')).toHaveText('reads: a b.fq\n');
});

test('a job waits for another, and an error of the checks can be overruled', async ({
  launch,
  cli,
  home,
}) => {
  writeFileSync(join(home, 'first.sh'), 'until [ -e gate ]; do sleep 0.2; done');
  const { page } = await launch();
  const first = await cli.json('submit', 'first.sh');
  await button(page, 'New job').click();
  await fill(page, { Script: 'echo “meant”' });
  await button(page, 'Start').click();
  await field(page, 'Wait for jobs').click();
  await page.getByRole('option', { name: `first.sh (${first.id})` }).click();
  await page.keyboard.press('Escape');
  await expectAccessible(page);
  await button(page, 'Submit to This computer').click();
  await button(page, 'Submit anyway').click();
  await expect(details(page)).toContainText(`${first.id} (first.sh)`);
  writeFileSync(join(home, 'gate'), '');
  await expect(details(page).locator('header .state')).toHaveText('Succeeded');
  await openTab(details(page), 'Log');
  await expect(page.getByRole('log')).toHaveText('“meant”\n');
});

test('a workbook’s warnings are among the checks, and its worksheet can be chosen', async ({
  launch,
  home,
}) => {
  copyFileSync(LIBREOFFICE_WORKBOOK, join(home, 'plates.xlsx'));
  const { page } = await launch();
  await button(page, 'New job').click();
  await drop(page, { 'align.sh': '#!/bin/bash\necho "$sample"\n' });
  await openTab(page, 'Sweep');
  await openSheet(page, 'plates.xlsx');
  const [worksheet, rows] = [field(page, 'Worksheet'), page.getByRole('table', { name: 'Rows' })];
  await expect(worksheet).toHaveValue('Plate 2');
  await expect(checks(page)).toContainText('Hidden or filtered out: rows 4-5');
  await expectAccessible(page);
  await worksheet.selectOption('Noted');
  await expect(page.getByRole('alert')).toContainText('column D has no name');
  await expect(rows).toBeHidden();
  await worksheet.selectOption('Plate 1');
  await expect(rows).toContainText('36:00:00');
  await expect(checks(page)).toContainText('E3 (#N/A)');
});
