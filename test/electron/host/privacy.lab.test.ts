import { spawnSync } from 'node:child_process';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { commandLineFor } from '../../support/cli.ts';
import { startEngine } from '../../support/engine.ts';
import { lab } from '../../support/lab.ts';

const NOBODY = { uid: 65_534, gid: 65_534, cwd: '/', encoding: 'utf8' };

test('another user of this computer can neither reach the engine nor read its files', async () => {
  const data = mkdtempSync('/tmp/jobdeck-open-');
  chmodSync(data, 0o755);
  const cli = commandLineFor(data);
  onTestFinished(async () => {
    await cli.run('quit');
    rmSync(data, { recursive: true, force: true, maxRetries: 5 });
  });
  await cli.json('cluster', 'list');
  expect(spawnSync('ls', [data], NOBODY).stdout).toContain('engine.sock');
  const socket = `UNIX-CONNECT:${join(data, 'engine.sock')}`;
  expect(spawnSync('socat', ['/dev/null', socket], NOBODY).stderr).toContain('Permission denied');
  for (const name of ['engine.json', 'jobdeck.db', 'jobdeck.log'])
    expect(spawnSync('cat', [join(data, name)], NOBODY).stderr).toContain('Permission denied');
});

test('job folders on a cluster are private, also under a umask that opens everything', async () => {
  const { api, submit, ended } = startEngine();
  const workdir = await lab.workdir();
  const jobsFolder = `${workdir}/jobs`;
  const settings = { connection: lab.connection, jobsFolder, setup: 'umask 000' };
  await api.addCluster({ name: 'lab', scheduler: 'direct', settings });
  await ended(await submit('lab', 'true', { workdir }));
  const modes = await lab.terminal(`find ${jobsFolder} -type d -printf '%m\\n'`);
  expect(modes).toMatch(/^700(\n700){2,}$/);
});
