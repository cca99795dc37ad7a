import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { randomKey } from '../../shared/model/request.ts';
import { lab } from '../support/lab.ts';
import { startRelay } from '../support/relay.ts';
import { treeOf, writeTree } from '../support/transfers.ts';
import { button, details, expectAccessible, field, test } from './support/fixtures.ts';
import { openPart } from './support/job-page.ts';

const { expect } = test;

async function goTo(scope, path) {
  await button(scope, 'Type a path').click();
  await field(scope, 'Path').fill(path);
  await field(scope, 'Path').press('Enter');
  await expect(scope.getByRole('navigation', { name: 'Folder' })).toHaveAttribute('title', path);
}

test('files go to and from a cluster in the app, with a job, and from the command line', async ({
  launch,
  cli,
  home,
}) => {
  const relay = await startRelay(lab, home);
  const workdir = await lab.workdir();
  const laptop = writeTree(join(home, 'project'), {
    'samples.csv': 'new',

    'count.sh': '#!/bin/bash\nwc -c <reads.bin >count.txt\n',
  });
  writeTree(workdir, { 'samples.csv': 'old' });
  writeTree(home, { 'reads.bin': randomBytes(4_000_000) });
  const { page } = await launch();
  await page.getByLabel('Main').waitFor();
  const { host, sshConfigFile } = relay.connection;
  await cli.json(
    'cluster',
    'add',
    'Lab',
    '--host',
    host,
    '--ssh-config',
    sshConfigFile,
    '--poll',
    '5',
    '--accept-new-host-key',
  );
  const [main, picker] = [page.getByRole('main'), page.getByRole('dialog')];
  const latest = page.getByRole('list', { name: 'Transfers' }).getByRole('listitem').first();

  await test.step('an upload asks before it replaces', async () => {
    await button(page, 'Files').click();
    await goTo(main, workdir);
    await button(page, 'Upload…').click();
    await goTo(picker, laptop);
    await field(picker, 'Choose samples.csv').check();
    await field(picker, 'Choose count.sh').check();
    await expectAccessible(page);
    await button(picker, 'Upload').click();
    await expect(latest).toContainText('already has a different samples.csv');
    expect(treeOf(workdir)).toEqual({ 'samples.csv': 'old' });
    await button(latest, 'Replace').click();
    await button(page, 'Replace 1 file').click();
    await expect(button(main, 'count.sh')).toBeVisible();
    expect(treeOf(workdir)['samples.csv']).toBe('new');
  });

  await test.step('a dropped file shows its progress, waits out a cut link, and is cancelled', async () => {
    relay.throttle(50_000);
    const dataTransfer = await page.evaluateHandle(
      (path) => {
        const dropped = new DataTransfer();
        dropped.items.add(new File([], path));
        return dropped;
      },
      join(home, 'reads.bin'),
    );
    await page.locator('.drop-zone').dispatchEvent('drop', { dataTransfer });
    await expect(latest).toContainText(/KB of 3\.8 MB, .*\/s, .* left/);
    await expectAccessible(page);
    relay.block();
    await expect(latest).toContainText('Waiting until Lab can be reached');
    await button(latest, 'Cancel transfer').click();
    await expect(latest).toContainText('Cancelled');
    relay.mend();
    await expect.poll(() => readdirSync(workdir).toSorted()).toEqual(['count.sh', 'samples.csv']);
  });

  await test.step('a download goes to the chosen folder', async () => {
    await field(main, 'Choose samples.csv').check();
    await button(page, 'Download…').click();
    await goTo(picker, home);
    await button(picker, 'Download here').click();
    await expect(latest).toContainText('Copied 1 file');
    expect(readdirSync(home)).toContain('samples.csv');
  });

  await test.step('a job’s details show its upload and its fetched outputs', async () => {
    const command =
      'submit project/count.sh --cluster Lab --time 2m --input reads.bin --output count.txt --fetch-to results';
    const name = `count-${randomKey()}`;
    const submitting = cli.json(...command.split(' '), '--workdir', workdir, '--name', name);
    await page.getByRole('button', { name: /^All jobs/ }).click();
    await field(page, 'Search jobs').fill(name);
    await button(page, name).click();
    await expect(
      details(page).getByRole('region', { name: 'Inputs' }).getByRole('progressbar'),
    ).toBeAttached();
    relay.throttle(null);
    const job = await submitting;
    await openPart(page, 'Files');
    await expect(details(page).getByRole('region', { name: 'Outputs' })).toContainText('Copied 1 file');
    await expectAccessible(page);
    expect(treeOf(join(home, 'results'))).toEqual({ 'count.txt': '4000000\n' });

    writeTree(home, { 'results/count.txt': 'edited' });
    expect(await cli.run('files', 'fetch', job.id)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('--overwrite'),
    });
    expect(await cli.json('files', 'fetch', job.id, '--overwrite')).toMatchObject({
      state: 'done',
      files: 1,
    });
  });

  await test.step('the command line lists, uploads and downloads', async () => {
    await cli.json('files', 'upload', 'results', '--cluster', 'Lab', '--to', workdir);
    expect((await cli.run('files', 'ls', workdir, '--cluster', 'Lab')).stdout).toMatch(/ results\/\n/);
    await cli.json('files', 'download', `${workdir}/results`, '--cluster', 'Lab', '--to', 'back');
    expect(treeOf(join(home, 'back'))).toEqual({ 'results/count.txt': '4000000\n' });
  });
  relay.close();
});
