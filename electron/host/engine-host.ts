import { once } from 'node:events';
import { chmod, mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocketServer } from 'ws';
import { createClient } from '../../shared/api/client.ts';
import { problem } from '../../shared/model/failure.ts';
import { QUIT_CLOSE_CODE, socketChannel } from '../../shared/api/socket-channel.ts';
import type { Keychain } from '../connection/secret-vault.ts';
import { Engine, type QuitHandler } from '../engine/engine.ts';
import { explainStorageError } from '../store/database.ts';
import { describeBuild } from '../support/diagnostics.ts';
import { LogFile } from '../support/log-file.ts';
import {
  dialEngine,
  PROOF_HEADER,
  publishAddress,
  UNATTENDED_PATH,
  withdrawAddress,
} from './engine-address.ts';
import { isSecret, newSecret } from './secret.ts';

/** macOS allows 104 bytes. */
const MAX_SOCKET_PATH_BYTES = 100;
const TAKEOVER_MS = 60_000;

export interface EngineHost {
  engine: Engine;
  /** With `handOver`, clients are left to find the next engine. */
  close(handOver: boolean): Promise<void>;
}

async function chooseSocket(folder: string): Promise<{ path: string; remove: () => Promise<void> }> {
  if (process.platform === 'win32')
    return { path: `\\\\.\\pipe\\jobdeck-${newSecret()}`, remove: async () => {} };
  const inFolder = join(folder, 'engine.sock');
  const temporary =
    Buffer.byteLength(inFolder) > MAX_SOCKET_PATH_BYTES ? await mkdtemp(join(tmpdir(), 'jobdeck-')) : null;
  await rm(inFolder, { force: true });
  return {
    path: temporary ? join(temporary, 'engine.sock') : inFolder,
    remove: () => rm(temporary ?? inFolder, { force: true, recursive: true }),
  };
}

async function listen(folder: string, engine: Engine): Promise<EngineHost> {
  const [token, proof] = [newSecret(), newSecret()];
  const socket = await chooseSocket(folder);
  const server = createServer((_request, response) => response.writeHead(404).end());
  // One call per turn, so that a burst of them does not hold up the other clients.
  const clients = new WebSocketServer({ noServer: true, allowSynchronousEvents: false });
  clients.on('headers', (headers) => headers.push(`${PROOF_HEADER}: ${proof}`));
  server.on('upgrade', (request, stream, head) => {
    if (!isSecret(request.headers.authorization, token)) return void stream.destroy();
    clients.handleUpgrade(request, stream, head, (client) => {
      client.on('error', () => client.terminate());
      engine.attach(socketChannel(client), request.url !== UNATTENDED_PATH);
    });
  });
  await once(server.listen(socket.path), 'listening');
  if (process.platform !== 'win32') await chmod(socket.path, 0o600);
  await publishAddress(folder, { pid: process.pid, socket: socket.path, token, proof });
  const log = new LogFile(folder);
  log.write(`Started: ${describeBuild()}`);
  const releaseErrors = log.captureErrors();

  const close = async (handOver: boolean): Promise<void> => {
    // Before the lock goes: afterwards these files may be the next engine's.
    server.close();
    await Promise.all([withdrawAddress(folder), socket.remove()]);
    log.write('Stopping');
    await engine.close().finally(releaseErrors);
    const closed = [...clients.clients].map((client) => once(client, 'close'));
    clients.clients.forEach((client) => client.close(handOver ? 1012 : QUIT_CLOSE_CODE));
    await Promise.race([Promise.allSettled(closed), sleep(1000, undefined, { ref: false })]);
  };
  let closing: Promise<void> | undefined;
  return { engine, close: (handOver) => (closing ??= close(handOver)) };
}

/** Starts the engine, with a private socket for the command line. Null if another engine owns the folder. */
export async function hostEngine(
  folder: string,
  onQuit: QuitHandler,
  keychain: Keychain | null = null,
): Promise<EngineHost | null> {
  const engine = Engine.open(folder, onQuit, keychain);
  if (!engine) return null;
  try {
    return await listen(folder, engine);
  } catch (error) {
    await engine.close();
    throw explainStorageError(error, folder);
  }
}

/** Like `hostEngine`, but has a background engine hand over. */
export async function takeOverEngine(
  folder: string,
  onQuit: QuitHandler,
  keychain: Keychain,
): Promise<EngineHost> {
  for (const deadline = performance.now() + TAKEOVER_MS; performance.now() < deadline; await sleep(20)) {
    const host = await hostEngine(folder, onQuit, keychain);
    if (host) return host;
    const socket = await dialEngine(folder);
    if (!socket) continue;
    const closed = new Promise((resolve) => socket.once('close', resolve));
    const api = createClient(socketChannel(socket), { changed: () => {}, ask: async () => null });
    await api.quit({ handOver: true }).catch(() => socket.terminate());
    await closed;
  }
  throw problem(
    'storage',
    `Another Jobdeck is using ${folder} and does not let go.`,
    'Quit it, or run `jobdeck quit`, and start the app again.',
  );
}
