import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { app, BrowserWindow, dialog, Menu, powerMonitor } from 'electron';
import { version } from '../../package.json';
import { APP_ID } from '../../shared/model/app-identity.ts';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { messageOf, toFailure } from '../../shared/model/failure.ts';
import { terminalEnvironment } from '../connection/terminal-environment.ts';
import { explainStorageError } from '../store/database.ts';
import { LogFile } from '../support/log-file.ts';
import { dataFolder } from '../host/data-folder.ts';
import { EngineSupervisor } from '../host/engine-supervisor.ts';
import { keychain } from './keychain.ts';
import { lockSession } from './lockdown.ts';
import { applicationMenu } from './menus.ts';
import { ICON_PATH, registerPageScheme, servePage } from './page.ts';
import { takeStartReporter } from './start-report.ts';
import { SystemNotifications } from './system-notifications.ts';
import { TrayIcon } from './tray-icon.ts';
import { mainWindow } from './window.ts';

const reportStart = takeStartReporter(process.env);

async function mayQuit(engine: EngineSupervisor, show: () => BrowserWindow): Promise<boolean> {
  const clusters = (await engine.clustersWithWaitingWork()).map(clusterLabel);
  if (clusters.length === 0) return true;
  // Without a parent window, the dialog would block this thread on macOS.
  const { response } = await dialog.showMessageBox(show(), {
    type: 'question',
    message: `Some work on ${clusters.join(' and ')} needs Jobdeck to be open.`,
    detail:
      'Submitted jobs go on. Jobs that are not submitted yet, unsent cancels, retries, output limits and jobs’ own transfers pause until you open Jobdeck again. Other transfers are cancelled, terminals are closed, and sessions are out of reach meanwhile.',
    buttons: ['Quit', 'Stay open'],
    defaultId: 0,
    cancelId: 1,
  });
  return response === 0;
}

/** Starts the engine, and joins it to the window, the tray and the app's life. */
async function run(folder: string): Promise<void> {
  const notifications = new SystemNotifications();
  const tray = new TrayIcon((request) => show(request));
  let outlivesWindow = false;
  const engine: EngineSupervisor = new EngineSupervisor(folder, {
    ...keychain,
    async showBanners(banners) {
      if (BrowserWindow.getFocusedWindow()) return false;
      for (const banner of banners)
        notifications.show(banner, () => {
          engine.markNotificationsRead(banner.notifications);
          show(banner.request);
        });
      return true;
    },
    showTray: (status) => tray.update(status),
    showUnread(count) {
      if (process.platform !== 'win32') app.setBadgeCount(count);
    },
    setOutlivesWindow: (value) => void (outlivesWindow = value),
  });
  const show = mainWindow({ engine, notifications }, (error) => {
    if (error) console.error('The page did not load:', error);
    reportStart(error ? `failed\nThe window’s page did not load: ${messageOf(error)}` : 'shown');
  });
  lockSession();
  servePage();
  await engine.start();
  const releaseErrors = new LogFile(folder).captureErrors();
  engine.on('status', ({ state }) => {
    if (state !== 'running') tray.showEngineStopped();
    // Unsubmitted work has stopped, and only the user can start it again.
    if (state === 'failed') show();
  });
  app.setAboutPanelOptions({ applicationName: 'Jobdeck', applicationVersion: version, iconPath: ICON_PATH });
  Menu.setApplicationMenu(applicationMenu(show));
  show();

  const quit = async (): Promise<void> => {
    if (!(await mayQuit(engine, show))) return;
    await engine.close(true);
    tray.update(null);
    releaseErrors();
    app.exit();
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
    if (!outlivesWindow) app.quit();
  });
  app.on('activate', () => show());
  app.on('second-instance', () => show());
  powerMonitor.on('resume', () => engine.wake());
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
  if (!app.requestSingleInstanceLock()) {
    reportStart('focused');
    return app.quit();
  }
  registerPageScheme();
  // The id belongs to the installer's shortcut. Started by npm, pinning the window would pin a bare electron.exe under it.
  if (process.platform === 'win32' && app.isPackaged) app.setAppUserModelId(APP_ID);

  const [environment] = await Promise.all([terminalEnvironment(process.env), app.whenReady()]);
  Object.assign(process.env, environment);
  await run(folder);
}

start(dataFolder()).catch(async (error: unknown) => {
  new LogFile(dataFolder()).write('The app could not start:', error);
  const { message, nextStep } = toFailure(error);
  reportStart(`failed\n${message} ${nextStep}`);
  // Any sooner, Linux would print the message to a terminal that nobody sees.
  await app.whenReady();
  dialog.showErrorBox('Jobdeck cannot start', `${message}\n\n${nextStep}`);
  app.exit(1);
});
