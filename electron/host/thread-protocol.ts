// What the main thread and the engine's thread say to each other. Clients' calls have ports of their own.
import type { MessagePort, Worker } from 'node:worker_threads';
import { type BirpcReturn, createBirpc } from 'birpc';
import type { Channel } from '../../shared/api/contract.ts';
import type { Result } from '../../shared/model/failure.ts';
import type { Keychain } from '../connection/secret-vault.ts';
import type { Desktop } from '../tray/tray-controller.ts';

export interface ThreadData {
  folder: string;
  /** The app's engine has a keychain and a tray, takes over from a background engine, and stays until the app quits. */
  isInApp: boolean;
  /** Each message here is the port of a new client. */
  newClients: MessagePort;
}

export interface ThreadFunctions {
  /** The value is false if another engine owns the folder. */
  start(): Promise<Result<boolean>>;
  close(handOver: boolean): Promise<void>;
  wake(): void;
  clustersWithWaitingWork(): string[];
  markNotificationsRead(ids: number[]): Promise<void>;
}

/** What only Electron's main thread can do. */
export type AppFunctions = Keychain & Desktop;

export interface MainFunctions {
  /** A background engine has been told to quit, or has been idle for long enough. */
  requestClose(handOver: boolean): void;
  childStarted(pid: number): void;
  childEnded(pid: number): void;
}

/** Calls named in `unanswered` never reject. The others have no time limit, as they may wait for a person or another engine. */
export function threadRpc<Remote extends object, Local extends object>(
  port: MessagePort | Worker,
  functions: Local,
  unanswered: (keyof Remote)[] = [],
): BirpcReturn<Remote, Local> {
  return createBirpc<Remote, Local>(functions, {
    post: (message) => port.postMessage(message),
    on: (listener) => void port.on('message', listener),
    eventNames: unanswered,
    timeout: -1,
  });
}

/** It closes when either end closes its port, or when the other end's thread dies. */
export function portChannel(port: MessagePort): Channel {
  return {
    send: (message) => port.postMessage(message),
    onMessage: (listener) => port.on('message', listener),
    onClose: (listener) => port.once('close', listener),
  };
}
