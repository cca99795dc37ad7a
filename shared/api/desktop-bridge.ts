import type { Failure } from '../model/failure.ts';
import type { PageRequest } from './commands.ts';

export const IPC = {
  open: 'jobdeck:open',
  status: 'jobdeck:status',
  message: 'jobdeck:message',
  retry: 'jobdeck:retry',
  listening: 'jobdeck:listening',
  request: 'jobdeck:request',
} as const;

/** After a crash the engine is `starting` again, or `failed` if it cannot come back by itself. */
export type EngineStatus =
  | { state: 'starting' | 'running' | 'closed' }
  | { state: 'failed'; failure: Failure };

export interface DesktopStatus {
  engine: EngineStatus;
  /** Why system notifications are not shown, where that is known. */
  notificationProblem: string | null;
}

/** All that the preload gives the page. */
export interface DesktopBridge {
  /**
   * Called once for each load of the page. The status comes at once, and whenever it changes.
   * Each time that the engine becomes `running`, a new connection to it begins.
   */
  open(onStatus: (status: DesktopStatus) => void, onMessage: (message: string) => void): void;
  send(message: string): void;
  /** Starts an engine that has `failed`. */
  retryEngine(): void;
  /** Replaces the earlier listener. A request made before the first is kept for it. */
  onRequest(listener: (request: PageRequest) => void): void;
  /** Of a dropped file or folder; empty if it is not on a disk. */
  pathOf(file: File): string;
}
