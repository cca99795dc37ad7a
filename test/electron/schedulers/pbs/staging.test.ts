// Runs the wrapper's staging lines in bash. The test stands in for PBS, and copies files in and out.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openpbs } from '../../../../electron/schedulers/pbs/index.ts';
import { scratchFolder } from '../../../support/folders.ts';
import { planInput } from '../../../support/plan-input.ts';

function node() {
  const root = scratchFolder();
  const workdir = join(root, 'work');
  let jobs = 0;
  function run(script, { inputs = {}, outputs = [] }) {
    const folder = join(root, `stage-${++jobs}`);
    const stage = join(folder, 'jobdeck-0123456789abcdef-1');
    mkdirSync(folder);
    Object.values(inputs).forEach((text, position) => writeFileSync(`${stage}.${position}`, text));
    const staging = { inputs: Object.keys(inputs), outputs, folder, host: 'data' };
    const { prelude } = openpbs.plan(planInput('#!/bin/bash\n', { submitFrom: workdir, staging }));
    // The lines wait a second for file systems with coarse times.
    const lines = ['sleep() { command sleep 0.05; }', ...prelude, script];
    return { ...spawnSync('bash', ['-c', lines.join('\n')], { encoding: 'utf8' }), stage };
  }
  return { workdir, run };
}

test('what an earlier job left on the node is neither read nor brought back', () => {
  const { run } = node();
  const outputs = ['a', 'results'];
  const first = run('echo HELLO >a; mkdir results; echo old >results/1', { outputs });
  expect(readFileSync(join(first.stage, '0/a'), 'utf8')).toBe('HELLO\n');

  const appending = run('echo again >>a; echo new >results/2', { outputs });
  expect(readFileSync(join(appending.stage, '0/a'), 'utf8')).toBe('again\n');
  expect(readdirSync(join(appending.stage, '1/results'))).toEqual(['2']);

  expect(run('cat a', { inputs: { a: 'edited\n' } }).stdout).toBe('edited\n');
  run('echo HELLO >a', { outputs });
  const failing = run('exit 3', { outputs });
  expect(failing).toMatchObject({ status: 3, stderr: expect.stringContaining('did not write') });
  expect(readdirSync(failing.stage, { recursive: true })).toEqual(['0', '1']);
});

test('in a folder that may be the user’s own, no file is moved, and a differing input stops the job', () => {
  const { run, workdir } = node();
  mkdirSync(workdir);
  writeFileSync(join(workdir, 'a'), 'HELLO\n');
  expect(run('cat a', { inputs: { a: 'HELLO\n' } }).stdout).toBe('HELLO\n');
  expect(run('cat a', { inputs: { a: 'edited\n' } })).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('differs from the staged one'),
  });
  expect(existsSync(join(run('exit 3', { outputs: ['a'] }).stage, '0/a'))).toBe(false);
  expect(readFileSync(join(workdir, 'a'), 'utf8')).toBe('HELLO\n');
});
