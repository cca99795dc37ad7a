import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { button, details, expectAccessible, field, fill, row, test } from './support/fixtures.ts';
import { checks } from './support/form.ts';

const { expect } = test;

test('a grant is counted, warned of and priced against, and a full quota leads to the disks', async ({
  launch,
  cli,
  home,
}) => {
  const { page } = await launch();
  const dialog = page.getByRole('dialog', { name: 'Allocations and disk' });
  const cost = page.getByRole('region', { name: 'Cost' });
  writeFileSync(join(home, 'job.sh'), 'sleep 2; echo Disk quota exceeded >&2; exit 1');
  await cli.json('submit', 'job.sh', '--name', 'writer');

  await row(page, 'writer').click();
  await button(details(page), 'Show disk quotas').click();
  await expect(dialog.getByRole('listitem').first()).toContainText(/Home.*Whole file system.* of /);

  await dialog.getByText('Hours', { exact: true }).click();
  await expect(dialog).toContainText('holds no limit on hours');
  await button(dialog, 'Enter a grant').click();
  const grant = dialog.getByRole('form', { name: 'Grant' });
  await fill(grant, { Hours: '0.0001', 'First day': '2020-01-01', 'Last day': '2019-12-31' });
  await button(grant, 'Save the grant').click();
  await expect(grant.getByRole('alert')).toContainText('The last day must not lie before the first');
  await field(grant, 'Last day').fill('2099-12-31');
  await button(grant, 'Save the grant').click();
  await expect(dialog.getByRole('listitem')).toContainText('Used up');
  await expectAccessible(page);
  await page.keyboard.press('Escape');

  await page.getByRole('navigation', { name: 'Main' }).getByRole('button', { name: 'Overview' }).click();
  await expect(page.getByRole('region', { name: 'Needs you' })).toContainText(/Your grant.*Used up/);

  const [{ id }] = (await cli.json('allocation')).allocations;
  expect(await cli.json('grant', 'edit', id, '--hours', '100')).toMatchObject({
    limitHours: 100,
    resource: 'cpu',
  });
  await button(page, 'New job').click();
  await field(page, 'Script').fill('true');
  await field(page, 'Walltime').fill('2h');
  await expect(cost).toContainText(/Costs at most 2 CPU hours. Your grant has 100 of 100 CPU hours left/);
  await field(page, 'Walltime').fill('200h');
  await expect(checks(page)).toContainText('and this can take 200');
  expect((await cli.json('submit', '--dry-run', '--time', '200h', 'job.sh')).cost).toMatchObject({
    hours: { cpu: 200 },
    warnings: [expect.stringContaining('and this can take 200')],
  });
});
