import { join } from 'node:path';
import { randomKey } from '../../shared/model/request.ts';
import { lab } from '../support/lab.ts';
import { gitProject } from '../support/projects.ts';
import { treeOf, writeTree } from '../support/transfers.ts';
import { button, details, expectAccessibleInBothThemes, field, fill, row, test } from './support/fixtures.ts';
import { openPart } from './support/job-page.ts';
import { openTab } from './support/form.ts';

const { expect } = test;

const model = (rate) => `import sys

EPOCHS = 3
RATE = ${rate}


def train():
    loss = 1.0
    for epoch in range(EPOCHS):
        loss *= 1 - RATE
    print(f"rate {RATE}: loss {loss:.3f}")
`;
const PROJECT = {
  'train.sh':
    '#!/bin/bash\n#SBATCH --hold --time=5 --mem=100M\npython3 -Bc "from src.model import train; train()"\n',
  'src/model.py': model('0.1'),
};

test('two queued jobs each run their own code; the one that fails is mended, rerun and compared', async ({
  launch,
  cli,
  home,
}) => {
  const tag = randomKey().slice(0, 4);
  const [first, second] = [`baseline-${tag}`, `higher-rate-${tag}`];
  const workdir = await lab.workdir();
  const project = gitProject({}, writeTree(join(home, 'ml'), PROJECT));
  await expect(lab.terminal(`cat ${project}/train.sh`)).rejects.toThrow(/Permission denied/);
  const { page } = await launch();
  await cli.json('cluster', 'add', 'Lab', '--host', 'lab', '--ssh-config', lab.sshConfigFile, '--poll', '5');
  const shot = (name) =>
    page.screenshot({ path: test.info().outputPath(`${name}.png`), animations: 'disabled' });
  const dialog = page.getByRole('dialog').last();
  const changedLines = dialog.locator('.diff-line:is([data-sign="+"], [data-sign="-"])');

  async function submit(name) {
    await button(page, 'New job').click();
    await field(page, 'Cluster').selectOption('Lab');
    await button(page, 'Open script…').click();
    await page.getByRole('menuitem').first().click();
    // The picker opens where it was last left.
    if (name === first) await dialog.getByText('ml', { exact: true }).dblclick();
    await dialog.getByText('train.sh', { exact: true }).dblclick();
    await expect(field(page, 'Script')).toContainText('python3');
    await button(page, 'Give the job its own copy of a project…').click();
    await fill(page, { 'Project folder': project, Name: name, 'Working folder': workdir });
    await expect(page.getByRole('button', { name: /^Its own copy of ml: \d files.* main / })).toBeVisible();
    await shot('form');
    await button(page, 'Submit to Lab').click();
    await expect(details(page)).toContainText(name);
    await page.getByRole('button', { name: /^All jobs/ }).click();
    await field(page, 'Search jobs').fill(`-${tag}`);
    await expect(row(page, name)).toContainText('Held');
  }
  async function release(name, state) {
    await button(row(page, name), name).click();
    await button(details(page), 'Release').click();
    await expect(row(page, name)).toContainText(state);
    await openTab(details(page), 'Log');
  }

  await submit(first);
  writeTree(project, { 'src/model.py': model('0,5'), 'notes.md': 'Try a higher rate.\n' });
  await submit(second);
  writeTree(project, { 'src/model.py': model('0.5') });
  await release(first, 'Succeeded');
  await expect(details(page)).toContainText('rate 0.1: loss 0.729');
  await release(second, 'Failed');
  await expect(details(page)).toContainText("'int' and 'tuple'");

  await test.step('the rerun lists the edit, and takes it', async () => {
    await button(details(page), 'Rerun…').click();
    await expect(dialog).toContainText('src/model.py has changed.');
    await expectAccessibleInBothThemes(page);
    await shot('rerun');
    await button(dialog, 'Show the diff').click();
    await expect(changedLines).toHaveText(['4-RATE = 0,5', '4+RATE = 0.5']);
    await page.keyboard.press('Escape');
    await field(page, 'The current code').check();
    await button(dialog, 'Rerun').click();
    await release(second, 'Succeeded');
    await expect(details(page)).toContainText('rate 0.5: loss 0.125');
  });

  await test.step('the job shows its code, which can be restored', async () => {
    await openPart(page, 'Code');
    await expect(details(page)).toContainText(
      / on main.*2 uncommitted changesAdded notes.mdChanged src\/model.py/,
    );
    await expectAccessibleInBothThemes(page);
    await button(details(page), 'Compare with…').click();
    await shot('code');
    await page.getByRole('menuitem', { name: /@1/ }).click();
    await expect(changedLines).toHaveText(['4-RATE = 0,5', '4+RATE = 0.5']);
    await page.keyboard.press('Escape');
    await button(details(page), 'Restore to a folder…').click();
    await button(page, 'Restore here').click();
    const folder = /to (.*)\.$/.exec(await page.getByText(/^Restored 3 files/).textContent())[1];
    expect(Object.keys(treeOf(folder)).toSorted()).toEqual(['notes.md', 'src/model.py', 'train.sh']);
  });

  await test.step('any two jobs are compared from the table', async () => {
    for (const name of [second, first]) await row(page, name).getByRole('checkbox').check();
    await button(page, 'Compare').click();
    await button(page, 'Compare code').click();
    await expect(changedLines).toHaveText(['1+Try a higher rate.', '4-RATE = 0.1', '4+RATE = 0.5']);
    await expectAccessibleInBothThemes(page);
    await shot('diff');
  });
});
