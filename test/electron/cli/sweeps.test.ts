import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newUser } from '../../support/cli-user.ts';
import { LIBREOFFICE_WORKBOOK } from '../../support/sheets.ts';

test('a sheet runs a task per row; failures are grouped, rerun and exported', async () => {
  const { run, json, cwd } = newUser({
    'samples.csv':
      '\uFEFFSample ID;tool\r\n007;true\r\n$(touch x);nosuchtool\r\n=1+1;nosuchtool\r\n"a;b";false\r\n',
    'align.sh': '#!/bin/bash\necho "$Sample_ID" >>runs; echo "<$Sample_ID>"\n[ -e mended ] || "$tool"\n',
  });
  expect(await json('sheet', 'samples.csv')).toEqual({
    columns: ['Sample_ID', 'tool'],
    rows: [
      ['007', 'true'],
      ['$(touch x)', 'nosuchtool'],
      ['=1+1', 'nosuchtool'],
      ['a;b', 'false'],
    ],
  });
  const { id } = await json('submit', 'align.sh', '--sheet', 'samples.csv');
  expect(await json('wait', id)).toMatchObject({ state: 'failed', taskCounts: { succeeded: 1, failed: 3 } });
  expect((await run('logs', id, '--task', '2')).stdout).toMatch(/^<\$\(touch x\)>\n/);
  expect((await json('tasks', id, '--where', 'tool=nosuchtool')).tasks).toMatchObject([
    { index: 2, exitCode: 127 },
    { index: 3 },
  ]);
  expect((await run('tasks', id, '--where', 'nope=1')).stderr).toContain(
    'Its parameters are: Sample_ID, tool.',
  );
  expect((await json('why', id)).failed.causes).toMatchObject([
    { title: 'Command nosuchtool not found', isGuess: true, tasks: '2-3', count: 2, fix: null },
    { title: 'Exit code 1', isGuess: false, tasks: '4', lines: ['<a;b>'] },
  ]);

  await json('rerun', id, '--only', '4', '--time', '5m');
  await json('wait', id);
  writeFileSync(join(cwd, 'mended'), '');
  await json('rerun', id, '--failed');
  expect(await json('wait', id)).toMatchObject({
    state: 'succeeded',
    limitSeconds: 300,
    taskCounts: { succeeded: 4 },
  });
  expect(readFileSync(join(cwd, 'runs'), 'utf8').trim().split('\n').toSorted()).toEqual([
    '$(touch x)',
    '$(touch x)',
    '007',
    '=1+1',
    '=1+1',
    'a;b',
    'a;b',
    'a;b',
  ]);
  expect((await run('tasks', id, '--csv', '--tasks', '3')).stdout).toMatch(
    /^task number,Sample_ID,tool,task state,.*\r\n3,"'=1\+1",nosuchtool,succeeded,,0,/,
  );
});

test('a grid keeps its throttle, and is cancelled by filter', async () => {
  const { run, json, cwd } = newUser({
    'trial.sh':
      '#!/bin/bash\nmkdir running || exit\nuntil [ -e gate ]; do sleep 0.1; done\necho $rate-$seed >>runs; rmdir running\n',
  });
  const { id } = await json(
    'submit',
    'trial.sh',
    '--param',
    'rate=0.10,2',
    '--param',
    'seed=1..2',
    '--throttle',
    '1',
  );
  expect(await json('tasks', id, '--where', 'rate=2', '--cancel')).toEqual({ cancelled: '3-4' });
  writeFileSync(join(cwd, 'gate'), '');
  expect((await json('wait', id)).taskCounts).toEqual({ succeeded: 2, cancelled: 2 });
  expect(readFileSync(join(cwd, 'runs'), 'utf8')).toBe('0.10-1\n0.10-2\n');
  expect((await run('submit', 'trial.sh', '--throttle', '2')).stderr).toContain('Add --sheet FILE');
  expect((await run('submit', 'trial.sh', '--param', 'a=1,2', '--rows', '3')).stderr).toContain(
    'rows 1 to 2',
  );
});

test('prologue, modules, variables and epilogue surround the script, which waits for its parent', async () => {
  const { run, json, cwd } = newUser({
    'parent.sh': 'until [ -e gate ]; do sleep 0.1; done; exit "$1"',
    'show.sh': 'echo "$GREETING ${PATH%%:*} $LOADED"',
  });
  await json(
    'cluster',
    'add',
    'here',
    '--local',
    '--scheduler',
    'direct',
    '--max-jobs',
    '4',
    '--prologue',
    'echo before; module() { export LOADED="$*"; }',
    '--epilogue',
    'echo after',
  );
  const [good, bad] = [await json('submit', 'parent.sh', '0'), await json('submit', 'parent.sh', '3')];
  const child = (parent) =>
    json(
      'submit',
      'show.sh',
      '--cluster',
      'here',
      '--after',
      parent.id,
      '--env',
      'GREETING=a=$(b)',
      '--prepend',
      'PATH=/my bin',
      '--module',
      'gcc/12',
    );
  const [kept, skipped] = [await child(good), await child(bad)];
  expect((await json('why', kept.id)).waiting.parents).toMatchObject([{ id: good.id, state: 'running' }]);
  writeFileSync(join(cwd, 'gate'), '');
  expect(await json('wait', skipped.id)).toMatchObject({ state: 'skipped', startedAt: null });
  expect(await json('wait', kept.id)).toMatchObject({ state: 'succeeded' });
  expect((await run('logs', kept.id)).stdout).toBe('before\na=$(b) /my bin load gcc/12\nafter\n');
});

test('a workbook’s warnings are printed, and another worksheet can be chosen', async () => {
  const { run, json } = newUser({ 'show.sh': '#!/bin/bash\necho "$sample"\n' });
  expect((await run('sheet', LIBREOFFICE_WORKBOOK)).stderr).toMatch(
    /^Warning: The worksheet “Plate 2” is read.* --worksheet NAME\.\nWarning: Hidden/,
  );
  expect((await json('sheet', LIBREOFFICE_WORKBOOK, '--worksheet', 'Far')).rows).toEqual([['s1']]);
  const { id } = await json('submit', 'show.sh', '--sheet', LIBREOFFICE_WORKBOOK, '--worksheet', 'Old');
  expect((await json('tasks', id)).tasks).toMatchObject([{ cells: ['stale'] }]);
  await json('wait', id);
});
