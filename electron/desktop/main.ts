import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { app, BrowserWindow, dialog, powerMonitor } from 'electron';
import { clusterLabel } from '../../shared/cluster.ts';
import { problem, toFailure } from '../../shared/failure.ts';
import { terminalEnvironment } from '../connection/terminal-environment.ts';
import { dataFolder } from '../web/data-folder.ts';
import { type EngineHost, takeOverEngine } from '../web/engine-host.ts';
import { keychain } from './keychain.ts';
import { registerPageScheme, servePage } from './page.ts';
import { openWindow } from './window.ts';

function refuseQuit(): never {
  throw problem('invalid', 'The Jobdeck app is open, and its engine stops with it.', 'Quit the app instead.');
}

function showWindow({ engine }: EngineHost): void {
  const window = BrowserWindow.getAllWindows()[0] ?? openWindow(engine);
  if (window.isMinimized()) window.restore();
  window.focus();
}

async function mayQuit({ engine }: EngineHost): Promise<boolean> {
  const clusters = engine.clustersWithWaitingWork.map(clusterLabel);
  if (clusters.length === 0) return true;
  const { response } = await dialog.showMessageBox({
    type: 'question',
    message: `Some work on ${clusters.join(' and ')} needs Jobdeck to be open.`,
    detail:
      'Jobs that were handed over go on. Waiting jobs, unsent cancels, retries and output guards pause until you open Jobdeck again.',
    buttons: ['Quit', 'Stay open'],
    defaultId: 0,
    cancelId: 1,
  });
  return response === 0;
}

async function start(folder: string): Promise<void> {
  // Everything up to the first await must happen before the app is ready.
  // The single-instance lock lives in userData, which makes it one app per data folder.
  const userData = join(folder, 'window');
  mkdirSync(userData, { recursive: true, mode: 0o700 });
  app.setPath('userData', userData);
  if (!app.requestSingleInstanceLock()) return app.quit();
  registerPageScheme();

  const [environment] = await Promise.all([terminalEnvironment(process.env), app.whenReady()]);
  Object.assign(process.env, environment);
  const host = await takeOverEngine(folder, refuseQuit, keychain);
  servePage();
  showWindow(host);

  const quit = async (): Promise<void> => {
    if (!(await mayQuit(host))) return showWindow(host);
    await host.close(true).finally(() => app.exit());
  };
  let quitting: Promise<void> | null = null;
  app.on('before-quit', (event) => {
    event.preventDefault();
    quitting ??= quit().finally(() => (quitting = null));
  });
  app.on('window-all-closed', () => {
    if (process.platform !== 'darwin') app.quit();
  });
  app.on('activate', () => showWindow(host));
  app.on('second-instance', () => showWindow(host));
  powerMonitor.on('resume', () => host.engine.wake());
}

start(dataFolder()).catch((error: unknown) => {
  const { message, nextStep } = toFailure(error);
  dialog.showErrorBox('Jobdeck cannot start', `${message}\n\n${nextStep}`);
  app.exit(1);
});
