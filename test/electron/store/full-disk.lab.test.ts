// Needs root, to mount a disk small enough to fill.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Engine } from '../../../electron/engine/engine.ts';
import { openDatabase } from '../../../electron/store/database.ts';
import { MIGRATIONS } from '../../../electron/store/migrations.ts';
import { CLI } from '../../support/cli.ts';
import { failureOf, startEngine } from '../../support/engine.ts';
import { scratchFolder } from '../../support/folders.ts';
import { awaitFile } from '../../support/lab-engine.ts';
import { isRunning } from '../../support/processes.ts';

const FULL = { code: 'storage', message: expect.stringContaining('the disk is full') };

function smallDisk() {
  const folder = scratchFolder();
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=4m', 'tmpfs', folder]);
  onTestFinished(() => void execFileSync('umount', ['--lazy', folder]));
  const filler = join(folder, 'filler');
  return {
    folder,
    fill: () => expect(() => writeFileSync(filler, Buffer.alloc(5 * 1024 * 1024))).toThrow(/ENOSPC/),
    free: () => rmSync(filler),
  };
}

const failureOfCall = (call) => failureOf((async () => call())());

test('nothing is submitted while its intent cannot be stored, and work resumes with space', async () => {
  const disk = smallDisk();
  const workdir = scratchFolder();
  const app = startEngine({ folder: disk.folder });
  await app.api.updateCluster({
    cluster: 'local',
    settings: { connection: { kind: 'local' }, lagSeconds: 0, maxActiveJobs: 1 },
  });
  const running = await app.submit('local', `${awaitFile('go')}; exit 3`, { workdir });
  const waiting = await app.submit('local', 'echo ran >>waiting', { workdir });

  disk.fill();
  expect(await failureOf(app.submit('local', ': >refused', { workdir }))).toMatchObject(FULL);
  expect(await failureOf(app.api.cancelJobs({ ids: [waiting.id] }))).toMatchObject(FULL);
  writeFileSync(join(workdir, 'go'), '');
  await expect.poll(() => isRunning(running.schedulerId)).toBe(false);
  await expect.poll(() => app.cluster('local')).toMatchObject({ stale: true, error: FULL });
  expect(readdirSync(workdir)).toEqual(['go']);

  disk.free();
  expect(await app.ended(running)).toMatchObject({ state: 'failed', exitCode: 3 });
  expect(await app.ended(waiting)).toMatchObject({ state: 'succeeded' });
  expect(readFileSync(join(workdir, 'waiting'), 'utf8')).toBe('ran\n');
  expect(await app.api.listJobs({})).toHaveLength(2);
  expect(readdirSync(workdir).toSorted()).toEqual(['go', 'waiting']);
});

test('a first start on a full disk says so', async () => {
  const disk = smallDisk();
  disk.fill();
  expect(await failureOfCall(() => Engine.open(disk.folder, () => {}))).toMatchObject(FULL);
  disk.free();
  expect(await startEngine({ folder: disk.folder }).api.listJobs({})).toEqual([]);
});

test('a background engine that cannot start does not stay', async () => {
  const disk = smallDisk();
  disk.fill();
  const child = spawn(process.execPath, [CLI, 'run-engine'], {
    env: { ...process.env, JOBDECK_HOME: disk.folder },
  });
  onTestFinished(() => void child.kill());
  expect(await once(child, 'exit')).toEqual([1, null]);
});

test('a log that does not fit into the job’s folder is not kept by half, and the job says so', async () => {
  const workdir = scratchFolder();
  const app = startEngine();
  const disk = smallDisk();
  await app.api.updateCluster({
    cluster: 'local',
    settings: { connection: { kind: 'local' }, lagSeconds: 0, jobsFolder: disk.folder },
  });
  writeFileSync(join(disk.folder, 'filler'), Buffer.alloc(3.5 * 1024 * 1024));
  const job = await app.submit('local', 'head -c 1000000 /dev/zero', { workdir, logFolder: 'logs' });
  await app.reaches(job, { state: 'succeeded', warnings: [expect.stringContaining('No copy of its log')] });
  expect(readdirSync((await app.show(job)).folder)).not.toContain('stdout.log');
});

test('a later start on a full disk says so, and leaves the database as it is', async () => {
  const disk = smallDisk();
  await startEngine({ folder: disk.folder }).close();
  const before = readFileSync(join(disk.folder, 'jobdeck.db'));
  disk.fill();
  expect(await failureOfCall(() => Engine.open(disk.folder, () => {}))).toMatchObject(FULL);
  expect(readFileSync(join(disk.folder, 'jobdeck.db')).equals(before)).toBe(true);
});

test('without room for a backup there is no migration, and no half a backup', async () => {
  const { folder } = smallDisk();
  const path = join(folder, 'jobdeck.db');
  const db = openDatabase(path);
  db.exec('CREATE TABLE ballast (bytes)');
  for (const _ of [1, 2, 3]) {
    db.exec('INSERT INTO ballast VALUES (zeroblob(750000))');
    db.pragma('wal_checkpoint(TRUNCATE)');
  }
  db.close();
  const before = readFileSync(path);
  expect(await failureOfCall(() => openDatabase(path, [...MIGRATIONS, 'DROP TABLE ballast']))).toMatchObject(
    FULL,
  );
  expect(readFileSync(path).equals(before)).toBe(true);
  expect(readdirSync(folder).filter((name) => name.includes('backup'))).toEqual([]);
});
