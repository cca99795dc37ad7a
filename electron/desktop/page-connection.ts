import type { MessagePort } from 'node:worker_threads';
import type { IpcMainEvent, WebContents } from 'electron';
import { type DesktopStatus, IPC } from '../../shared/api/desktop-bridge.ts';
import type { EngineSupervisor } from '../host/engine-supervisor.ts';
import type { SystemNotifications } from './system-notifications.ts';
import { PAGE_URL } from './page.ts';

export interface PageServices {
  engine: EngineSupervisor;
  notifications: SystemNotifications;
}

/** Only the main frame of our own page is heard. */
export function onPageMessage(
  contents: WebContents,
  channel: string,
  listener: (value: unknown) => void,
): void {
  contents.ipc.on(channel, ({ senderFrame }: IpcMainEvent, value: unknown) => {
    if (senderFrame?.parent === null && senderFrame.url.startsWith(PAGE_URL)) listener(value);
  });
}

/** Gives each load of the page a connection to each run of the engine. Messages are passed on unread. */
export function connectPage(contents: WebContents, { engine, notifications }: PageServices): void {
  let isOpen = false;
  let port: MessagePort | null = null;
  const send = (channel: string, value: DesktopStatus | string): void => {
    if (isOpen && !contents.isDestroyed()) contents.send(channel, value);
  };
  const sendStatus = (): void =>
    send(IPC.status, { engine: engine.status, notificationProblem: notifications.problem });
  const reconnect = (): void => {
    port?.removeAllListeners('message').close();
    port = isOpen ? engine.connect() : null;
    port?.on('message', (message: string) => send(IPC.message, message));
    sendStatus();
  };
  const setOpen = (value: boolean): void => {
    isOpen = value;
    reconnect();
  };

  onPageMessage(contents, IPC.open, () => setOpen(true));
  onPageMessage(contents, IPC.retry, () => engine.retry());
  onPageMessage(contents, IPC.message, (message) => {
    if (typeof message === 'string') port?.postMessage(message);
  });
  engine.on('status', reconnect);
  notifications.on('problem', sendStatus);
  contents.on('render-process-gone', () => setOpen(false));
  contents.on('destroyed', () => {
    setOpen(false);
    engine.off('status', reconnect);
    notifications.off('problem', sendStatus);
  });
}
