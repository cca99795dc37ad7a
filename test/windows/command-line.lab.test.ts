// Node for Windows under Wine drives the real Slurm lab. Wine is not Windows: it has no ssh.exe, bash or agent.
import { randomBytes } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { awaitFile, eventually } from '../support/lab-engine.ts';
import { lab } from '../support/lab.ts';
import { asTree, treeOf, writeTree } from '../support/transfers.ts';
import { windowsPath, windowsUser } from '../support/wine.ts';

const crlf = (...lines) => `${lines.join('\r\n')}\r\n`;
let user;
let added;

beforeAll(async () => {
  user = windowsUser();
  mkdirSync(join(user.profile, '.ssh'));
  copyFileSync(lab.identityFile, join(user.profile, '.ssh', 'id_ed25519'));
  const where = ['--host', 'ada@127.0.0.1', '--port', String(lab.sshPort)];
  added = await user.json('cluster', 'add', 'lab', ...where, '--poll', '5', '--accept-new-host-key');
});
afterAll(() => user.remove());

const write = (files) => writeTree(user.project, files);
const submit = (script, ...options) => user.json('submit', script, '--cluster', 'lab', ...options);

/** A job that prints a line, and another once the test lets it. */
async function gatedJob(name) {
  const workdir = await lab.workdir();
  write({ [`${name}.sh`]: crlf('#!/bin/bash', 'echo début', awaitFile('go'), 'echo fin') });
  const job = await submit(`${name}.sh`, '--workdir', workdir, '--name', name);
  return { ...job, release: () => writeFileSync(join(workdir, 'go'), '') };
}

describe.concurrent('with one engine', () => {
  test('a cluster is added with the key in the profile, by an engine on a named pipe', () => {
    expect(added).toMatchObject({ scheduler: { kind: 'slurm' }, stale: false, host: { user: 'ada' } });
    expect(user.engine().socket).toMatch(/^\\\\\.\\pipe\\/);
    expect(readFileSync(join(user.profile, '.ssh', 'known_hosts'), 'utf8')).toContain(`:${lab.sshPort} ssh-`);
  });

  test('Pageant’s helper, which Wine cannot run, was there and did not hold up the login', async () => {
    expect(existsSync(join(import.meta.dirname, '../../node_modules/ssh2/util/pagent.exe'))).toBe(true);
    const { steps } = await user.json('cluster', 'check', 'lab');
    expect(steps.find(({ step }) => step === 'login').detail).toMatch(/with the built-in client$/);
  });

  test('a CRLF script runs from a path with spaces and accents', async () => {
    write({ 'mon répertoire/été 1.sh': crlf('#!/bin/bash', '#SBATCH --time=3', 'echo "é in ${PWD##*/}"') });
    const job = await submit(windowsPath(join(user.project, 'mon répertoire', 'été 1.sh')));
    expect(await user.json('wait', job.id)).toMatchObject({ state: 'succeeded', limitSeconds: 180 });
    expect((await user.run('logs', job.id)).stdout).toMatch(/^é in .*répertoire\n$/);
  });

  test('a sheet as Excel saves it runs a task per row', async () => {
    write({
      'données/feuille.csv': `\uFEFF${crlf('sample;dose', 'Zoë;1,5', 'b c;2')}`,
      'row.sh': crlf('#!/bin/bash', 'echo "<$sample|$dose>"'),
    });
    const job = await submit('row.sh', '--sheet', String.raw`données\feuille.csv`);
    expect(await user.json('wait', job.id)).toMatchObject({ taskCounts: { succeeded: 2 } });
    expect((await user.run('logs', job.id, '--task', '1')).stdout).toBe('<Zoë|1,5>\n');
  });

  test('a folder goes up and comes down unchanged, and a name that Windows forbids is replaced', async () => {
    const files = { 'entrée/reads.bin': randomBytes(300_000), 'entrée/sous dossier/é.txt': 'a\r\nb\n' };
    write(files);
    const there = await lab.workdir();
    await user.json('files', 'upload', String.raw`.\entrée`, '--cluster', 'lab', '--to', there);
    expect(treeOf(there)).toEqual(asTree(files));

    writeTree(there, { 'entrée/12:30?.log': 'noon' });
    await user.json('files', 'download', `${there}/entrée`, '--cluster', 'lab', '--to', String.raw`retour\1`);
    const back = treeOf(join(user.project, 'retour', '1'));
    const renamed = Object.keys(back).find((name) => name.endsWith('.log'));
    expect(renamed).toMatch(/^entrée\/12[^:]+30[^?]+\.log$/);
    expect(back).toEqual({ ...asTree(files), [renamed]: 'noon' });
  });

  test('a workflow in a CRLF file runs its script, and is then cached', async () => {
    const name = `flux ${randomBytes(4).toString('hex')} é`;
    writeTree(join(user.project, name), {
      'workflow.yaml': crlf(
        'steps:',
        '  map: { run: ./scripts/map.sh "$sample", foreach: samples.csv }',
        '  report: { run: cat a.out b.out, needs: [map] }',
      ),
      // Windows has no mode that marks this as a program.
      'scripts/map.sh': '#!/bin/bash\necho "mapped $1" >"$1.out"\n',
      'samples.csv': crlf('sample', 'a', 'b'),
    });
    const run = () => user.json('run', `${name}\\workflow.yaml`, '--cluster', 'lab', '--wait');
    const steps = (cached) => ['map', 'report'].map((step) => ({ name: step, state: 'succeeded', cached }));
    expect(await run()).toMatchObject({ state: 'succeeded', steps: steps(false) });
    expect(await run()).toMatchObject({ state: 'succeeded', steps: steps(true) });
  });

  test('a log is followed until its job ends', async () => {
    const job = await gatedJob('followed');
    const following = user.start('logs', job.id, '--follow');
    await eventually(() => expect(following.printed().stdout).toBe('début\n'));
    job.release();
    expect(await following.ended).toMatchObject({ status: 0, stdout: 'début\nfin\n' });
  });

  test('the lack of bash here is told only to someone who asks for this computer', async () => {
    expect(await user.run('jobs')).toMatchObject({ status: 0, stderr: '' });
    expect((await user.run('jobs', '--cluster', 'local')).stderr).toContain('neither Git Bash nor WSL');
  });
});

test('the served page shows a job, which outlives a killed engine and a restart', async () => {
  const server = user.start('serve', '--json');
  const job = await gatedJob('overnight');
  const { address } = await eventually(() => JSON.parse(server.printed().stdout));
  const browser = await chromium.launch({ executablePath: process.env.JOBDECK_TEST_BROWSER });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(address);
  await page.getByLabel('Search jobs').fill(job.schedulerId);
  const shows = (state) =>
    eventually(async () => {
      const rows = await page.getByRole('row').filter({ hasText: 'overnight' }).allInnerTexts();
      expect(rows, server.printed().stderr).toEqual([expect.stringContaining(state)]);
    });
  await shows('Running');

  const { pid } = user.engine();
  expect(await user.node('-e', `process.kill(${pid})`).ended).toMatchObject({ status: 0 });
  job.release();
  await shows('Succeeded');
  expect(await user.json('quit')).toEqual({ stopped: true });
  expect((await server.ended).status).toBe(0);

  expect(await user.json('show', job.id)).toMatchObject({ state: 'succeeded', schedulerId: job.schedulerId });
  expect((await user.run('logs', job.id)).stdout).toBe('début\nfin\n');
});
