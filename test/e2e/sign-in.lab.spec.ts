import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createConnection } from 'node:net';
import { join } from 'node:path';
import { lab } from '../support/lab.ts';
import { freePort, PASSWORD, startSshd } from '../support/sshd.ts';
import { button, details, expectAccessible, field, fill, row, test as base } from './support/fixtures.ts';
import { cancelRunningJob, openPart } from './support/job-page.ts';

const test = base.extend({
  /** A server that the user's own ~/.ssh/config reaches as `nova`. */
  serve: async ({ home }, provide) => {
    const endings = [];
    await provide(async (options) => {
      const server = await startSshd((ending) => endings.push(ending), options);
      mkdirSync(join(home, '.ssh'));
      writeFileSync(join(home, '.ssh', 'config'), server.entry('nova'));
      return server;
    });
    endings.forEach((ending) => ending());
  },
});
const { expect } = test;

async function connect(page, client) {
  await button(page, 'Add cluster').click();
  await page.getByRole('option', { name: 'nova' }).click();
  await expect(page.getByText(/^grace@127\.0\.0\.1:\d+$/)).toBeVisible();
  await button(page, 'Connection options').click();
  await field(page, 'SSH client').selectOption(client);
  await field(page, 'Scheduler').selectOption('No scheduler');
  await button(page, 'Connect').click();
}

const greetingAt = async (port) => (await createConnection(Number(port), '127.0.0.1').toArray()).join('');

async function answer(page, label, text) {
  await page.getByLabel(label).and(page.locator('input')).fill(text);
  await button(page, 'Continue').click();
}

for (const client of ['Built in', 'System OpenSSH']) {
  test(`${client}: host key, password and code are asked in the app, and a lost login waits for Sign in`, async ({
    launch,
    serve,
    home,
  }) => {
    const server = await serve({
      settings: ['KbdInteractiveAuthentication yes', 'PubkeyAuthentication no'],
      factors: ['password', 'menu', 'code'],
    });
    server.write('known_hosts', '');
    const { page } = await launch();
    await connect(page, client);
    await button(page, 'Trust this host').click();
    const prompt = page.getByRole('dialog', { name: 'Sign in as grace on 127.0.0.1' });
    await button(prompt, 'Cancel').click();
    const steps = page.getByRole('list', { name: 'Connection check' });
    await expect(steps.getByLabel('Host key: passed')).toBeVisible();
    await expect(steps.getByLabel('Login: failed')).toBeVisible();

    await button(page, 'Connect').click();
    await page.getByLabel('Keep it in this computer’s keychain').check();
    await answer(page, /^Password$/, PASSWORD);
    await expect(prompt).toContainText('1. Push to your phone');
    await expect(prompt.getByRole('checkbox')).toHaveCount(0);
    await expectAccessible(page);
    await answer(page, /One-time password/, server.nextCode());
    await expect(page.getByRole('heading', { name: 'No jobs on nova' })).toBeVisible();
    expect(readFileSync(join(home, 'data', 'secrets.json'), 'utf8')).not.toContain(PASSWORD);

    await button(page, 'Submit a job').click();
    await fill(page, { Name: 'long', Script: 'sleep 120' });
    await button(page, 'Submit to nova').click();
    await expect(row(page, 'long').locator('.state')).toHaveText('Running');
    server.cutLogins();
    await expect(page.getByText(/nova is stale: last checked/)).toBeVisible();
    await expect(row(page, 'long').locator('.state')).toHaveText('Running?');
    await button(page, 'Sign in').click();
    await answer(page, /One-time password/, server.nextCode());
    await expect(row(page, 'long').locator('.state')).toHaveText('Running');
    await cancelRunningJob(page);
    await expect(row(page, 'long')).toContainText('Cancelled');

    await button(page, 'Cluster settings').click();
    await button(page, 'Check connection').click();
    await expect(steps.getByLabel(/: passed$/)).toHaveCount(6);
    await button(page, 'Forget it').click();
    await expect(button(page, 'Forget it')).toBeHidden();
    expect(server.logins()).toBe(2);
  });
}

test('where the system has no keyring, keeping a password is not offered', async ({ launch, serve }) => {
  await serve({ settings: ['PasswordAuthentication yes', 'PubkeyAuthentication no'] });
  const { page } = await launch({ keyring: 'none' });
  await connect(page, 'Choose for me');
  const prompt = page.getByRole('dialog', { name: /^Sign in as/ });
  await expect(prompt.getByLabel('Password', { exact: true })).toBeVisible();
  await expect(prompt.getByRole('checkbox')).toHaveCount(0);
});

test('a keyring that stays locked keeps nothing, and is not opened before the user asks', async ({
  launch,
  serve,
  home,
}) => {
  await serve({ settings: ['PasswordAuthentication yes', 'PubkeyAuthentication no'] });
  const { page, electron } = await launch({ keyring: 'locked' });
  await connect(page, 'Choose for me');
  await page.getByLabel('Keep it in this computer’s keychain').check();
  expect(electron.wasKeychainOpened()).toBe(false);
  await answer(page, /^Password$/, PASSWORD);
  await expect(page.getByText(/was not kept. The keyring is missing or locked/)).toBeVisible();
  expect(existsSync(join(home, 'data', 'secrets.json'))).toBe(false);
});

test('a server in a Slurm job is reached on a port of this computer', async ({ launch, cli, home }) => {
  const { page } = await launch();
  const port = await freePort();
  writeFileSync(
    join(home, 'server.sh'),
    `socat -d -d TCP4-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr SYSTEM:'echo job $SLURM_JOB_ID'`,
  );
  await cli.json('cluster', 'add', 'lab', '--host', 'lab', '--ssh-config', lab.sshConfigFile, '--poll', '5');
  const job = await cli.json(
    'submit',
    'server.sh',
    '--cluster',
    'lab',
    '--time',
    '5m',
    '--name',
    `server-${port}`,
  );
  await field(page, 'Search jobs').fill(job.name);
  await button(page, job.name).click();
  await expect(page.getByRole('log')).toContainText('listening');
  await openPart(page, 'Ports');
  await expect(details(page)).toContainText('Runs onlocalhost');
  await fill(page, { 'Port on the node': String(port) });
  await button(page, 'Open port').click();
  const address = await details(page).getByRole('link').getAttribute('href');
  expect(await greetingAt(new URL(address).port)).toBe(`job ${job.schedulerId}\n`);

  const command = cli.start('port', job.id, String(port), '--json');
  const closed = new Promise((resolve) => command.once('close', resolve));
  const { localPort } = JSON.parse(await new Promise((resolve) => command.stdout.once('data', resolve)));
  expect(await greetingAt(localPort)).toBe(`job ${job.schedulerId}\n`);
  await cancelRunningJob(page);
  expect(await closed).toBe(0);
});
