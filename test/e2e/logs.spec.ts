import { appendFileSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { button, details, expectAccessible, test } from './support/fixtures.ts';
import { openTab } from './support/form.ts';

const { expect } = test;
const steps = (from, to) =>
  Array.from({ length: to - from }, (_, at) => `step ${from + at} of the run\n`).join('');

test('a log is followed in colour, searched, paged, downloaded, and opened at 5 GB', async ({
  launch,
  cli,
  home,
}) => {
  const { page } = await launch();
  writeFileSync(join(home, 'live.sh'), 'echo started; until [ -e gate ]; do sleep 0.2; done');
  const job = await cli.json('submit', 'live.sh', '--time', '5m');
  await button(page, 'live.sh').click();
  await page.getByRole('tab', { name: 'Log' }).click();
  const log = page.getByRole('log');
  await expect(log).toHaveText('started');
  const path = await page.locator('.log-path').textContent();
  const line = (text) => log.getByText(text, { exact: true });
  const endsWith = async (text) => {
    appendFileSync(path, `\x1b[1m${text}\x1b[0m\n`);
    await expect(line(text)).toBeInViewport();
  };

  await test.step('colours are readable in both themes', async () => {
    const colours = [0, 1, 2, 3, 4, 5, 6, 7].map(
      (code) => `\x1b[3${code}mtext${code}\x1b[4${code}m tinted\x1b[0m\n`,
    );
    appendFileSync(path, `${colours.join('')}<a href="x">plain</a>\x01\n`);
    await expect(line('text1')).toHaveClass('log-red');
    await expect(log.locator('a')).toHaveCount(0);
    for (const colorScheme of ['dark', 'light']) {
      await page.emulateMedia({ colorScheme });
      await expect(page.locator('html')).toHaveAttribute('data-mantine-color-scheme', colorScheme);
      await expectAccessible(page);
    }
  });

  await test.step('a search reaches what is not on screen', async () => {
    appendFileSync(
      path,
      `${steps(0, 9000)}CUDA Error 1\n${steps(9000, 18_000)}cuda error 2\n${steps(18_000, 27_000)}`,
    );
    await endsWith('the end');
    await expect(log).not.toContainText('CUDA');
    await page.keyboard.press('Control+f');
    await page.keyboard.type('cuda error\n');
    await expect(page.getByRole('search').getByRole('status')).toHaveText('2 lines');
    await expect(line('CUDA Error')).toBeInViewport();
    await page.keyboard.press('Enter');
    await expect(line('cuda error')).toBeInViewport();

    appendFileSync(path, 'Cuda error 3\n');
    await page.keyboard.press('Enter');
    await expect(page.getByRole('search').getByRole('status')).toHaveText('3 lines');
    await expect(line('Cuda error')).toBeInViewport();
    const match = (name) => button(page.getByRole('search'), name);
    await match('Cuda error 3').press('ArrowUp');
    await expect(match('cuda error 2')).toBeFocused();
    await match('Cuda error 3').click();
    await page.keyboard.press('ArrowDown');
    await expect(match('CUDA Error 1')).toBeFocused();
    await page.keyboard.press('ArrowDown');
    await expect(line('cuda error')).toBeInViewport();

    await page.keyboard.press('Escape');
    await expect(page.getByRole('search')).toBeHidden();
    await button(page, 'Go to start').press('Enter');
    await expect(page.locator('.log-scroller')).toBeFocused();
    await expect(line('text1')).toBeInViewport();
    await button(page, 'Jump to end').click();
    await endsWith('followed again');
  });

  await test.step('earlier lines come on demand, and new ones leave the reader’s place alone', async () => {
    await expect(log).not.toContainText('step 22000 ');
    await button(page, 'Show earlier').click();
    await expect(log).toContainText('step 22000 ');
    appendFileSync(path, 'meanwhile\n');
    await expect(log).toContainText('meanwhile');
    await expect(log.locator('[data-spot]')).toBeInViewport();
    await button(page, 'Jump to end').click();
  });

  await test.step('the download is the whole file', async () => {
    await button(page, 'Download the log').click();
    await button(page, 'Download here').click();
    await expect(details(page)).toContainText('Copied 1 file');
    expect(readFileSync(join(home, path.split('/').at(-1))).equals(readFileSync(path))).toBe(true);
  });

  await test.step('truncation is told, and size does not matter', async () => {
    writeFileSync(path, 'anew\n');
    await expect(log).toHaveText('anew');
    await expect(details(page)).toContainText('cut short or written anew');
    await button(page, 'Close details').click();
    truncateSync(path, 5 * 2 ** 30);
    await button(page, 'live.sh').click();
    await openTab(details(page), 'Log');
    await endsWith('after the gap');
    await expect(details(page)).toContainText('5 GB before this');
  });
  await cli.run('cancel', job.id);
});
