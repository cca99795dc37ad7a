import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { button, expectAccessible, field, openLocalSettings, row, test } from './support/fixtures.ts';

const { expect } = test;

test('the folders of ended jobs are measured and cleared, and the jobs stay', async ({
  launch,
  cli,
  home,
}) => {
  const { page } = await launch();
  writeFileSync(join(home, 'greet.sh'), '#!/bin/bash\necho hello\n');
  await cli.json('submit', 'greet.sh');
  await expect(row(page, 'greet.sh')).toContainText('Succeeded');

  const settings = await openLocalSettings(page);
  await expect(field(settings, 'Days to keep job folders')).toHaveValue('90');
  await button(settings, 'Measure').click();
  await expect(settings).toContainText('holds 1 job folder:');
  await expectAccessible(page);
  await page.screenshot({ path: test.info().outputPath('measured.png') });

  await button(settings, 'Clear…').click();
  await button(page, 'Clear folders').click();
  await expect(settings).toContainText('holds 0 job folders:');
  await button(settings, 'Cancel').click();
  await expect(row(page, 'greet.sh')).toContainText('Succeeded');
});
