import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { button, details, expectAccessible, fill, test } from './support/fixtures.ts';

const { expect } = test;

const TEXT = `steps:
  each: { foreach: [good, bad], run: 'echo "at $item"; [ $item = good ] || [ -e fixed ]' }
`;

test('a workflow is written, fails in one row, and is run again', async ({ launch, home }) => {
  const { page } = await launch();
  await button(page, 'Workflows').click();
  await button(page, 'New workflow…').click();
  await button(page, 'Choose this folder').click();
  const graph = page.getByRole('region', { name: 'Graph' });
  await expect(graph.getByRole('button', { name: 'greet' })).toContainText('3 rows');

  await fill(page, { Workflow: TEXT.replace('foreach', 'forech') });
  await expect(page.getByRole('list', { name: 'Problems' })).toContainText(
    'Line 2 “forech” is not a key of a step. Did you mean “foreach”?',
  );
  await expectAccessible(page);
  await fill(page, { Workflow: TEXT });
  await button(page, 'Add step').click();
  await page.getByRole('menuitem', { name: 'Serial' }).click();
  await expect(graph.getByRole('button', { name: 'serial' })).toBeVisible();

  await page.reload();
  await button(page, 'Workflows').click();
  await page.getByRole('button', { name: 'not saved' }).click();
  await button(page, 'Save and run…').click();
  const dialog = page.getByRole('dialog');
  await expect(dialog.getByRole('row', { name: 'each' })).toContainText('2 of 2 rows');
  expect(readFileSync(join(home, 'workflow.yaml'), 'utf8')).toContain(`${TEXT}  serial:`);
  await button(dialog, 'Run').click();

  const summary = page.getByRole('region', { name: 'Summary' });
  await expect(summary).toContainText('serial did not run, because of each');
  await expect(button(page, 'Rerun failed…')).toBeVisible();
  await expect(summary.getByRole('article', { name: 'each, row 2 (item=bad)' })).toContainText('at bad');
  await expectAccessible(page);

  await page.getByRole('button', { name: /^each/ }).click();
  await button(page, 'item=good').click();
  await button(page, 'Open the log').click();
  await expect(dialog.getByRole('log')).toContainText('at good');
  await button(dialog, 'Close').click();
  await page.getByRole('tab', { name: 'Timeline' }).click();
  await page.getByRole('button', { name: 'each, j1: Failed, 2 tasks' }).click();
  await expect(details(page)).toContainText('workflow.each');
  await expectAccessible(page);

  writeFileSync(join(home, 'fixed'), '');
  await button(page, 'Rerun failed…').click();
  await expect(dialog.getByRole('row', { name: 'each' }).first()).toContainText('1 of 2 rows');
  await button(dialog, 'Run').click();
  const totals = page.getByRole('region', { name: 'Totals' });
  await expect(totals).toContainText('3 done (1 reused)');

  await page.reload();
  await expect(totals).toContainText('3 done (1 reused)');
  await page.getByRole('button', { name: /^each/ }).click();
  await button(page, 'item=good').click();
  await button(page, 'Open the log').click();
  await expect(dialog.getByRole('log')).toContainText('at good');
  await button(dialog, 'Close').click();
  rmSync(join(home, 'workflow.yaml'));
  await button(page, 'Edit').click();
  await expect(page.getByText('workflow.yaml is no longer there.')).toBeVisible();
  await button(page, 'All workflows').click();
  await expect(page.getByRole('table', { name: 'Runs' }).getByRole('row')).toContainText([
    /Workflow/,
    /w2.*Succeeded/,
    /w1.*Failed/,
  ]);
});
