// The dashboard over a generated history, with both of its clusters signed out.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import { hoursAt, isFinal } from '../../shared/model/job.ts';
import { generateHistory } from '../support/history.ts';
import { button, details, expectAccessibleInBothThemes, field, table, test } from './support/fixtures.ts';

const { expect } = test;

function generate(home, options) {
  const jobs = [];
  generateHistory(join(home, 'data'), { ...options, onJob: (job) => jobs.push(job) });
  return jobs;
}

const region = (page, name) => page.getByRole('region', { name, exact: true });
const go = (page, view) =>
  page.getByRole('navigation', { name: 'Main' }).getByRole('button', { name: view }).press('Enter');

async function downloadedRows(page, start) {
  const [download] = await Promise.all([page.waitForEvent('download'), start()]);
  return Papa.parse(readFileSync(await download.path(), 'utf8'), { header: true, skipEmptyLines: true }).data;
}

test('the table is grouped, tagged, exported and kept as a view, by keyboard alone', async ({
  launch,
  home,
}) => {
  const jobs = generate(home, { ended: 120, live: 10, days: 3 });
  const named = (name) => jobs.filter((job) => job.name === name);
  let app = await launch();
  let { page } = app;
  const groupBy = async (grouping) => {
    await button(page, 'Display').press('Enter');
    await page.getByRole('radio', { name: grouping }).press('Space');
    await page.keyboard.press('Escape');
  };

  await test.step('an array opens into its tasks, and a workflow into its steps', async () => {
    await field(page, 'Search jobs').fill(named('bootstrap')[0].schedulerId);
    await groupBy('Array');
    await button(page, 'Tasks of bootstrap').press('Enter');
    await expect(table(page)).toHaveAttribute('aria-rowcount', String(1 + 1 + 40));
    await field(page, 'Search jobs').fill('variant-calling');
    await groupBy('Workflow');
    const runs = new Set(jobs.flatMap(({ partOf }) => partOf?.run ?? []));
    await expect(table(page).locator('.group-row')).toHaveCount(runs.size);
  });

  await test.step('a whole name is tagged, and one job gets a note', async () => {
    await field(page, 'Search jobs').fill('');
    await groupBy('Name');
    await field(page, 'Select all of jupyter').press('Space');
    await button(page, `Tag ${named('jupyter').length}`).press('Enter');
    await expect(page.getByRole('dialog').getByRole('combobox', { name: 'Tags' })).toBeFocused();
    await page.keyboard.type('thesis,');
    await button(page, 'Save tags').press('Enter');
    await field(page, 'Search jobs').fill('#thesis');
    await table(page)
      .getByRole('button', { name: `jupyter ${named('jupyter').length} jobs` })
      .press('Enter');
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await details(page).getByRole('tab', { name: 'Details' }).press('Enter');
    await field(details(page), 'Note').fill('=1+1, "größer"\nthan before');
    await page.keyboard.press('Tab');
    await button(page, 'Close details').press('Enter');
    await field(page, 'Search jobs').fill('#thesis größer');
    await expect(table(page).locator('.job-name')).toHaveText(['jupyter']);
    await field(page, 'Search jobs').fill('#thesis');
  });

  await test.step('the export has what is shown, and a note stays text', async () => {
    await button(page, 'More').press('Enter');
    const rows = await downloadedRows(page, () =>
      page.getByRole('menuitem', { name: /^Export/ }).press('Enter'),
    );
    expect(new Set(rows.map(({ id }) => id))).toEqual(new Set(named('jupyter').map(({ id }) => id)));
    expect(rows[0].note).toBe('\'=1+1, "größer"\nthan before');
  });

  await test.step('a saved view brings back search, grouping and columns after a restart', async () => {
    await button(page, 'Display').press('Enter');
    await field(page, 'Account').press('Space');
    await expectAccessibleInBothThemes(page);
    await page.keyboard.press('Escape');
    await button(page, 'Views').press('Enter');
    await field(page, 'Name of the view').fill('Thesis');
    await page.keyboard.press('Enter');
    await expect(button(page, 'View: Thesis')).toBeVisible();
    await groupBy('Nothing');
    await app.quit();

    app = await launch();
    ({ page } = app);
    await button(page, 'Views').press('Enter');
    await page.getByRole('button', { name: /^Thesis/ }).press('Enter');
    await expect(table(page).locator('.job-name')).toHaveText([/^jupyter\d+ jobs$/]);
    await expect(button(table(page), 'Account')).toBeVisible();
  });
});

test('history, the charts and the overview work offline, and their marks lead to the jobs', async ({
  launch,
  cli,
  home,
}) => {
  // The clusters were last checked then, so the hours of running jobs stand still.
  const now = Date.now() - 120_000;
  const jobs = generate(home, { ended: 400, live: 40, days: 25, now });
  const ended = jobs.filter(({ state }) => isFinal(state));
  const gpuHours = jobs.reduce((sum, job) => sum + (hoursAt(job, now).gpuHours ?? 0), 0);
  const { page } = await launch();
  const history = page.getByRole('table', { name: 'History' });
  const expectListed = (count) =>
    expect(page.getByRole('button', { name: `All ${count}`, exact: true })).toBeVisible();

  await test.step('history scrolls to its oldest job, searches, and exports more than it shows', async () => {
    await go(page, 'History');
    await expectListed(400);
    const rows = await downloadedRows(page, () => button(page, 'Export CSV').press('Enter'));
    expect(new Set(rows.map(({ id }) => id))).toEqual(new Set(ended.map(({ id }) => id)));
    await field(history, 'Select all shown').press('Space');
    await expect(page.getByRole('toolbar', { name: 'Selected jobs' })).toContainText('400');
    await field(history, 'Select all shown').press('Space');
    await expect(page.getByRole('toolbar', { name: 'Selected jobs' })).toBeHidden();
    await expect(async () => {
      await history.evaluate((element) => element.parentElement.scrollTo({ top: 1e6 }));
      await expect(history).toContainText(ended[0].schedulerId, { timeout: 1000 });
    }).toPass();
    await expectAccessibleInBothThemes(page);
    await field(page, 'Search history').fill(ended[3].schedulerId);
    await expectListed(1);
    await expect(history.locator('.job-name')).toHaveCount(1);
    await history.locator('.job-name').press('Enter');
    await expect(details(page)).toContainText(`job id ${ended[3].schedulerId}`);
  });

  await test.step('missing measurements are a bar of their own, and a point leads to its jobs', async () => {
    const unmeasured = ended.filter(({ startedAt, cpuSeconds }) => startedAt && cpuSeconds === null);
    await go(page, 'Charts');
    await expect(region(page, 'CPU efficiency')).toContainText(`${unmeasured.length} not measured`);
    await expectAccessibleInBothThemes(page);
    await button(region(page, 'CPU efficiency'), 'Show as a list').press('Enter');
    await page.getByRole('button', { name: /^Not measured/ }).press('Enter');
    await expectListed(unmeasured.length);
    await button(page, 'Remove: CPU use not measured').press('Enter');
    await expectListed(ended.filter(({ startedAt }) => startedAt).length);

    await go(page, 'Charts');
    await field(page, 'Chart only jobs that match').fill(unmeasured[0].schedulerId);
    await expect(region(page, 'Walltime used')).toContainText('of 1 job');
    await region(page, 'Walltime used').locator('.recharts-scatter-symbol path').click();
    await expect(details(page)).toContainText(`job id ${unmeasured[0].schedulerId}`);
  });

  await test.step('the overview lists what needs me and what is short of time, until it is dealt with', async () => {
    await go(page, 'Overview');
    const short = jobs.filter(
      (job) => job.runningSince && now - Date.parse(job.runningSince) > 800 * job.limitSeconds,
    );
    expect(short.length).toBeGreaterThan(0);
    for (const { name } of short) await expect(region(page, 'Close to the time limit')).toContainText(name);
    await expect(region(page, 'Hours by account')).toContainText(
      `${Math.round(gpuHours).toLocaleString('en')} GPU hours`,
    );
    await expect(region(page, 'Jobs over time')).toContainText('400 jobs ended');
    await expectAccessibleInBothThemes(page);

    await expect(region(page, 'Needs you')).toContainText(/[1-9]\d* went wrong/);
    await button(page, 'Dismiss the ended ones').press('Enter');
    await expect(region(page, 'Needs you').getByRole('listitem')).toHaveCount(
      jobs.filter(({ state }) => state === 'blocked').length,
    );
    await button(page, 'Mark as seen').press('Enter');
    await expect(region(page, 'Since you last looked')).toContainText('Nothing has changed');
  });

  await test.step('an account leads to its report, which says what it lacks and matches the command line', async () => {
    await region(page, 'Hours by account')
      .getByRole('button', { name: /^imaging/ })
      .press('Enter');
    await expect(page.getByRole('table', { name: 'Hours', exact: true })).toContainText('train-unet');
    await expect(page.getByText(/^Nothing is known of Borealis after/)).toBeVisible();
    await field(page, 'First day').fill('2020-01-01');
    await expect(button(page, 'Import these dates')).toBeVisible();
    const rows = await downloadedRows(page, () => button(page, 'CSV').press('Enter'));
    expect(rows.reduce((sum, row) => sum + Number(row['GPU hours']), 0)).toBeCloseTo(gpuHours);
    const report = await cli.json('report', '--from', '2020-01-01', '--account', 'imaging', '--cached');
    expect(report).toMatchObject({ isComplete: false, rows: [{ cluster: 'Borealis', account: 'imaging' }] });
    expect(report.rows[0].gpuHours).toBeCloseTo(gpuHours);
  });
});
