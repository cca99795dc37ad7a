import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, parse } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { problem } from '../../shared/model/failure.ts';
import { signalTree } from '../connection/child-process.ts';
import { dataFolder } from '../host/data-folder.ts';
import { explainStorageError } from '../store/database.ts';
import { findElectron } from './find-electron.ts';
import { NoWindow, startRemedy } from './launch-failures.ts';
import { printNotice } from './output.ts';

const DEFAULT_TIMEOUT_SECONDS = 60;
const PROGRESS_MS = 10_000;

/** What the app writes to JOBDECK_READY_FILE: its window shows, or that of an app that was open already. */
export type WindowState = 'shown' | 'focused';

export function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

function timeoutSeconds(): number {
  const text = process.env.JOBDECK_START_TIMEOUT || String(DEFAULT_TIMEOUT_SECONDS);
  if (/^[1-9]\d{0,4}$/.test(text)) return Number(text);
  throw problem(
    'invalid',
    `JOBDECK_START_TIMEOUT is “${text}”.`,
    'Set it to a number of seconds, such as 120.',
  );
}

/** The app outlives this command, so its output goes to a file: a pipe would break. */
function startElectron(program: string, logFile: string, readyFile: string): ChildProcess {
  // An editor's terminal may set this, and Electron would then act as plain Node.
  const { ELECTRON_RUN_AS_NODE: _asNode, ...env } = process.env;
  const folder = dataFolder();
  let log: number;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(logFile, '', { mode: 0o600 });
    log = openSync(logFile, 'a');
  } catch (error) {
    throw explainStorageError(error, folder);
  }
  try {
    return spawn(program, [join(import.meta.dirname, 'main.cjs')], {
      cwd: parse(folder).root,
      env: { ...env, JOBDECK_HOME: folder, JOBDECK_READY_FILE: readyFile },
      stdio: ['ignore', log, log],
      detached: true,
    });
  } catch (error) {
    // Node throws some of the system's refusals, and reports the others as an event.
    throw new NoWindow('Electron could not be started.', String(error), startRemedy('', program));
  } finally {
    closeSync(log);
  }
}

/** Only the app's own report counts as success. Electron can end with status 0, or stay, without a window. */
async function waitForWindow(program: string, readyFile: string, seconds: number): Promise<WindowState> {
  const logFile = join(dataFolder(), 'electron.log');
  const app = startElectron(program, logFile, readyFile);
  app.unref();
  let ending = '';
  app.once('error', (error) => (ending = `Electron could not be started (${error.message}).`));
  app.once('exit', (status, signal) => {
    ending = `Electron ended before it showed a window (${signal ?? `status ${status}`}).`;
  });
  for (const deadline = performance.now() + seconds * 1000; ; await sleep(50)) {
    const [state, ...message] = readFileSync(readyFile, 'utf8').split('\n');
    if (state === 'shown' || state === 'focused') return state;
    // The app is left running, as it is showing the same message in a dialog.
    if (state === 'failed')
      throw new NoWindow('The app could not start.', message.join('\n'), '“jobdeck diagnostics” tells more.');
    if (ending) {
      const output = readFileSync(logFile, 'utf8');
      throw new NoWindow(ending, output, startRemedy(output, program));
    }
    if (performance.now() > deadline) {
      // Left alone, it would keep the next start from opening a window too.
      signalTree(app, 'SIGKILL');
      throw new NoWindow(
        `Electron showed no window within ${seconds} seconds, and was stopped.`,
        readFileSync(logFile, 'utf8'),
        'On a slow disk or display, set JOBDECK_START_TIMEOUT to more seconds.',
      );
    }
  }
}

/** Starts the desktop app apart from this terminal, and waits for its window. Throws NoWindow if none opens. */
export async function openApp(): Promise<WindowState> {
  const seconds = timeoutSeconds();
  if (!hasDisplay()) {
    throw new NoWindow(
      'There is no display.',
      '',
      'From another computer, forward the port of the address below: ssh -L PORT:127.0.0.1:PORT HOST',
    );
  }
  const program = await findElectron(seconds);
  printNotice('Opening Jobdeck…');
  const folder = mkdtempSync(join(tmpdir(), 'jobdeck-start-'));
  const progress = setInterval(() => printNotice('Still waiting for the window…'), PROGRESS_MS);
  try {
    const readyFile = join(folder, 'ready');
    writeFileSync(readyFile, '');
    return await waitForWindow(program, readyFile, seconds);
  } finally {
    clearInterval(progress);
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
