import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { join, parse } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { type Failure, JobdeckError, problem, toFailure } from '../../shared/failure.ts';
import { explainStorageError } from '../store/database.ts';
import { LogFile } from '../support/log-file.ts';
import { type EngineHost, hostEngine } from '../web/engine-host.ts';

const IDLE_MS = 600_000;
const IDLE_CHECK_MS = 15_000;

export const ENGINE_COMMAND = 'run-engine';

interface StartReport {
  failure?: Failure;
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
  const child = spawn(process.execPath, [import.meta.filename, ENGINE_COMMAND], {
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

/** The body of the background process. It stays while it has clients or waiting work, and ten minutes more. */
export async function runBackgroundEngine(folder: string): Promise<void> {
  // Otherwise one long listing makes V8 keep some 80 MB for short-lived objects.
  setFlagsFromString('--semi-space-growth-factor=1');
  let host: EngineHost | null = null;
  const stop = (handOver: boolean): void => void host?.close(handOver).finally(() => process.exit());
  const report: StartReport = {};
  try {
    host = await hostEngine(folder, stop);
  } catch (error) {
    report.failure = toFailure(error);
    new LogFile(folder).write('The engine could not start:', error);
  }
  // The command that started us may be gone already.
  process.send?.(report, () => {});
  if (!host) return;

  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => stop(false));
  const { engine } = host;
  setInterval(() => {
    if (engine.idleMs >= IDLE_MS) stop(true);
  }, IDLE_CHECK_MS);
}
