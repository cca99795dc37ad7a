import { closeSync, existsSync, openSync, renameSync, rmSync, statSync } from 'node:fs';
import type Database from 'better-sqlite3';
import { ZodError } from 'zod';
import { errorCode, JobdeckError, messageOf, problem } from '../../shared/model/failure.ts';
import { MIGRATIONS } from './migrations.ts';
import { connect } from './sqlite.ts';

export type Db = Database.Database;

/** Explains SQLite's and the file system's errors to the user. Any other error is returned as it is. */
export function explainStorageError(error: unknown, path: string): unknown {
  const code = errorCode(error);
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return damaged(path, messageOf(error));
  if (/^(SQLITE_FULL|SQLITE_IOERR_(WRITE|SHMSIZE)|ENOSPC|EDQUOT)$/.test(code)) {
    return problem(
      'storage',
      `Jobdeck cannot write to ${path}: the disk is full.`,
      'Free some space and try again. What was saved before is intact.',
    );
  }
  if (/^(SQLITE_(IOERR|READONLY|CANTOPEN|PERM|BUSY)|EACCES|EPERM|EROFS|ENOTDIR|EEXIST)/.test(code)) {
    return problem(
      'storage',
      `Jobdeck cannot use ${path}: ${messageOf(error)}.`,
      'Check its disk and permissions, or set JOBDECK_HOME to another folder.',
    );
  }
  return error;
}

const MAX_CHECKED_BYTES = 100 * 1024 * 1024;

function damaged(path: string, detail: string): JobdeckError {
  return problem(
    'storage',
    `The database ${path} is damaged (${detail}). It has been left as it is.`,
    'Restore it from a backup, or move it aside to start afresh. Jobs on your clusters are not affected.',
  );
}

/** Read-only, as merely closing a writable connection may write to the file. */
function inspect(path: string, latestVersion: number): void {
  const db = connect(path, { readonly: true });
  try {
    const version = db.pragma('user_version', { simple: true }) as number;
    if (version > latestVersion) {
      throw problem(
        'storage',
        `The database ${path} was written by a newer Jobdeck (format ${version}; this one reads up to ${latestVersion}). It has been left as it is.`,
        'Update Jobdeck, or set JOBDECK_HOME to another folder.',
      );
    }
    // Reading all of a long history would delay every start. Damage is then reported by the query that finds it.
    if (statSync(path).size > MAX_CHECKED_BYTES) return;
    const finding = db.pragma('quick_check(1)', { simple: true }) as string;
    if (finding !== 'ok') throw damaged(path, finding.replaceAll('\n', ' '));
  } finally {
    db.close();
  }
}

/** The file is made first, so that the copy is as private as the database; a partial one would only fill the disk. */
function backUp(db: Db, path: string): void {
  const partial = `${path}.partial`;
  try {
    closeSync(openSync(partial, 'w', 0o600));
    db.prepare('VACUUM INTO ?').run(partial);
    renameSync(partial, path);
  } finally {
    rmSync(partial, { force: true });
  }
}

function migrate(db: Db, migrations: readonly string[]): void {
  const version = db.pragma('user_version', { simple: true }) as number;
  if (version === migrations.length) return;
  if (version > 0) backUp(db, `${db.name}.v${version}.backup`);
  db.transaction(() => {
    for (const migration of migrations.slice(version)) db.exec(migration);
    db.pragma(`user_version = ${migrations.length}`);
  })();
}

export function openDatabase(path: string, migrations: readonly string[] = MIGRATIONS): Db {
  let db: Db | undefined;
  try {
    if (existsSync(path) && statSync(path).size > 0) inspect(path, migrations.length);
    else closeSync(openSync(path, 'a', 0o600));
    db = connect(path);
    db.pragma('journal_mode = WAL');
    // An intent to submit must survive a power cut, or the job could be sent twice.
    db.pragma('synchronous = FULL');
    db.pragma('foreign_keys = ON');
    // The system caches the file too, and only this counts towards our memory.
    db.pragma('cache_size = -4000');
    migrate(db, migrations);
    return db;
  } catch (error) {
    db?.close();
    throw explainStorageError(error, path);
  }
}

/** Runs `work`, which parses stored records. SQLite's own check does not notice damage inside a value. */
export function read<T>(db: Db, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof ZodError)
      throw damaged(db.name, 'a record cannot be read');
    throw explainStorageError(error, db.name);
  }
}

/** Runs `work` as one transaction. */
export function write<T>(db: Db, work: () => T): T {
  try {
    return db.transaction(work)();
  } catch (error) {
    throw explainStorageError(error, db.name);
  }
}
