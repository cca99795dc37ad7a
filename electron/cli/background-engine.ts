import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { join, parse } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { type Failure, JobdeckError, problem, toFailure } from '../../shared/model/failure.ts';
import type { EngineStatus } from '../../shared/api/desktop-bridge.ts';
import { explainStorageError } from '../store/database.ts';
import { lockFolder } from '../store/folder-lock.ts';
import { EngineSupervisor } from '../host/engine-supervisor.ts';

export const ENGINE_COMMAND = 'run-engine';

interface StartReport {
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
  const child = spawn(process.execPath, [join(import.meta.dirname, 'cli.cjs'), ENGINE_COMMAND], {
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

/** The body of the background process, which ends with its engine. */
export async function runBackgroundEngine(folder: string): Promise<void> {
  // Otherwise one long listing makes V8 keep some 80 MB for short-lived objects.
  setFlagsFromString('--semi-space-growth-factor=1');
  const engine = new EngineSupervisor(folder, null);
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => void engine.close(false));
  const report: StartReport = await engine.start().then(
    () => ({}),
    (error: unknown) => ({ failure: toFailure(error) }),
  );
  // The command that started us may be gone already.
  await new Promise((resolve) => process.send?.(report, resolve) ?? resolve(null));
  const exitIfOver = ({ state }: EngineStatus): void => {
    if (report.failure || state === 'failed') process.exit(1);
    if (state === 'closed') process.exit(0);
  };
  engine.on('status', exitIfOver);
  exitIfOver(engine.status);
}
