import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fromCondaForge } from '../support/conda-forge.ts';
import { lab } from '../support/lab.ts';
import { button, details, expectAccessible, field, fill, test } from './support/fixtures.ts';
import { cancelRunningJob } from './support/job-page.ts';

const { expect } = test;
const JUPYTER = fromCondaForge('jupyterlab', 'jupyter-lab');

/** The server, its page and its kernel are each slow to start beside the other tests. */
const JUPYTER_MS = 240_000;

const notebook = (source) =>
  JSON.stringify({
    nbformat: 4,
    nbformat_minor: 4,
    metadata: { kernelspec: { name: 'python3', display_name: 'Python 3' } },
    cells: [{ cell_type: 'code', source, metadata: {}, outputs: [], execution_count: null }],
  });

test('JupyterLab runs a cell on the node, and a shell opens in its job, all on one login', async ({
  launch,
  cli,
  home,
  browser,
}) => {
  test.skip(!JUPYTER.isAvailable, 'it needs micromamba');
  test.setTimeout(900_000);
  const [workdir] = await Promise.all([lab.workdir(), JUPYTER.install()]);
  writeFileSync(
    join(workdir, 'where.ipynb'),
    notebook('import os; print("in job", os.environ["SLURM_JOB_ID"])'),
  );
  // An address of its own tells this test's logins from those of the others in the server's log.
  const address = `127.19.${randomInt(256)}.${randomInt(1, 255)}`;
  const config = join(home, 'config');
  writeFileSync(config, `${readFileSync(lab.sshConfigFile, 'utf8')}  BindAddress ${address}\n`);
  const { page, electron } = await launch();
  await cli.json('cluster', 'add', 'lab', '--host', 'lab', '--ssh-config', config, '--poll', '20');

  await button(page, 'New session').click();
  const dialog = page.getByRole('dialog', { name: 'New session' });
  await dialog.getByRole('radio', { name: /^JupyterLab/ }).click();
  await fill(dialog, { Time: '20m', Memory: '1G', 'Working folder': workdir });
  await button(dialog, 'Start session').click();
  await expect(dialog.getByRole('alert')).toContainText('jupyter-lab was not found on lab');
  await expectAccessible(page);
  await field(dialog, 'Environment').fill(JUPYTER.prefix);
  await button(dialog, 'Start session').click();

  await button(details(page), 'Connect').click({ timeout: JUPYTER_MS });
  await expect(details(page)).toContainText(/\dm( \d+s)? left/);
  await expect.poll(() => electron.openedOutside).toHaveLength(1);
  const [job] = (await cli.json('session', 'list')).sessions;
  const tab = await browser.newPage();
  tab.setDefaultTimeout(JUPYTER_MS);
  const signIn = (await tab.goto(electron.openedOutside[0])).url();
  await tab.locator('.jp-DirListing-item', { hasText: 'where.ipynb' }).dblclick();
  await tab.getByText('Python 3 (ipykernel) | Idle').waitFor();
  await tab.locator('.jp-Cell .cm-content').press('Shift+Enter');
  await expect(tab.locator('.jp-OutputArea-output')).toHaveText(`in job ${job.schedulerId}`);
  await tab.close();

  const secret = new URL(signIn).searchParams.get('token');
  const { stdout: log } = await cli.run('logs', job.id);
  expect(secret).toHaveLength(48);
  expect(log).toContain('Jupyter Server');
  const seen = [
    log,
    execFileSync('ps', ['-eww', '-o', 'args'], { maxBuffer: 2 ** 28 }),
    await lab.admin('scontrol', 'show', 'job', job.schedulerId),
  ];
  expect(seen.join('\n')).not.toContain(secret);

  await button(details(page), 'Open a terminal').click();
  await page.getByRole('menuitem', { name: 'Inside the job' }).click();
  const terminals = page.getByRole('region', { name: 'Terminals' });
  await expect(terminals).toContainText('ada@');
  await page.keyboard.type('echo "job $SLURM_JOB_ID."; cat -v\n');
  await expect(terminals).toContainText(`job ${job.schedulerId}.`);
  // These are the shell's, though the app has a use for them too.
  for (const key of ['Control+k', 'Escape', 'Enter']) await page.keyboard.press(key);
  await expect(terminals).toContainText('^K^[');
  await page.keyboard.press('Control+c');
  await page.keyboard.press('Control+j');
  await expect(terminals).toBeHidden();
  await page.keyboard.press('Control+j');
  await expect(terminals).toContainText('^C');

  await cancelRunningJob(page);
  await expect(button(terminals, 'Open again')).toBeVisible();
  const logins = readFileSync(join(lab.folder, 'log', 'sshd.out'), 'utf8').split(
    `Accepted publickey for ada from ${address} `,
  );
  expect(logins.length - 1).toBe(1);
});
