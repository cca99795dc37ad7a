import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import {
  BrowserWindow,
  dialog,
  type IpcMainEvent,
  nativeTheme,
  type RenderProcessGoneDetails,
  type WebContents,
} from 'electron';
import type { PageRequest } from '../../shared/commands.ts';
import { IPC } from '../../shared/desktop-bridge.ts';
import type { Engine } from '../engine.ts';
import { lockNavigation } from './lockdown.ts';
import { textMenu } from './menus.ts';
import { ICON_PATH, PAGE_URL } from './page.ts';

function isOurPage({ senderFrame }: IpcMainEvent): boolean {
  return senderFrame?.parent === null && senderFrame.url.startsWith(PAGE_URL);
}

/** Gives each load of the page its own conversation with the engine. Only our page's main frame is heard. */
function connect(contents: WebContents, engine: Engine): void {
  let line: EventEmitter<{ message: [string]; close: [] }> | null = null;
  const hangUp = (): void => {
    line?.emit('close');
    line = null;
  };

  contents.ipc.on(IPC.open, (event) => {
    if (!isOurPage(event)) return;
    hangUp();
    const opened = (line = new EventEmitter());
    engine.attach({
      send: (message) => {
        if (line === opened && !contents.isDestroyed()) contents.send(IPC.message, message);
      },
      onMessage: (listener) => opened.on('message', listener),
      onClose: (listener) => opened.once('close', listener),
    });
  });
  contents.ipc.on(IPC.message, (event, message: unknown) => {
    if (isOurPage(event) && typeof message === 'string') line?.emit('message', message);
  });
  contents.on('render-process-gone', hangUp);
  contents.on('destroyed', hangUp);
}

/** It asks first, as a page that dies while loading would otherwise reload for ever. */
async function offerReload(
  window: BrowserWindow,
  { reason, exitCode }: RenderProcessGoneDetails,
): Promise<void> {
  if (reason === 'clean-exit' || window.isDestroyed()) return;
  console.error(`The page's process has gone: ${reason}, exit code ${exitCode}`);
  const { response } = await dialog.showMessageBox(window, {
    type: 'error',
    message: reason === 'oom' ? 'The window ran out of memory.' : 'The window has crashed.',
    detail:
      'Your jobs, logins and saved drafts are not affected. To report this, reload and choose Help > Copy diagnostics.',
    buttons: ['Reload', 'Close window'],
    defaultId: 0,
    cancelId: 0,
  });
  if (window.isDestroyed()) return;
  if (response === 0) void window.loadURL(PAGE_URL);
  else window.close();
}

interface OpenWindow {
  window: BrowserWindow;
  /** Settles once the page can take requests. */
  listening: Promise<void>;
}

function openWindow(engine: Engine): OpenWindow {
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
  contents.on('render-process-gone', (_event, details) => void offerReload(window, details));
  contents.on('context-menu', (_event, { isEditable, selectionText }) => {
    if (isEditable || selectionText) textMenu(isEditable).popup({ window });
  });
  connect(contents, engine);
  const listening = new Promise<void>((resolve) => {
    contents.ipc.on(IPC.listening, (event) => isOurPage(event) && resolve());
  });
  void window.loadURL(PAGE_URL);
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
export function mainWindow(engine: Engine): (request?: PageRequest) => void {
  let open: OpenWindow | undefined;
  return (request) => {
    if (!open || open.window.isDestroyed()) open = openWindow(engine);
    const { window } = open;
    if (window.isMinimized()) window.restore();
    window.show();
    if (request)
      passRequest(open, request).catch((error: unknown) => console.error('The page took no request:', error));
  };
}
