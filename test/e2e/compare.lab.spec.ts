import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { randomKey } from '../../shared/model/request.ts';
import { lab } from '../support/lab.ts';
import { button, details, expectAccessibleInBothThemes, field, row, test } from './support/fixtures.ts';
import { openTab } from './support/form.ts';

const { expect } = test;
const TRAIN = join(import.meta.dirname, '..', 'fixtures', 'train.sh');
const GRID = ['lr=0.01,0.1,1,10', 'batch=8,64', 'seed=1,2,3'].flatMap((values) => ['--param', values]);

test('a sweep of 24 runs is compared, and its best run has a page of its own', async ({ launch, cli }) => {
  const name = `sweep-${randomKey().slice(0, 6)}`;
  await cli.run('cluster', 'add', 'Lab', '--host', 'lab', '--ssh-config', lab.sshConfigFile, '--poll', '5');
  const where = ['--cluster', 'Lab', '--workdir', await lab.workdir()];
  const { id, schedulerId } = await cli.json('submit', TRAIN, '--name', name, ...where, ...GRID);
  await cli.json('wait', id);
  const { tasks } = await cli.json('tasks', id);
  const losses = tasks.map(({ results }) => results.val_loss);
  const best = tasks[losses.indexOf(Math.min(...losses))];
  const worst = tasks[losses.indexOf(Math.max(...losses))];

  await test.step('the command line ranks them, and has their curves', async () => {
    const { by, goal, runs } = await cli.json('compare', id);
    expect([by, goal, runs.length, runs[0].task]).toEqual(['val_loss', 'lowest', 24, best.index]);
    const { series } = await cli.json('metrics', id, '--task', String(best.index));
    expect([series.val_loss.length, series.val_loss.at(-1)]).toEqual([40, [400, best.results.val_loss]]);
  });

  const { page } = await launch();
  const runs = page.getByRole('table', { name: 'Runs' }).getByRole('row');
  await page.getByRole('button', { name: /^Lab/ }).click();
  await field(page, 'Search jobs').fill(`${schedulerId}_2 ${name}`);
  await row(page, name).or(page.getByText(name)).first().click();

  await test.step('the summary names the best, and results are columns that sort', async () => {
    await expect(
      page.getByRole('region', { name: 'Lowest val_loss' }).getByRole('listitem').first(),
    ).toContainText(`Task ${best.index} `);
    await openTab(details(page), 'Tasks');
    for (const _ of ['rising', 'falling']) await button(details(page), 'val_loss').click();
    await expect(page.getByRole('table', { name: 'Tasks' }).locator('tbody td').first()).toHaveText(
      String(worst.index),
    );
  });

  await test.step('all curves are overlaid, and the best is marked', async () => {
    await button(details(page), 'Compare').click();
    const curves = page.getByRole('figure', { name: 'Curves of val_loss' });
    await expect(curves.locator('.plot-line[data-weight=faint]')).toHaveCount(24);
    await expect(curves.locator('.plot-line[data-weight=bold]')).toHaveCount(1);
    await expect(page.getByRole('status', { name: 'The best' })).toContainText(
      `Task ${best.index} · lr=${best.cells[0]}`,
    );
    await expect(runs.first()).toHaveText(/^RunStatelrbatchseedval_lossaccuracy/);
    await expectAccessibleInBothThemes(page);
    await page.getByText('Highest', { exact: true }).click();
    await expect(runs.nth(1)).toContainText(`Task ${worst.index}`);
    await page.getByText('Lowest', { exact: true }).click();
  });

  await test.step('seeds are averaged, and every run is exported', async () => {
    await field(page, 'Mean over').selectOption('seed');
    await expect(runs).toHaveCount(9);
    await expect(runs.nth(1)).toContainText(/^3 runs.* ± /);
    const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Export CSV').click()]);
    expect(
      readFileSync(await download.path(), 'utf8')
        .trim()
        .split('\r\n'),
    ).toHaveLength(25);
    await field(page, 'Mean over').selectOption('');
  });

  await test.step('a task’s page has an address that outlasts a reload', async () => {
    await runs.nth(1).click();
    await button(page, 'Open as a page').click();
    await expect(page).toHaveURL(new RegExp(`#/jobs/${id}/${best.index}$`));
    await page.reload();
    await expect(page.getByRole('region', { name: `Task ${best.index}` })).toContainText(
      `lr=${best.cells[0]}`,
    );
    await expect(page.getByRole('figure', { name: 'Curve of val_loss' })).toBeVisible();
    await expect(page.getByRole('log')).toContainText('step 400/400');
    await expectAccessibleInBothThemes(page);
  });

  await test.step('the palette finds a task as sacct writes it, and the keyboard goes there', async () => {
    await button(page, 'Close details').click();
    await page.keyboard.press('ControlOrMeta+k');
    await field(page, 'Command or job').fill(`${schedulerId}_2`);
    await page.keyboard.press('Enter');
    await expect(page.getByRole('region', { name: 'Task 2', exact: true })).toBeVisible();
    await expect(page.getByRole('tab', { name: 'Summary' })).toBeFocused();
  });
});
