import { setTimeout as sleep } from 'node:timers/promises';
import type { WebSocket } from 'ws';
import { apiOver, createClient, engineGone } from '../../shared/api/client.ts';
import type { Api, Changes } from '../../shared/api/contract.ts';
import { problem, toFailure } from '../../shared/model/failure.ts';
import { QUIT_CLOSE_CODE, socketChannel } from '../../shared/api/socket-channel.ts';
import { dataFolder } from '../host/data-folder.ts';
import { dialEngine } from '../host/engine-address.ts';
import { printFailure } from './output.ts';
import { terminalAsk } from './terminal-prompts.ts';

const START_MS = 60_000;
const MAX_RECONNECTS = 5;
/** Lets the app, which has asked a background engine to hand over, take the folder first. */
const TAKEOVER_PAUSE_MS = 500;

/** It loads SQLite, which a quick command that finds the engine running can do without. */
const loadStarter = (): Promise<typeof import('./background-engine.ts')> => import('./background-engine.ts');
// A command that goes on may need it after an update has replaced the file.
setTimeout(() => void loadStarter(), 1000).unref();

/** The running engine, or null if there is none. Waits for one that is starting or stopping. */
export async function findEngine(folder: string, isAttended = true): Promise<WebSocket | null> {
  for (const deadline = performance.now() + START_MS; performance.now() < deadline; await sleep(50)) {
    const socket = await dialEngine(folder, isAttended);
    if (socket) return socket;
    if ((await loadStarter()).isFolderFree(folder)) return null;
  }
  throw problem(
    'storage',
    `Another Jobdeck owns ${folder}, but does not answer here.`,
    'If it runs on another host that shares this folder, quit it there or set JOBDECK_HOME.',
  );
}

export async function findOrStartEngine(folder: string, isAttended = true): Promise<WebSocket> {
  for (;;) {
    const socket = await findEngine(folder, isAttended);
    if (socket) return socket;
    await (await loadStarter()).startBackgroundEngine(folder);
  }
}

interface Connection {
  socket: WebSocket;
  api: Api;
  closed: Promise<number>;
}

/** Passes on everything, and then each change, until the engine is told to quit. It starts again after a crash or a hand-over. */
export async function watchEngine(changed: (changes: Changes) => void): Promise<void> {
  for (;;) {
    const socket = await findOrStartEngine(dataFolder(), false);
    const closed = new Promise((resolve) => socket.once('close', resolve));
    const api = createClient(socketChannel(socket), { changed, ask: async () => null });
    await api.watch({}).then(changed, () => {});
    if ((await closed) === QUIT_CLOSE_CODE) return;
    await sleep(TAKEOVER_PAUSE_MS);
  }
}

/** Runs a command against the engine. A call cut short by a crash or a hand-over is made again, which the contract allows. */
export async function withEngine(
  work: (api: Api) => Promise<unknown>,
  { acceptNewHostKey = false, repeatsCalls = true } = {},
): Promise<void> {
  const ask = terminalAsk(acceptNewHostKey);
  const open = async (): Promise<Connection> => {
    const socket = await findOrStartEngine(dataFolder(), acceptNewHostKey || process.stdin.isTTY === true);
    return {
      socket,
      api: createClient(socketChannel(socket), { changed: () => {}, ask }),
      closed: new Promise((resolve) => socket.once('close', resolve)),
    };
  };
  let connection = Promise.resolve(await open());
  let isDone = false;
  const ports: Parameters<Api['openPort']>[0][] = [];
  const reopen = async (): Promise<Connection> => {
    await sleep(TAKEOVER_PAUSE_MS);
    if (isDone) throw engineGone();
    const next = await open();
    // A port lives in the engine that opened it.
    for (const port of ports)
      await next.api.openPort(port).catch((error: unknown) => printFailure(toFailure(error)));
    return next;
  };
  const api = apiOver(async (name, input) => {
    for (let reconnects = 0; ; reconnects++) {
      const used = connection;
      const { api: engine, closed } = await used;
      try {
        return await engine[name](input);
      } catch (error) {
        if (
          toFailure(error).code !== 'engine-gone' ||
          !repeatsCalls ||
          isDone ||
          reconnects === MAX_RECONNECTS ||
          (await closed) === QUIT_CLOSE_CODE
        )
          throw error;
        // Calls that were cut together share the next connection: a second one would keep this process alive.
        if (connection === used) connection = reopen();
      }
    }
  });
  const openPort: Api['openPort'] = async (request) => {
    const opened = await api.openPort(request);
    ports.push({ ...request, localPort: opened.localPort });
    return opened;
  };
  try {
    await work(apiOver((name, input) => (name === 'openPort' ? openPort(input) : api[name](input))));
  } finally {
    isDone = true;
    await connection.then(
      ({ socket }) => socket.terminate(),
      () => {},
    );
  }
}
