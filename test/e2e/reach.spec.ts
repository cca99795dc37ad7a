// What every main view owes to the keyboard, to readers who cannot tell colours apart, and to a small window.
import { join } from 'node:path';
import { generateHistory } from '../support/history.ts';
import { button, details, field, table, test } from './support/fixtures.ts';

const { expect } = test;
test.use({ viewport: { width: 1024, height: 700 } });

// Each with something that is there once it has been drawn.
const VIEWS = {
  Overview: '.over-time .recharts-bar-rectangle',
  'All jobs': '.job-name',
  Workflows: 'h1:text("Workflows")',
  History: '.job-name',
  Charts: '.recharts-scatter-symbol',
  Aurora: '.job-name',
  'This computer': 'h1:text("This computer")',
  Files: '.entry-name',
  Activity: '.activity-command',
  'New job': '.cm-editor',
};

const go = (page, view) =>
  page.getByRole('navigation', { name: 'Main' }).getByRole('button', { name: view }).press('Enter');

async function launchWithJobs(launch, home, cli) {
  // Only a new data folder gets this computer, which gives Files and Activity something to show.
  await cli.json('jobs');
  await cli.run('quit');
  generateHistory(join(home, 'data'), { ended: 150, live: 30, days: 5 });
  return (await launch()).page;
}

/** Runs in the page. */
function faultsOnScreen() {
  const all = [...document.querySelectorAll('#root *')].filter((element) => element.checkVisibility());
  const describe = (element) => element.outerHTML.slice(0, 160);
  const CONTROL = ':is(button, a[href], input, select, textarea, [tabindex="0"], [contenteditable])';
  const takesMouse = (element) => {
    const props = element[Object.keys(element).find((key) => key.startsWith('__reactProps'))];
    return props?.onClick ?? props?.onDoubleClick ?? props?.onContextMenu;
  };
  const overflows = (element) =>
    element.getBoundingClientRect().right > innerWidth + 1 ||
    (element.matches('html, main, .view, .scrolls') && element.scrollWidth > element.clientWidth + 1);
  return {
    // A chart's marks are reached through its list, or the table beside it.
    mouseOnly: all
      .filter((element) => takesMouse(element) && !element.closest('.recharts-wrapper'))
      .filter((element) => !element.matches(CONTROL) && !element.querySelector(CONTROL))
      .map(describe),
    chartsWithoutList: all
      .filter((element) =>
        element.matches('.card:not(.walltime-chart, .activity-summary):has(.recharts-wrapper)'),
      )
      .filter((card) => !card.querySelector('button[aria-label="Show as a list"]'))
      .map(describe),
    // A job's name beside a coloured bar does not say its state, so in a drawing only a shape counts.
    colourOnly: all
      .filter((element) => element.matches('[data-tone]') && !element.closest('.counts-bar'))
      .filter((element) => !element.querySelector('svg') && !element.innerText?.trim())
      .map(describe),
    tooWide: [document.documentElement, ...all].filter(overflows).map(describe),
  };
}

test('no view needs a mouse, tells a state by colour alone, or overflows 1024×700', async ({
  launch,
  home,
  cli,
}) => {
  const page = await launchWithJobs(launch, home, cli);
  const check = async (place) =>
    expect
      .soft(await page.evaluate(faultsOnScreen), place)
      .toEqual({ mouseOnly: [], chartsWithoutList: [], colourOnly: [], tooWide: [] });
  for (const [view, sign] of Object.entries(VIEWS)) {
    await go(page, view);
    if (view === 'Files') await field(page, 'Cluster').selectOption('local');
    await page.locator(sign).first().waitFor();
    await check(view);
  }

  await go(page, 'All jobs');
  await table(page).locator('.job-name').first().press('Enter');
  await expect(details(page)).toBeVisible();
  for (const tab of await details(page).getByRole('tab').all()) {
    await tab.press('Enter');
    await check(await tab.innerText());
  }

  await button(page, 'Close details').press('Enter');
  await page.locator('.usage').first().waitFor();
  await check('the walltime chart');

  // The search for handlers leans on React's insides, so it must be seen to find one.
  await page
    .locator('.job-name')
    .first()
    .evaluate((name) => name.closest('tr').replaceChildren('bare'));
  expect((await page.evaluate(faultsOnScreen)).mouseOnly).toEqual([expect.stringContaining('bare')]);
});

test('the keyboard stays in a popover whose button has gone', async ({ launch, home, cli }) => {
  const page = await launchWithJobs(launch, home, cli);
  const popover = page.getByRole('dialog');
  await go(page, 'Borealis');
  await button(page, 'Views').press('Enter');
  await field(page, 'Name of the view').fill('Imaging');
  await page.keyboard.press('Enter');
  await go(page, 'All jobs');
  await cli.run('cluster', 'remove', 'Borealis');
  await button(page, 'Views').press('Enter');
  await expect(popover).toContainText('All clusters, as Borealis was removed');
  await button(page, 'Delete view Imaging').press('Enter');
  await expect(popover.getByRole('listitem')).toHaveCount(0);
  await page.keyboard.press('Escape');
  await expect(button(page, 'Views')).toBeFocused();

  await go(page, 'History');
  await button(page, 'Import').press('Enter');
  await button(popover, '90 days').press('Enter');
  await expect(button(popover, '90 days')).toBeHidden();
  await page.keyboard.press('Escape');
  await expect(button(page, 'Import')).toBeFocused();
});
