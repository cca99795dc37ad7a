import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { randomKey } from '../../../shared/model/request.ts';
import { startEngine } from '../../support/engine.ts';

test('the exit code survives a signal that comes just as the script ends', async () => {
  // The race is narrow, so it gets many chances.
  const request = { script: '#!/bin/sh\ntrap "" TERM; sleep 0.05; kill -TERM $PPID; exit 7\n' };
  const { folder, script, wrapper } = await startEngine().api.preview({
    cluster: 'local',
    key: randomKey(),
    request,
  });
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'script'), script);
  const run = async () => {
    const child = spawn('bash', ['-c', wrapper], { stdio: 'ignore' });
    onTestFinished(() => child.kill('SIGKILL'));
    return (await once(child, 'exit'))[0];
  };
  for (let round = 0; round < 8; round++)
    expect(await Promise.all(Array.from({ length: 20 }, run))).toEqual(Array(20).fill(7));
});

test.each([
  ['in POSIX mode', 'set -o posix'],
  ['where files can be made but not written, as over a quota', 'trap "" XFSZ; ulimit -f 0'],
])('exit 139 is not taken for a signal %s', async (_where, setUp) => {
  const { folder, script, wrapper } = await startEngine().api.preview({
    cluster: 'local',
    key: randomKey(),
    request: { script: '#!/bin/sh\nexit 139\n' },
  });
  mkdirSync(join(folder, 'submission-1'), { recursive: true });
  writeFileSync(join(folder, 'script'), script);
  const child = spawn('bash', ['-c', `${setUp}\n${wrapper}`], { stdio: 'ignore' });
  expect(await once(child, 'exit')).toEqual([139, null]);
});
