import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import { BrowserWindow, type IpcMainEvent, nativeTheme, shell, type WebContents } from 'electron';
import { IPC } from '../../shared/desktop-bridge.ts';
import type { Engine } from '../engine.ts';
import { ICON_PATH, PAGE_URL } from './page.ts';

/** Gives each load of the page its own conversation with the engine. Only our page's main frame is heard. */
function connect(contents: WebContents, engine: Engine): void {
  let line: EventEmitter<{ message: [string]; close: [] }> | null = null;
  const hangUp = (): void => {
    line?.emit('close');
    line = null;
  };
  const isOurPage = ({ senderFrame }: IpcMainEvent): boolean =>
    senderFrame?.parent === null && senderFrame.url.startsWith(PAGE_URL);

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

export function openWindow(engine: Engine): BrowserWindow {
  const window = new BrowserWindow({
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
    },
  });
  const contents = window.webContents;
  contents.on('will-navigate', (event) => {
    if (event.url !== PAGE_URL) event.preventDefault();
  });
  contents.setWindowOpenHandler(({ url }) => {
    // The page's only links are to ports that it has opened.
    if (/^http:\/\/127\.0\.0\.1:\d+\/$/.test(url)) void shell.openExternal(url);
    return { action: 'deny' };
  });
  connect(contents, engine);
  void window.loadURL(PAGE_URL);
  return window;
}
