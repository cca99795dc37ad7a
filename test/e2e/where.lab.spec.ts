import { lab } from '../support/lab.ts';
import { button, expectAccessible, field, test } from './support/fixtures.ts';
import { checks, drop, formOn } from './support/form.ts';

const { expect } = test;

test('the form compares the clusters, and one click moves the draft', async ({ launch, cli }) => {
  const { page } = await launch();
  await formOn(page, cli, 'Lab', lab);
  await field(page, 'Cluster').selectOption('local');
  await drop(page, { 'fit.sh': '#!/bin/bash\n#SBATCH -p elsewhere -A chemistry -t 1-0\ntrue\n' });
  await expect(checks(page)).toContainText('Not carried over');
  await button(page, 'Where would it start soonest?').click();

  const dialog = page.getByRole('dialog');
  await expect(dialog.getByRole('status')).toContainText('Soonest: batch on Lab');
  await expect(dialog.getByRole('row', { name: /^gpu/ })).toContainText('over the limit of 12h');
  await expectAccessible(page);
  await button(dialog, 'Move to batch on Lab').click();

  await expect(field(page, 'Cluster')).toHaveValue('Lab');
  await expect(field(page, 'Partition')).toHaveValue('batch');
  await expect(field(page, 'Account')).toHaveValue('physics');
  await expect(checks(page)).toContainText('“chemistry” is not listed for you on Lab, so physics is used');
  await button(page, 'Dry run').click();
  await expect(checks(page)).toContainText('Slurm would accept this job');
});
