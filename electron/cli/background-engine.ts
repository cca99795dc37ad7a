import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { join, parse } from 'node:path';
import { type Failure, JobdeckError, problem } from '../../shared/model/failure.ts';
import { explainStorageError } from '../store/database.ts';
import { lockFolder } from '../store/folder-lock.ts';

export interface StartReport {
  failure?: Failure;
}

export function isFolderFree(folder: string): boolean {
  const unlock = lockFolder(folder);
  unlock?.();
  return unlock !== null;
}

/** Resolves once the new process is serving, or has found that another engine owns the folder. */
export function startBackgroundEngine(folder: string): Promise<void> {
  // Takes what Node prints as it crashes. All else goes to the engine's own log.
  const logPath = join(folder, 'crash.log');
  let log: number;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    log = openSync(logPath, 'a', 0o600);
  } catch (error) {
    throw explainStorageError(error, folder);
  }
  const child = spawn(process.execPath, [join(import.meta.dirname, 'cli.cjs'), 'run-engine'], {
    cwd: parse(folder).root,
    env: { ...process.env, JOBDECK_HOME: folder },
    stdio: ['ignore', log, log, 'ipc'],
    detached: true,
    windowsHide: true,
  });
  closeSync(log);
  return new Promise((resolve, reject) => {
    child.once('error', reject);
    child.once('disconnect', () =>
      reject(problem('engine-gone', 'The Jobdeck engine stopped as it started.', `See ${logPath}.`)),
    );
    child.once('message', ({ failure }: StartReport) => {
      if (failure) reject(new JobdeckError(failure));
      else resolve();
      child.disconnect();
      child.unref();
    });
  });
}
