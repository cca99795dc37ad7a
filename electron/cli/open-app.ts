import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, parse } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../shared/failure.ts';
import { dataFolder } from '../web/data-folder.ts';
import { findElectron } from './find-electron.mjs';

/** Electron ends at once where it lacks a library or may not set up its sandbox. */
const EARLY_EXIT_MS = 3000;

/** Starts the desktop app apart from this terminal. Returns why no window can open, or null. */
export async function openApp(): Promise<string | null> {
  const found = findElectron(process.execPath, import.meta.dirname);
  if ('obstacle' in found) return found.obstacle;
  // An editor's terminal may set this, and Electron would then act as plain Node.
  const { ELECTRON_RUN_AS_NODE: _asNode, ...env } = process.env;
  const folder = dataFolder();
  const app = spawn(found.program, [join(import.meta.dirname, 'main.cjs')], {
    cwd: parse(folder).root,
    env: { ...env, JOBDECK_HOME: folder },
    stdio: 'ignore',
    detached: true,
  });
  const earlyEnd = once(app, 'exit').then(
    // An app that finds another one open shows that one's window and exits with 0.
    ([status, signal]) =>
      status === 0 ? null : `Electron ended as it started (${signal ?? `status ${status}`})`,
    (error: unknown) => `Electron could not be started (${messageOf(error)})`,
  );
  return Promise.race([earlyEnd, sleep(EARLY_EXIT_MS, null, { ref: false })]).finally(() => app.unref());
}
