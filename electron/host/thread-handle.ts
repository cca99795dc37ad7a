import { MessageChannel, type MessagePort, SHARE_ENV, type Worker } from 'node:worker_threads';
import type { BirpcReturn } from 'birpc';
import { errorCode, messageOf } from '../../shared/model/failure.ts';
import { LogFile } from '../support/log-file.ts';
import { startThread } from '../threads/start.ts';
import {
  type AppFunctions,
  type MainFunctions,
  type ThreadData,
  type ThreadFunctions,
  threadRpc,
} from './thread-protocol.ts';

/** All of Electron's threads share 4 GB of heap. The engine must reach its own limit first, which ends only its thread. */
const MAX_HEAP_MB = 2048;
/** Otherwise one long listing makes V8 keep some 80 MB for short-lived objects. */
const YOUNG_HEAP_MB = 12;

/** A connection's program leads a process group, which holds its proxy and prompt helper. Other children lead none. */
function endChild(pid: number): void {
  for (const target of process.platform === 'win32' ? [pid] : [-pid, pid])
    try {
      process.kill(target);
    } catch {
      // It has ended already, or leads no group.
    }
}

/** One run of the engine's thread, as the main thread sees it. */
export class ThreadHandle {
  /** A call rejects if the thread ends before it answers. */
  readonly calls: BirpcReturn<ThreadFunctions, MainFunctions>;
  /** Gives the reason, once the thread has let go of the folder and its child processes have been told to end. */
  readonly ended: Promise<string>;
  readonly #worker: Worker;
  readonly #newClients: MessagePort;

  constructor(folder: string, app: AppFunctions | null, requestClose: MainFunctions['requestClose']) {
    const { port1, port2 } = new MessageChannel();
    this.#newClients = port1;
    this.#worker = startThread('engine-thread', {
      workerData: { folder, isInApp: app !== null, newClients: port2 } satisfies ThreadData,
      transferList: [port2],
      // A copy of the environment would tell `PATH` from `Path` on Windows.
      env: SHARE_ENV,
      resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB, maxYoungGenerationSizeMb: YOUNG_HEAP_MB },
    });
    const children = new Set<number>();
    this.calls = threadRpc<ThreadFunctions, MainFunctions>(this.#worker, {
      ...app,
      requestClose,
      childStarted: (pid) => void children.add(pid),
      childEnded: (pid) => void children.delete(pid),
    });
    let reason: string | undefined;
    this.#worker.on('error', (error) => {
      new LogFile(folder).write('Uncaught on the engine’s thread:', error);
      reason = errorCode(error) === 'ERR_WORKER_OUT_OF_MEMORY' ? 'it ran out of memory' : messageOf(error);
    });
    this.ended = new Promise((resolve) => {
      this.#worker.once('exit', (status) =>
        // The thread's last messages, which may name a child, are handled first.
        setImmediate(() => {
          children.forEach(endChild);
          this.calls.$close();
          resolve(reason ?? `it exited with status ${status}`);
        }),
      );
    });
  }

  /** The port carries one client's messages, as strings. */
  connect(): MessagePort {
    const { port1, port2 } = new MessageChannel();
    this.#newClients.postMessage(port2, [port2]);
    return port1;
  }

  async terminate(): Promise<void> {
    await this.#worker.terminate();
    await this.ended;
  }
}
