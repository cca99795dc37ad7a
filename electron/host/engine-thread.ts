// The body of the engine's thread. engine-supervisor.ts starts it.
import type { ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { problem, toFailure } from '../../shared/model/failure.ts';
import { LogFile } from '../support/log-file.ts';
import { TrayController } from '../tray/tray-controller.ts';
import { type EngineHost, hostEngine, takeOverEngine } from './engine-host.ts';
import {
  type AppFunctions,
  type MainFunctions,
  portChannel,
  type ThreadData,
  type ThreadFunctions,
  threadRpc,
} from './thread-protocol.ts';

const IDLE_MS = 600_000;
const IDLE_CHECK_MS = 15_000;

const { folder, isInApp, newClients } = workerData as ThreadData;
let host: EngineHost | null = null;
let tray: TrayController | null = null;

const main = threadRpc<MainFunctions & AppFunctions, ThreadFunctions>(
  parentPort!,
  {
    async start() {
      try {
        await (isInApp ? startInApp() : startInBackground());
      } catch (error) {
        new LogFile(folder).write('The engine could not start:', error);
        return { ok: false, failure: toFailure(error) };
      }
      newClients.on('message', (port: MessagePort) => host?.engine.attach(portChannel(port)));
      return { ok: true, value: host !== null };
    },
    async close(handOver) {
      tray?.close();
      await host?.close(handOver);
    },
    wake: () => host?.engine.wake(),
    clustersWithWaitingWork: () => host?.engine.clustersWithWaitingWork ?? [],
    markNotificationsRead: async (ids) => tray?.markRead(ids),
  },
  ['requestClose', 'childStarted', 'childEnded', 'showTray', 'showUnread', 'setOutlivesWindow'],
);

function refuseQuit(): never {
  throw problem('invalid', 'The Jobdeck app is open, and its engine stops with it.', 'Quit the app instead.');
}

async function startInApp(): Promise<void> {
  host = await takeOverEngine(folder, refuseQuit, main);
  // It reads every change of every job, which is too much work for the window's thread.
  tray = new TrayController(host.engine, main);
  await tray.start();
}

/** It stays while it has clients or waiting work, and ten minutes more. */
async function startInBackground(): Promise<void> {
  host = await hostEngine(folder, (handOver) => void main.requestClose(handOver));
  setInterval(() => {
    if (host && host.engine.idleMs >= IDLE_MS) void main.requestClose(true);
  }, IDLE_CHECK_MS);
}

// A thread's child processes outlive it, so the main thread must know which ones to end.
subscribe('child_process', (message) => {
  const { process: child } = message as { process: ChildProcess };
  child.once('spawn', () => {
    void main.childStarted(child.pid!);
    child.once('exit', () => void main.childEnded(child.pid!));
  });
});
