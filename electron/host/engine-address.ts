// How clients find the engine that owns a data folder.
import { once } from 'node:events';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { WebSocket } from 'ws';
import { isSecret } from './secret.ts';

export interface EngineAddress {
  pid: number;
  /** A Unix socket, or on Windows a named pipe. */
  socket: string;
  /** Needed on Windows, where every local user can open a pipe. */
  token: string;
  /**
   * What the engine answers the token with. After a crash, another user can listen on the name of its pipe or
   * temporary socket. Missing where an older engine runs.
   */
  proof?: string;
}

export const PROOF_HEADER = 'x-jobdeck-proof';

/** Where a client connects that has nobody to answer prompts. */
export const UNATTENDED_PATH = '/unattended';

const addressFile = (folder: string): string => join(folder, 'engine.json');

/** In place, as Windows cannot replace a file that a waiting client is reading. A client that reads half of it tries again. */
export function publishAddress(folder: string, address: EngineAddress): Promise<void> {
  return writeFile(addressFile(folder), JSON.stringify(address), { mode: 0o600 });
}

export function withdrawAddress(folder: string): Promise<void> {
  return rm(addressFile(folder), { force: true });
}

/** Null if no engine answers; the file may have been left by one that crashed. */
export async function dialEngine(folder: string, isAttended = true): Promise<WebSocket | null> {
  try {
    const address = JSON.parse(await readFile(addressFile(folder), 'utf8')) as EngineAddress;
    const socket = new WebSocket(`ws://engine${isAttended ? '/' : UNATTENDED_PATH}`, {
      createConnection: () => connect(address.socket),
      headers: { authorization: address.token },
      handshakeTimeout: 30_000,
      maxPayload: 0,
    });
    // Every error is followed by `close`, which is what clients act on.
    socket.on('error', () => {});
    socket.once('upgrade', ({ headers }) => {
      if (address.proof && !isSecret(String(headers[PROOF_HEADER]), address.proof)) socket.terminate();
    });
    await once(socket, 'open');
    return socket;
  } catch {
    return null;
  }
}
