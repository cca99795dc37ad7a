import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AxeBuilder } from '@axe-core/playwright';
import { test as base, expect } from '@playwright/test';
import { commandLineFor } from '../../support/cli.ts';
import '../../support/pace.ts';
import { launchDesktop } from './desktop.ts';

export const test = base.extend({
  /** A new user's home folder, with the data folder inside it. */
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads the fixtures needed from this pattern
  home: async ({}, provide) => {
    const home = realpathSync(mkdtempSync(join(tmpdir(), 'jobdeck-e2e-')));
    Object.assign(process.env, { HOME: home, USERPROFILE: home, JOBDECK_HOME: join(home, 'data') });
    delete process.env.SSH_AUTH_SOCK;
    await provide(home);
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  },
  cli: async ({ home }, provide) => {
    const cli = commandLineFor(join(home, 'data'), { cwd: home });
    await provide(cli);
    await cli.run('quit');
  },
  /** An exception in a page, or a breach of its content policy, fails the test. */
  context: async ({ context }, provide) => {
    const errors = [];
    context.on('weberror', (error) => errors.push(error.error().message));
    context.on(
      'console',
      (message) => message.text().includes('Content Security Policy') && errors.push(message.text()),
    );
    await provide(context);
    expect(errors).toEqual([]);
  },
  launch: async ({ context, cli: _quitLast }, provide) => {
    const apps = [];
    await provide(async (system) => {
      apps.push(await launchDesktop(context, system));
      return apps.at(-1);
    });
    for (const app of apps) await app.quit();
  },
});

export const button = (scope, name) => scope.getByRole('button', { name, exact: true });
export const field = (scope, label) =>
  scope.getByLabel(label, { exact: true }).and(scope.locator('input, select, textarea, [contenteditable]'));
export const table = (page) => page.getByRole('table', { name: 'Jobs' });
export const row = (page, name) =>
  table(page)
    .getByRole('row')
    .filter({ has: button(page, name) });
export const details = (page) => page.getByRole('region', { name: 'Job details' });

export async function openLocalSettings(page) {
  await page
    .getByRole('navigation')
    .getByRole('button', { name: /^This computer/ })
    .click();
  await page
    .getByRole('main')
    .getByRole('button', { name: /settings/i })
    .click();
  return page.getByRole('dialog', { name: 'Settings of This computer' });
}

export async function fill(scope, values) {
  for (const [label, value] of Object.entries(values)) {
    const input = field(scope, label);
    if (await input.evaluate(({ isContentEditable }) => isContentEditable)) {
      // The editor keeps a selection of its own, and may put that back after Playwright's fill has selected all.
      await input.press('ControlOrMeta+a');
      await input.page().keyboard.insertText(value);
    } else await input.fill(value);
  }
}

export async function expectAccessible(page) {
  // Contrast is measured on screen, so fades must be over.
  await page.waitForFunction(() =>
    document
      .getAnimations()
      .every(
        (animation) =>
          animation.playState !== 'running' || animation.effect.getTiming().iterations === Infinity,
      ),
  );
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect(
    serious.map(
      ({ id, nodes }) =>
        `${id}: ${nodes.map(({ html, failureSummary }) => `${html} ${failureSummary}`).join('\n')}`,
    ),
  ).toEqual([]);
}

export async function expectAccessibleInBothThemes(page) {
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator('html')).toHaveAttribute('data-mantine-color-scheme', colorScheme);
    await expectAccessible(page);
  }
}
