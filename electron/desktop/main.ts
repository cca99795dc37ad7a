import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { app, dialog, Menu, powerMonitor } from 'electron';
import { version } from '../../package.json';
import { APP_ID } from '../../shared/app-identity.ts';
import { clusterLabel } from '../../shared/cluster.ts';
import { problem, toFailure } from '../../shared/failure.ts';
import { Companion } from '../companion/companion.ts';
import { terminalEnvironment } from '../connection/terminal-environment.ts';
import { explainStorageError } from '../store/database.ts';
import { LogFile } from '../support/log-file.ts';
import { dataFolder } from '../web/data-folder.ts';
import { type EngineHost, takeOverEngine } from '../web/engine-host.ts';
import { keychain } from './keychain.ts';
import { lockSession } from './lockdown.ts';
import { applicationMenu } from './menus.ts';
import { nativeDesktop } from './native-desktop.ts';
import { ICON_PATH, registerPageScheme, servePage } from './page.ts';
import { mainWindow } from './window.ts';

function refuseQuit(): never {
  throw problem('invalid', 'The Jobdeck app is open, and its engine stops with it.', 'Quit the app instead.');
}

async function mayQuit({ engine }: EngineHost): Promise<boolean> {
  const clusters = engine.clustersWithWaitingWork.map(clusterLabel);
  if (clusters.length === 0) return true;
  const { response } = await dialog.showMessageBox({
    type: 'question',
    message: `Some work on ${clusters.join(' and ')} needs Jobdeck to be open.`,
    detail:
      'Jobs that were handed over go on. Waiting jobs, unsent cancels, retries, output guards and jobs’ own transfers pause until you open Jobdeck again. Other transfers are cancelled.',
    buttons: ['Quit', 'Stay open'],
    defaultId: 0,
    cancelId: 1,
  });
  return response === 0;
}

async function start(folder: string): Promise<void> {
  // Everything up to the first await must happen before the app is ready.
  // The keychain's key goes by this name. Started by the npm package, the app would be “Electron” and share that key.
  app.setName('Jobdeck');
  // The single-instance lock lives in userData, which makes it one app per data folder.
  const userData = join(folder, 'window');
  try {
    mkdirSync(userData, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw explainStorageError(error, folder);
  }
  app.setPath('userData', userData);
  if (!app.requestSingleInstanceLock()) return app.quit();
  registerPageScheme();
  if (process.platform === 'win32') app.setAppUserModelId(APP_ID);

  const [environment] = await Promise.all([terminalEnvironment(process.env), app.whenReady()]);
  Object.assign(process.env, environment);
  const host = await takeOverEngine(folder, refuseQuit, keychain);
  lockSession();
  servePage();
  const show = mainWindow(host.engine);
  const companion = new Companion(host.engine, nativeDesktop(show));
  app.setAboutPanelOptions({ applicationName: 'Jobdeck', applicationVersion: version, iconPath: ICON_PATH });
  Menu.setApplicationMenu(applicationMenu(show));
  show();

  const quit = async (): Promise<void> => {
    if (!(await mayQuit(host))) return show();
    companion.close();
    await host.close(true).finally(() => app.exit());
  };
  let quitting: Promise<void> | null = null;
  let isShuttingDown = false;
  powerMonitor.on('shutdown', () => (isShuttingDown = true));
  app.on('before-quit', (event) => {
    // Refusing would call off the computer's shutdown, and an abrupt end loses nothing.
    if (isShuttingDown) return;
    event.preventDefault();
    quitting ??= quit().finally(() => (quitting = null));
  });
  app.on('window-all-closed', () => {
    if (!companion.outlivesWindow) app.quit();
  });
  app.on('activate', () => show());
  app.on('second-instance', () => show());
  powerMonitor.on('resume', () => host.engine.wake());
  await companion.start();
}

start(dataFolder()).catch(async (error: unknown) => {
  new LogFile(dataFolder()).write('The app could not start:', error);
  const { message, nextStep } = toFailure(error);
  // Any sooner, Linux would print the message to a terminal that nobody sees.
  await app.whenReady();
  dialog.showErrorBox('Jobdeck cannot start', `${message}\n\n${nextStep}`);
  app.exit(1);
});
