import { chmodSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '../../shared/model/failure.ts';
import { type Db, explainStorageError } from './database.ts';
import { connect } from './sqlite.ts';

/**
 * Returns the function that releases the data folder, or null if another engine owns it.
 * SQLite's file lock serves because the system drops it when its process dies, however it dies.
 */
export function lockFolder(folder: string): (() => void) | null {
  let lock: Db | undefined;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    lock = connect(join(folder, 'engine.lock'), { timeout: 0 });
    // Whoever can read the file can lock it, and so keep the engine from starting.
    chmodSync(lock.name, 0o600);
    lock.pragma('journal_mode = MEMORY');
    // Not EXCLUSIVE: two engines starting at once could each block the other from that.
    lock.exec('BEGIN IMMEDIATE');
    return lock.close.bind(lock);
  } catch (error) {
    lock?.close();
    if (errorCode(error) === 'SQLITE_BUSY') return null;
    throw explainStorageError(error, folder);
  }
}
