import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { fromCondaForge } from '../support/conda-forge.ts';
import { lab } from '../support/lab.ts';
import { button, details, expectAccessible, field, row, test } from './support/fixtures.ts';
import { openTab } from './support/form.ts';

const { expect } = test;
const SUBMITIT = fromCondaForge('submitit', 'python');
const SNAKEMAKE = '/tmp/jobdeck-lab-snakemake';
const RUN_MS = 400_000;

const SNAKEFILE = `rule all:
    input: expand("aligned/{sample}.txt", sample=["liver", "lung"])

rule align:
    output: "aligned/{sample}.txt"
    log: "logs/{sample}.log"
    shell: "cat {wildcards.sample}.fq 2>{log} >{output}"
`;

const PROFILE = 'cluster: sbatch --time 10 --mem 500\nscheduler: greedy\nkeep-going: true\n';

const sweep = (name) => `import submitit
executor = submitit.AutoExecutor(folder="submitit")
executor.update_parameters(name="${name}", timeout_min=10)
executor.map_array(int, ["1", "two"])
`;

test('real runs of Snakemake and submitit are one pipeline each', async ({ launch, cli }) => {
  test.skip(!SUBMITIT.isAvailable, 'it needs micromamba');
  test.setTimeout(900_000);
  const [workdir] = await Promise.all([
    lab.workdir(),
    SUBMITIT.install(),
    promisify(execFile)('bash', [join(import.meta.dirname, '../lab/snakemake-lab'), SNAKEMAKE]),
  ]);
  const name = basename(workdir);
  mkdirSync(join(workdir, 'profile'));
  const files = {
    Snakefile: SNAKEFILE,
    'profile/config.yaml': PROFILE,
    'liver.fq': '',
    'sweep.py': sweep(name),
  };
  for (const [path, text] of Object.entries(files)) writeFileSync(join(workdir, path), text);

  const { page } = await launch();
  const setup = `export PATH=${SNAKEMAKE}/bin:$PATH`;
  await cli.json(
    'cluster',
    'add',
    'lab',
    '--host',
    'lab',
    '--ssh-config',
    lab.sshConfigFile,
    '--poll',
    '20',
    '--setup',
    setup,
  );
  await lab.terminal(`cd ${workdir} && ${SUBMITIT.prefix}/bin/python sweep.py`);
  const place = ['--cluster', 'lab', '--workdir', workdir, '--time', '20m', '--memory', '1G'];
  const head = await cli.json('template', 'submit', 'Snakemake', 'PROFILE=profile', ...place);

  // Other tests' jobs are in the list too.
  await field(page, 'Search jobs').fill(name);
  const [snakemake, submitit] = [row(page, `Snakemake ${name}`), row(page, `submitit ${name}`)];
  await expect(snakemake).toContainText('Failed', { timeout: RUN_MS });
  await expect(submitit).toContainText('Failed', { timeout: RUN_MS });
  await expect(submitit).toContainText('1 failed · 1/2');
  await expect(page.getByRole('table', { name: 'Jobs' }).locator('tbody tr')).toHaveCount(2);

  const panel = page.getByRole('region', { name: 'Pipeline' });
  await button(snakemake, `Steps of Snakemake ${name}`).click();
  await expect(row(page, 'align')).toContainText('1 failed · 1/2');
  await button(snakemake, `Snakemake ${name}`).click();
  await expect(panel).toContainText('sample=lung');
  await expect(panel).toContainText('cat: lung.fq: No such file or directory');
  await expectAccessible(page);
  await button(panel, 'The run’s log').click();
  await expect(page.getByRole('dialog')).toContainText('Exiting because a job execution failed');
  await page.keyboard.press('Escape');
  await button(panel, 'Head job').click();
  await expect(details(page)).toContainText(head.id);
  await openTab(page, 'Details');
  await details(page)
    .getByRole('button', { name: /^Snakemake .*, head job$/ })
    .click();
  await expect(panel).toContainText('sample=lung');

  await button(submitit, `submitit ${name}`).click();
  await expect(panel).toContainText("invalid literal for int() with base 10: 'two'");
  await button(panel, 'Ungroup').click();
  await expect(row(page, `${name} ×2`)).toBeVisible();
  await button(page, 'More').click();
  await page.getByRole('menuitem', { name: `Group submitit ${name} again` }).click();
  await expect(submitit).toBeVisible();

  const { pipelines } = await cli.json('pipelines', '--cached');
  const ours = pipelines.filter(({ folder }) => folder?.startsWith(workdir));
  const counts = { succeeded: 1, failed: 1 };
  expect(ours.toSorted((a, b) => a.tool.localeCompare(b.tool))).toMatchObject([
    {
      tool: 'snakemake',
      folder: workdir,
      state: 'failed',
      isGuess: false,
      steps: [{ name: 'align', counts }, { name: 'all' }],
    },
    { tool: 'submitit', state: 'failed', isGuess: false, steps: [{ name, counts }] },
  ]);
});
