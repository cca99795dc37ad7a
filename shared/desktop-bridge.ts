import type { PageRequest } from './commands.ts';

export const IPC = {
  open: 'jobdeck:open',
  message: 'jobdeck:message',
  listening: 'jobdeck:listening',
  request: 'jobdeck:request',
} as const;

/** All that the preload gives the page. */
export interface DesktopBridge {
  /** Starts a new conversation with the engine, as after every page load. */
  open(onMessage: (message: string) => void): void;
  send(message: string): void;
  /** Replaces the earlier listener. A request made before the first is kept for it. */
  onRequest(listener: (request: PageRequest) => void): void;
  /** Of a dropped file or folder; empty if it is not on a disk. */
  pathOf(file: File): string;
}
