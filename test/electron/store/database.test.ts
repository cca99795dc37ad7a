import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { Engine } from '../../../electron/engine/engine.ts';
import { openDatabase } from '../../../electron/store/database.ts';
import { MIGRATIONS } from '../../../electron/store/migrations.ts';
import { failureOf, startEngine } from '../../support/engine.ts';
import { scratchFolder } from '../../support/folders.ts';

/** The path of a database that has run one job. */
async function usedDatabase() {
  const app = startEngine();
  await app.ended(await app.submit('local', 'true', { workdir: scratchFolder() }));
  await app.close();
  return join(app.folder, 'jobdeck.db');
}

function change(path, sql) {
  const db = new Database(path);
  db.exec(sql);
  db.close();
}

const failureOfOpening = (path) => failureOf((async () => Engine.open(join(path, '..'), () => {}).close())());

test.for([
  ['is not a database', (path) => writeFileSync(path, 'Dear diary\n'.repeat(500)), /is damaged/],
  ['is cut short', (path) => writeFileSync(path, readFileSync(path).subarray(0, 10_000)), /is damaged/],
  [
    'has a ruined page',
    (path) => writeFileSync(path, readFileSync(path).fill(0xff, 12_288, 16_384)),
    /is damaged/,
  ],
  ['has a garbled job', (path) => change(path, `UPDATE submissions SET facts = '{"num'`), /is damaged/],
  [
    'has garbled settings',
    (path) => change(path, `UPDATE clusters SET facts = '{"settings": 1}'`),
    /is damaged/,
  ],
  ['is from a newer version', (path) => change(path, 'PRAGMA user_version = 999'), /newer Jobdeck/],
])('a file that %s is explained and left as it is', async ([, spoil, message]) => {
  const path = await usedDatabase();
  spoil(path);
  const before = readFileSync(path);
  // Twice: a failed start must not keep the folder locked.
  for (const _ of [1, 2]) {
    const failure = await failureOfOpening(path);
    expect(failure).toMatchObject({ code: 'storage', message: expect.stringMatching(message) });
    expect(failure.message).toContain(path);
  }
  expect(readFileSync(path).equals(before)).toBe(true);
});

test('a data folder that cannot be made is explained', async () => {
  const file = join(scratchFolder(), 'file');
  writeFileSync(file, '');
  expect(await failureOfOpening(join(file, 'data', 'jobdeck.db'))).toMatchObject({
    code: 'storage',
    nextStep: expect.stringContaining('JOBDECK_HOME'),
  });
});

test('a migration is preceded by a backup, as private as the database', async () => {
  const path = await usedDatabase();
  const backupPath = `${path}.v${MIGRATIONS.length}.backup`;
  expect(existsSync(backupPath)).toBe(false);
  const db = openDatabase(path, [...MIGRATIONS, 'DELETE FROM jobs']);
  const backup = new Database(backupPath, { readonly: true });
  const facts = (of) => [
    of.pragma('user_version', { simple: true }),
    of.prepare('SELECT id FROM jobs').all().length,
  ];
  expect([facts(backup), facts(db)]).toEqual([
    [MIGRATIONS.length, 1],
    [MIGRATIONS.length + 1, 0],
  ]);
  for (const open of [db, backup]) open.close();
  expect([path, backupPath].map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600]);
});

test('a migration that fails changes nothing', async () => {
  const path = await usedDatabase();
  expect(() => openDatabase(path, [...MIGRATIONS, 'DELETE FROM jobs', 'NONSENSE'])).toThrow(/NONSENSE/);
  expect(await startEngine({ folder: join(path, '..') }).api.listJobs({})).toHaveLength(1);
});
