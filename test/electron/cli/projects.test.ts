// A project's week on the command line.
import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, readlinkSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newUser } from '../../support/cli-user.ts';
import { commandLineFor } from '../../support/cli.ts';
import { awaitFile } from '../../support/lab-engine.ts';
import { gitProject } from '../../support/projects.ts';
import { laptopFolder, treeOf, writeTree } from '../../support/transfers.ts';

function inProject(files) {
  const user = newUser();
  writeTree(user.cwd, files);
  const finish = async (...words) => user.json('wait', (await user.json(...words)).id);
  return { ...user, finish, log: async ({ id }) => (await user.run('logs', id)).stdout };
}

test('after init, submit takes a snapshot, and a diff between two jobs is a patch', async () => {
  const user = inProject({
    'train.sh': 'cat lib/rate sets/a\n',
    'lib/rate': '0.1\n',
    'sets/a': 'set\n',
    'old name': 'x\n',
    '.gitignore': 'data/',
  });
  gitProject({}, user.cwd);
  expect((await user.run('init', '--link', 'sets', '--time', '1h30', '--cpus', '1')).stdout).toContain(
    '4 files',
  );
  expect((await user.run('init')).stderr).toContain('already');
  expect((await user.run('check', 'train.sh', '--cluster', 'local')).stderr).toContain('jobdeck.yaml');
  const first = await user.finish('submit', 'train.sh');
  expect(first).toMatchObject({
    state: 'succeeded',
    limitSeconds: 5400,
    code: { branch: 'main', dirty: true },
  });
  expect((await user.run('show', first.id)).stdout).toMatch(/Uncommitted +jobdeck.yaml \(added\)/);

  writeTree(user.cwd, { 'lib/rate': '0.2\n', 'old name': '\ty\r\n', 'show.sh': 'cat rate' });
  const inside = commandLineFor(user.data, { cwd: join(user.cwd, 'lib') });
  const second = await user.json('wait', (await inside.json('submit', '--time', '5m', '../show.sh')).id);
  expect([await user.log(first), await user.log(second), second.limitSeconds]).toEqual([
    '0.1\nset\n',
    '0.2\n',
    300,
  ]);

  writeTree(user.cwd, { 'lib/__init__.py': '', 'a "b"': 'c' });
  chmodSync(join(user.cwd, 'train.sh'), 0o755);
  symlinkSync('lib/rate', join(user.cwd, 'link'));
  const third = await user.finish('submit', 'train.sh');
  const [before, after] = [laptopFolder(), laptopFolder()];
  await user.run('restore', first.id, before);
  await user.run('restore', third.id, after);
  execFileSync('git', ['apply'], {
    cwd: before,
    input: (await user.run('diff', first.id, third.id)).stdout,
    stdio: 'pipe',
  });
  expect(treeOf(before)).toEqual(treeOf(after));
  expect([readlinkSync(join(before, 'link')), statSync(join(before, 'train.sh')).mode & 0o100]).toEqual([
    'lib/rate',
    0o100,
  ]);
  expect(treeOf(after)['lib/rate']).toBe('0.2\n');
  expect((await user.finish('submit', 'train.sh', '--no-code')).code).toBe(null);
});

test('the mended rows of a sheet run again, and replace what their failed attempt left in the fetch folder', async () => {
  const user = inProject({
    'run.sh': 'mkdir -p res; cat "$file" >"res/$n.out" && touch "res/$n.ok"',
    'rows.csv': 'n,file\n1,a\n2,typo\n',
    a: 'A',
    b: 'B',
  });
  const results = laptopFolder();
  const job = await user.finish(
    'submit',
    'run.sh',
    '--code',
    '.',
    '--sheet',
    'rows.csv',
    '--expect',
    'res/$n.out',
    '--expect',
    'res/*.ok',
    '--fetch-to',
    results,
  );
  expect(treeOf(results)).toEqual({ 'res/1.out': 'A', 'res/1.ok': '', 'res/2.out': '' });

  writeTree(user.cwd, { 'rows.csv': 'n,file\n1,a\n2,b\n' });
  writeTree(results, { 'res/1.out': 'my notes' });
  const { stderr } = await user.run('rerun', job.id, '--failed');
  expect(stderr).toContain('sheet: Row 2: file was “typo” and is “b”.\nIt runs as it did before.');
  expect((await user.json('wait', job.id)).taskCounts).toEqual({ succeeded: 1, failed: 1 });
  expect(await user.finish('rerun', job.id, '--failed', '--current-code')).toMatchObject({
    id: job.id,
    state: 'succeeded',
    warnings: [expect.stringMatching(/already has a different one: res\/1.out\.$/)],
  });
  expect(treeOf(results)).toEqual({
    'res/1.out': 'my notes',
    'res/1.ok': '',
    'res/2.out': 'B',
    'res/2.ok': '',
  });
});

test('a declared output that a row did not leave is named, and so is a variable that is not known', async () => {
  const user = inProject({ 'run.sh': '[ "$n" = "*" ] || touch "$n.txt"' });
  const job = await user.finish(
    'submit',
    'run.sh',
    '--param',
    'n=a,*',
    '--expect',
    '${n}.tx?',
    '--expect',
    '*.csv',
  );
  await expect
    .poll(async () => (await user.json('show', job.id)).warnings.map((warning) => warning.split('/').at(-1)))
    .toEqual(['*.tx?.', '*.csv.']);
  expect((await user.run('submit', 'run.sh', '--expect', '$HOST.txt', '--dry-run')).stderr).toContain(
    '$HOST is taken as it stands',
  );
});

test('the current folder as an input is its files, which no job replaces before an earlier one has started', async () => {
  const user = inProject({
    'train.sh': 'cat lib/model',
    'lib/model': 'one',
    '.gitignore': 'venv/\ndata/',
    'venv/x': '',
  });
  gitProject({}, user.cwd);
  const [workdir, gate] = [laptopFolder(), laptopFolder({ 'wait.sh': awaitFile('go') })];
  const parent = await user.json('submit', join(gate, 'wait.sh'), '--workdir', gate);
  const submit = ['submit', 'train.sh', '--workdir', workdir, '--input', '.', '--overwrite'];
  const first = await user.json(...submit, '--after', parent.id);
  expect(Object.keys(treeOf(workdir)).toSorted()).toEqual(['.gitignore', 'lib/model', 'train.sh']);
  writeTree(user.cwd, { 'lib/model': 'two' });
  expect((await user.run(...submit)).stderr).toContain(
    `${first.id} has not started yet, and would run with the new lib/model.`,
  );
  writeTree(gate, { go: '' });
  await user.run('wait', first.id);
  expect(await user.log(first)).toBe('one');

  expect((await user.run('rerun', first.id, '--current-code')).stderr).toContain(
    `input: ${user.cwd} has changed.`,
  );
  await user.run('wait', first.id);
  expect(await user.log(first)).toMatch(/two$/);
  writeTree(user.cwd, { 'lib/model': 'three' });
  const later = await user.finish(...submit);
  expect((await user.run('rerun', first.id)).stderr).toContain(`${later.id} has since replaced`);
  expect(readFileSync(join(workdir, 'lib/model'), 'utf8')).toBe('three');
});

test('a name that is both a variable and a column is refused', async () => {
  const { run } = inProject({ 'run.sh': 'echo $x' });
  expect((await run('submit', 'run.sh', '--env', 'x=1', '--param', 'x=1,2')).stderr).toContain(
    'x is both a variable and a column',
  );
});
