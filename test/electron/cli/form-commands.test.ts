import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newUser } from '../../support/cli-user.ts';

function inFolder() {
  const user = newUser({});
  return { ...user, write: (name, text) => writeFileSync(join(user.cwd, name), text) };
}

test('check lists problems by line, fails only for an error, and leaves the file as it is', async () => {
  const { run, json, write, cwd } = inFolder();
  const script = '#!/bin/bash\r\n#SBATCH -t 5 --mem=1G\r\necho ok\r\n';
  write('fine.sh', script);
  expect(await run('check', 'fine.sh')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^fine.sh:1: info: Windows/),
  });
  expect(readFileSync(join(cwd, 'fine.sh'), 'utf8')).toBe(script);

  write('bad.sh', script.replace('ok', '“ok”'));
  const { status, stdout } = await run('check', 'bad.sh', '--json');
  expect(status).toBe(1);
  expect(JSON.parse(stdout).problems[0]).toMatchObject({ line: 3, severity: 'error', fix: 'echo "ok"' });

  write('wide.sh', Buffer.from(`\uFEFF${script}`, 'utf16le'));
  expect((await json('check', 'wide.sh')).problems).toMatchObject([
    { message: expect.stringMatching(/not UTF-8/) },
  ]);
});

test('an exported template is imported and submitted, its values staying text', async () => {
  const { run, write, cwd } = inFolder();
  const exported = JSON.parse((await run('template', 'export', 'serial')).stdout);
  exported.request.script = '#!/bin/bash\necho "$PROGRAM" "$@"\n';
  write('mine.json', JSON.stringify(exported));
  expect(await run('template', 'import', 'mine.json', '--name', 'Mine')).toMatchObject({ status: 0 });
  expect((await run('template', 'submit', 'Mine', 'PROGRAMME=x')).stderr).toMatch(/parameters are: PROGRAM/);
  const words = ['PROGRAM=$(date) "a"', '--workdir', cwd, '--json', '--', '--config', 'PROGRAM=$HOME'];
  const job = JSON.parse((await run('template', 'submit', 'Mine', ...words)).stdout);
  expect((await run('show', 'p27')).stderr).toContain('jobdeck pipelines show p27');
  expect((await run('logs', job.id, '--follow')).stdout).toBe('$(date) "a" --config PROGRAM=$HOME\n');
});

test('a template takes the options of submit, and a name is given only one value', async () => {
  const { run, json, write, cwd } = inFolder();
  const request = { script: 'true', modules: ['gcc'], resources: { gpus: 1, walltimeSeconds: 60 } };
  const mine = { format: 'jobdeck-template', version: 1, name: 'Mine', parameters: [{ name: 'N' }], request };
  write('mine.json', JSON.stringify(mine));
  await run('template', 'import', 'mine.json');
  const submit = ['template', 'submit', 'Mine', '--workdir', cwd];
  const { id } = await json(
    ...submit,
    '--time',
    '5m',
    '--cpus-per-task',
    '1',
    '--module',
    'R',
    '--env',
    'A=b',
  );
  expect((await json('show', id)).request).toMatchObject({
    resources: { walltimeSeconds: 300, cpus: 1 },
    modules: ['gcc', 'R'],
    environment: [{ name: 'A', value: 'b' }, { name: 'N' }],
  });
  expect((await run(...submit, '--gpus', '2')).stderr).toMatch(/cannot ask for GPUs/);
  expect((await run(...submit, '--env', 'N=1')).stderr).toMatch(/N is both a variable and a parameter/);
});
