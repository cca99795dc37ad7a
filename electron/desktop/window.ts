import { join } from 'node:path';
import { BrowserWindow, nativeTheme } from 'electron';
import type { PageRequest } from '../../shared/api/commands.ts';
import { IPC } from '../../shared/api/desktop-bridge.ts';
import { lockNavigation } from './lockdown.ts';
import { textMenu } from './menus.ts';
import { connectPage, onPageMessage, type PageServices } from './page-connection.ts';
import { offerReloads } from './page-recovery.ts';
import { ICON_PATH, PAGE_URL } from './page.ts';

/** Gets null if the page has loaded. */
type LoadListener = (error: unknown) => void;

interface OpenWindow {
  window: BrowserWindow;
  /** Settles once the page can take requests. */
  listening: Promise<void>;
}

function openWindow(services: PageServices, onLoad: LoadListener): OpenWindow {
  const window = new BrowserWindow({
    name: 'main',
    windowStatePersistence: true,
    title: 'Jobdeck',
    icon: ICON_PATH,
    width: 1360,
    height: 860,
    minWidth: 960,
    minHeight: 600,
    autoHideMenuBar: true,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#14161c' : '#f5f6f9',
    webPreferences: {
      preload: join(import.meta.dirname, 'preload.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  });
  const contents = window.webContents;
  lockNavigation(contents);
  offerReloads(window);
  contents.on('context-menu', (_event, { isEditable, selectionText }) => {
    if (isEditable || selectionText) textMenu(isEditable).popup({ window });
  });
  connectPage(contents, services);
  const listening = new Promise<void>((resolve) => onPageMessage(contents, IPC.listening, () => resolve()));
  // Closing the window early also rejects, and is no failure.
  window.loadURL(PAGE_URL).then(
    () => onLoad(null),
    (error: unknown) => onLoad(window.isDestroyed() ? null : error),
  );
  return { window, listening };
}

async function passRequest({ window, listening }: OpenWindow, request: PageRequest): Promise<void> {
  await listening;
  if (window.isDestroyed()) return;
  // The page does not see a click in a menu, and may write to the clipboard only just after a gesture. This counts as one.
  await window.webContents.executeJavaScript('0', true);
  if (!window.isDestroyed()) window.webContents.send(IPC.request, request);
}

/** Returns the function that brings up the one window, opening it if need be, and hands its page a request. */
export function mainWindow(
  services: PageServices,
  onLoad: LoadListener,
): (request?: PageRequest) => BrowserWindow {
  let open: OpenWindow | undefined;
  return (request) => {
    if (!open || open.window.isDestroyed()) open = openWindow(services, onLoad);
    const { window } = open;
    if (window.isMinimized()) window.restore();
    window.show();
    if (request)
      passRequest(open, request).catch((error: unknown) => console.error('The page took no request:', error));
    return window;
  };
}
