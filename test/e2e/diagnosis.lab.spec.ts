import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { randomKey } from '../../shared/model/request.ts';
import { generateHistory } from '../support/history.ts';
import { lab } from '../support/lab.ts';
import { button, details, expectAccessibleInBothThemes, field, table, test } from './support/fixtures.ts';

const { expect } = test;

// Over a limit of 100 MB, and with its margin well within twice that.
const TRIAL = `#!/bin/bash
echo "training with rate $rate and batch $batch"
case $rate-$batch in
  *-512) perl -e 'vec($x, 120 * 2**20, 8) = 1; sleep 6' ;;
  1e-1-*) python3 -c 'float("loss is NaN")' ;;
esac
`;

test('why is it waiting, why did it fail, and what should I ask for next time', async ({
  launch,
  cli,
  home,
}) => {
  const [name, late] = ['tune', 'late'].map((word) => `${word}-${randomKey().slice(0, 6)}`);
  const workdir = await lab.workdir();
  writeFileSync(join(home, 'trial.sh'), TRIAL);
  const { page } = await launch();
  await cli.json('cluster', 'add', 'Lab', '--host', 'lab', '--ssh-config', lab.sshConfigFile, '--poll', '5');
  const submit = (...options) =>
    cli.json('submit', 'trial.sh', '--cluster', 'Lab', '--workdir', workdir, '--time', '1h', ...options);
  await submit(
    '--name',
    name,
    '--memory',
    '100M',
    '--param',
    'rate=1e-1,1e-2,1e-3',
    '--param',
    'batch=64,512',
  );
  const waiting = await submit('--name', late, '--scheduler-options=--begin=now+2hours');
  const open = async (jobName) => {
    await button(page, 'Lab')
      .or(page.getByRole('button', { name: /^Lab \d/ }))
      .click();
    await field(page, 'Search jobs').fill(jobName);
    await table(page).getByText(jobName).click();
  };
  const tab = (label) => details(page).getByRole('tab', { name: label });

  await test.step('a waiting job gives its reason and the estimate', async () => {
    await open(late);
    await expect(page.getByRole('region', { name: 'Why it is waiting' })).toContainText(
      /start time.*Expected to start in 1h 5\dm/,
    );
    await expectAccessibleInBothThemes(page);
    await page.screenshot({ path: test.info().outputPath('waiting.png') });
    await cli.json('cancel', waiting.id);
  });

  await test.step('a sweep’s failures are grouped by cause, and guesses are labelled', async () => {
    await open(name);
    await expect(details(page)).toContainText('4 of 6 tasks did not succeed');
    const memory = page.getByRole('region', { name: 'Out of memory' });
    const raised = page.getByRole('region', { name: 'The program raised ValueError' });
    await expect(memory).toContainText('3 tasks');
    await expect(memory).not.toContainText('A guess');
    await expect(raised).toContainText(/A guess.*Traceback.*loss is NaN/s);
    await expectAccessibleInBothThemes(page);
    await page.screenshot({ path: test.info().outputPath('failed.png') });
    await button(memory, 'Show tasks').click();
    await expect(page.getByRole('table', { name: 'Tasks' }).getByRole('row')).toHaveText([
      /batch/,
      /1e-1512/,
      /1e-2512/,
      /1e-3512/,
    ]);
    await button(page, 'One cause').click();
    await page.screenshot({ path: test.info().outputPath('tasks.png') });
  });

  await test.step('one click reruns those that ran out of memory, with more', async () => {
    await tab('Summary').click();
    await button(page, 'Rerun 3 with 200 MB of memory').click();
    await tab('Tasks').click();
    await details(page).getByText('Grid').click();
    await expect(details(page).getByRole('button', { name: /^Task \d · Succeeded/ })).toHaveCount(5);
    await button(page, 'Task 1 · Failed · rate=1e-1 batch=64 · Exit code 1').focus();
    await page.keyboard.press('ArrowRight');
    await expect(button(page, 'Task 2 · Succeeded · rate=1e-1 batch=512')).toBeFocused();
    await expectAccessibleInBothThemes(page);
    await page.screenshot({ path: test.info().outputPath('grid.png') });
    await field(page, 'Filter by parameter').fill('rate=1e-3');
    await expect(details(page).getByText('2 tasks', { exact: true })).toBeVisible();
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      button(page, 'Export tasks as CSV').click(),
    ]);
    expect(readFileSync(await download.path(), 'utf8')).toMatch(
      /\r\n5,1e-3,64,succeeded,.*\r\n6,1e-3,512,succeeded,.*,1[2-5]\d,,,\r\n$/,
    );
    await button(page, 'Rerun…').click();
    await expect(page.getByLabel('Only the 1 task that did not succeed')).toBeChecked();
    await page.screenshot({ path: test.info().outputPath('rerun.png'), animations: 'disabled' });
    await button(page, 'Go back').click();
  });

  await test.step('the form suggests a size from that run, shows its evidence, and asks for it', async () => {
    await button(page, 'New job').click();
    await field(page, 'Cluster').selectOption('Lab');
    const advice = page.getByRole('region', { name: 'Suggested size' });
    await field(page, 'Name').fill(name);
    await button(advice, 'From 1 earlier run').click();
    await expect(page.getByRole('table', { name: 'Earlier runs' })).toContainText(/1[2-5]\d MB of 200 MB/);
    await page.screenshot({ path: test.info().outputPath('advice.png'), animations: 'disabled' });
    await advice.getByRole('button', { name: /^Use \d+m and 200 MB$/ }).click();
    await expect(field(page, 'Walltime')).toHaveValue(/^\dm$/);
    await page.getByRole('tab', { name: 'Exact submission' }).click();
    await expect(page.getByRole('region', { name: 'Submit command' })).toContainText(/--mem=200M/);
    await field(page, 'Name').fill(`${name}-new`);
    await expect(advice).toBeHidden();
  });
});

test('an array under way tells why its other tasks wait, beside why one failed', async ({
  launch,
  cli,
  home,
}) => {
  const name = `slow-${randomKey().slice(0, 6)}`;
  writeFileSync(join(home, 'slow.sh'), '#!/bin/bash\n[ "$n" != 1 ] || exit 3\nsleep 120\n');
  const { page } = await launch();
  await cli.json('cluster', 'add', 'Lab', '--host', 'lab', '--ssh-config', lab.sshConfigFile, '--poll', '5');
  const where = ['--cluster', 'Lab', '--workdir', await lab.workdir()];
  const { id } = await cli.json(
    'submit',
    'slow.sh',
    ...where,
    '--name',
    name,
    '--memory',
    '50M',
    '--param',
    'n=1,2,3',
    '--throttle',
    '1',
  );
  await expect
    .poll(
      async () => (await cli.json('why', id)).state === 'running' && (await cli.json('show', id)).taskCounts,
      { timeout: 60_000 },
    )
    .toEqual({ failed: 1, running: 1, queued: 1 });
  await page.getByRole('button', { name: /^Lab/ }).click();
  await field(page, 'Search jobs').fill(name);
  await table(page).getByText(name).click();
  await expect(page.getByRole('region', { name: 'Exit code 3' })).toContainText('1 task');
  await expect(page.getByRole('region', { name: 'Why it is waiting' })).toContainText(
    /limit of running tasks/,
  );
  await page.screenshot({ path: test.info().outputPath('both.png') });
  expect((await cli.json('why', id)).waiting.reason).toMatch(/limit of running tasks/);
  await cli.json('cancel', id);
});

test('a failed job from a terminal opens as a copy with more memory', async ({ launch, cli }) => {
  const name = `greedy-${randomKey().slice(0, 6)}`;
  const workdir = await lab.workdir();
  const { page } = await launch();
  await cli.json('cluster', 'add', 'Lab', '--host', 'lab', '--ssh-config', lab.sshConfigFile, '--poll', '5');
  await lab.terminal(
    `cd ${workdir}; printf '%s\\n' '#!/bin/bash' '[ $SLURM_ARRAY_TASK_ID = 1 ] && exit' 'echo MemoryError' 'seq -f "closing shard %g" 9' 'exit 1' >run.sh; sbatch -J ${name} --mem=100M -c 4 -a 1-2 run.sh sampleA 42`,
  );
  await page.getByRole('button', { name: /^Lab/ }).click();
  await field(page, 'Search jobs').fill(name);
  await expect(table(page)).toContainText('Failed');
  await table(page).getByText(name).click();
  await expect(page.getByRole('region', { name: 'Out of memory' })).toContainText(
    /MemoryError.*The end of the log.*shard 9/s,
  );
  await page.screenshot({ path: test.info().outputPath('outside.png') });
  // Only accounting has the command line, and it may hear of a job some seconds after its end.
  await expect.poll(() => lab.terminal(`sacct -nXP --name=${name} -o SubmitLine`)).toContain('sampleA 42');
  await button(page, 'Edit a copy of 1 task with 200 MB of memory').click();
  await page.getByRole('tab', { name: 'Exact submission' }).click();
  await expect(page.getByRole('region', { name: 'Submit command' })).toContainText(
    /--cpus-per-task=4.*--mem=200M.*sampleA 42/s,
  );
  await expect(page.getByText(/could not be recovered/)).toBeVisible();
  await page.screenshot({ path: test.info().outputPath('copy.png'), animations: 'disabled' });
});

test('a moved log can be chosen, and an earlier attempt has its log', async ({ launch, cli, home }) => {
  const [moved, retried] = ['moved', 'retried'].map((word) => `${word}-${randomKey().slice(0, 6)}`);
  const workdir = await lab.workdir();
  writeFileSync(
    join(home, 'resume.sh'),
    '#!/bin/bash\n[ -e saved ] && exit\necho began; : >saved; sleep 4; exit 3\n',
  );
  const { page } = await launch();
  await cli.json('cluster', 'add', 'Lab', '--host', 'lab', '--ssh-config', lab.sshConfigFile, '--poll', '5');
  await cli.json(
    'submit',
    'resume.sh',
    '--cluster',
    'Lab',
    '--workdir',
    workdir,
    '--name',
    retried,
    '--retries',
    '1',
  );
  await lab.terminal(
    `cd ${workdir}; sbatch -J ${moved} -o first.log --wrap 'echo aligned; mv first.log kept.log'`,
  );
  await page.getByRole('button', { name: /^Lab/ }).click();
  const open = async (name) => {
    await field(page, 'Search jobs').fill(name);
    await expect(table(page).getByRole('row').filter({ hasText: name })).toContainText('Succeeded');
    await table(page).getByText(name).click();
  };

  await open(moved);
  await expect(details(page)).toContainText('There is no log at');
  await page.screenshot({ path: test.info().outputPath('no-log.png') });
  await button(page, 'Whole log').click();
  await button(page, 'Choose the log…').click();
  await page.getByRole('dialog').getByText('kept.log').dblclick();
  await expect(details(page)).toContainText('aligned');
  await expect(button(page, 'Choose another log')).toBeVisible();
  await page.screenshot({ path: test.info().outputPath('chosen.png'), animations: 'disabled' });

  await open(retried);
  await details(page).getByRole('tab', { name: 'Details' }).click();
  await expect(details(page)).toContainText(/All attempts\d+s/);
  await button(page, 'Log of attempt 1').scrollIntoViewIfNeeded();
  await page.screenshot({ path: test.info().outputPath('attempts.png') });
  await button(page, 'Log of attempt 1').click();
  await expect(details(page)).toContainText('began');

  await button(page, 'New job').click();
  await field(page, 'Cluster').selectOption('Lab');
  await field(page, 'Name').fill(retried);
  await button(page, 'From 1 earlier run').click();
  await expect(page.getByRole('table', { name: 'Earlier runs' })).toContainText(/\ds in all attempts/);
  await page.screenshot({ path: test.info().outputPath('all-attempts.png'), animations: 'disabled' });
});

test('a suggested size stays within what the queue allows', async ({ launch, cli, home }) => {
  await cli.json('cluster', 'add', 'Lab', '--host', 'lab', '--ssh-config', lab.sshConfigFile);
  await cli.run('quit');
  let long;
  generateHistory(join(home, 'data'), {
    ended: 300,
    clusters: ['Lab'],
    onJob: (job) => {
      if (job.state === 'succeeded' && job.elapsedSeconds > (long?.elapsedSeconds ?? 0)) long = job;
    },
  });
  const { page } = await launch();
  await button(page, 'New job').click();
  await field(page, 'Cluster').selectOption('Lab');
  await field(page, 'Name').fill(long.name);
  await field(page, 'Partition').fill('gpu');
  await field(page, 'Name').focus();
  const advice = page.getByRole('region', { name: 'Suggested size' });
  await expect(advice).toContainText(/Use 12h.*gpu allows no more/, { timeout: 10_000 });
  await page.screenshot({ path: test.info().outputPath('capped.png'), animations: 'disabled' });
});
