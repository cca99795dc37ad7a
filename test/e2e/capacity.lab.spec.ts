import { lab } from '../support/lab.ts';
import { button, field, test } from './support/fixtures.ts';

const { expect } = test;

/** Opens the Capacity page with the page's clock in the test's hands, and counts the questions that it sends. */
async function openCapacity({ launch, cli, context }, polling) {
  await cli.json('cluster', 'add', 'Lab', '--host', 'lab', '--ssh-config', lab.sshConfigFile, polling);
  await context.clock.install();
  const { page } = await launch();
  await page.evaluate(() => {
    const send = window.sendIpc;
    window.asked = 0;
    window.sendIpc = (channel, args) => {
      const text = JSON.stringify(args);
      if (!text.includes('clusterCapacity')) return send(channel, args);
      window.asked++;
      return send(channel, window.fails ? JSON.parse(text.replace('Lab', 'Gone')) : args);
    };
  });
  await page.getByRole('button', { name: /^Lab/ }).click();
  await button(page, 'Refresh').click();
  await page.getByText('Capacity', { exact: true }).click();
  await field(page, 'Search nodes').fill('idle');
  const show = (state) =>
    page.evaluate(async (value) => {
      Object.defineProperty(document, 'visibilityState', { value, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
      await new Promise(requestAnimationFrame);
      await new Promise(requestAnimationFrame);
    }, state);
  const askedAfter = async (seconds) => {
    await page.clock.fastForward(seconds * 1000);
    return page.evaluate(() => window.asked);
  };
  return { page, show, askedAfter };
}

test('capacity is asked no sooner than its interval, and a failure leaves the figures', async ({
  launch,
  cli,
  context,
}) => {
  const { page, show, askedAfter } = await openCapacity({ launch, cli, context }, '--poll=600');
  await show('hidden');
  await show('visible');
  expect(await askedAfter(300)).toBe(1);
  await expect(field(page, 'Search nodes')).toHaveValue('idle');
  await show('hidden');
  expect(await askedAfter(3600)).toBe(1);
  await show('visible');
  expect(await askedAfter(1)).toBe(2);

  // Only the page's clock has moved on, and figures are dated by when the engine asked the scheduler.
  await expect(page.getByText(/^Asked/)).toContainText('1h ago');
  await page.evaluate(() => (window.fails = true));
  expect(await askedAfter(600)).toBe(3);
  await expect(page.getByRole('alert')).toContainText('Gone');
  await expect(page.getByRole('region', { name: 'Free CPUs' })).toBeVisible();
  await page.setViewportSize({ width: 1024, height: 700 });
  expect(await page.locator('.capacity').evaluate((view) => view.scrollWidth - view.clientWidth)).toBe(0);
  await page.evaluate(() => (window.fails = false));
  await button(page, 'Ask again').press('Enter');
  await expect(page.getByRole('alert')).toBeHidden();
  expect(await askedAfter(1)).toBe(4);
});

test('a cluster that is polled on request is asked only on opening', async ({ launch, cli, context }) => {
  const { show, askedAfter } = await openCapacity({ launch, cli, context }, '--manual');
  await show('hidden');
  await askedAfter(3600);
  await show('visible');
  expect(await askedAfter(3600)).toBe(1);
});
