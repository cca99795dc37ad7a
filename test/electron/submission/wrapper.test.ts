import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { randomKey } from '../../../shared/model/request.ts';
import { startEngine } from '../../support/engine.ts';

/** Returns a function that runs the script's wrapper, and gives its exit code and signal. */
async function wrapped(text) {
  const { folder, script, wrapper } = await startEngine().api.preview({
    cluster: 'local',
    key: randomKey(),
    request: { script: text },
  });
  mkdirSync(join(folder, 'submission-1'), { recursive: true });
  writeFileSync(join(folder, 'script'), script);
  return (setUp = '') => {
    const child = spawn('bash', ['-c', `${setUp}\n${wrapper}`], { stdio: 'ignore' });
    onTestFinished(() => child.kill('SIGKILL'));
    return once(child, 'exit');
  };
}

test('the exit code survives a signal that comes just as the script ends', async () => {
  const run = await wrapped('#!/bin/sh\ntrap "" TERM; sleep 0.05; kill -TERM $PPID; exit 7\n');
  // The race is narrow, so it gets many chances.
  for (let round = 0; round < 8; round++)
    expect(await Promise.all(Array.from({ length: 20 }, () => run()))).toEqual(Array(20).fill([7, null]));
});

// With them, one run in some thousands of a script that ends in `kill 0` exits with 2: too rare to test by running.
test.for([
  ['submission/wrapper.sh', 'jd_catch() {'],
  ['submission/parts.sh', 'jd_in_mask() {'],
  ['submission/parts-by-exit.sh', 'jd_ask_scheduler() {'],
  ['schedulers/slurm/continuation.sh', 'jd_slurm() ('],
  ['schedulers/pbs/staging-folder.sh', 'jd_unlink_input() {'],
])('%s has no $(...) where signals are caught', ([file, from]) => {
  const [, code] = readFileSync(join(import.meta.dirname, '../../../electron', file), 'utf8').split(from);
  expect(code).not.toMatch(/\$\((?!\()/);
});

test.each([
  ['in POSIX mode', 'set -o posix'],
  ['where files can be made but not written, as over a quota', 'trap "" XFSZ; ulimit -f 0'],
])('exit 139 is not taken for a signal %s', async (_where, setUp) => {
  const run = await wrapped('#!/bin/sh\nexit 139\n');
  expect(await run(setUp)).toEqual([139, null]);
});
