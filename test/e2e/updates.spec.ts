import { startFeed } from '../support/release-feed.ts';
import { button, expectAccessibleInBothThemes, test } from './support/fixtures.ts';

const { expect } = test;
let feed;

test.beforeEach(async () => {
  feed = await startFeed();
  process.env.JOBDECK_UPDATE_FEED = feed.url;
});
test.afterEach(() => {
  delete process.env.JOBDECK_UPDATE_FEED;
  feed.close();
});

test('the sidebar tells of a newer release, but nothing is asked while the check is off', async ({
  launch,
  cli,
}) => {
  await cli.json('check-update', '--off');
  const { page, window, electron } = await launch();
  const notice = page.getByRole('navigation').getByRole('link', { name: 'Version 99.0.0 is available' });
  await button(page, 'Settings').click();
  const check = page.getByRole('switch', { name: /^Check for a newer release/ });
  await expect(page.getByText(/^This is version [\d.]+$/)).toBeVisible();
  await expect(check).not.toBeChecked();
  expect(feed.requests).toEqual([]);

  await check.click();
  await expect(page.getByRole('dialog')).toContainText('Version 99.0.0 is available.');
  await page.keyboard.press('Escape');
  await expect(notice).toHaveAttribute('href', feed.page);
  await expectAccessibleInBothThemes(page);
  for (const url of [feed.page, 'https://elsewhere.example/']) expect(window.mayOpen(url)).toBe(false);
  expect(electron.openedOutside).toEqual([feed.page]);

  await cli.json('check-update', '--off');
  await expect(notice).toBeHidden();
  expect(feed.requests).toHaveLength(1);
});
