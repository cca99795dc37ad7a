import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { dialEngine, publishAddress } from '../../../electron/host/engine-address.ts';
import { hostEngine } from '../../../electron/host/engine-host.ts';
import { scratchFolder } from '../../support/folders.ts';

async function answers(folder) {
  const socket = await dialEngine(folder);
  socket?.terminate();
  return socket !== null;
}

test('a client does not take what listens at a dead engine’s address for that engine', async () => {
  const folder = scratchFolder();
  const host = await hostEngine(folder, () => {});
  const address = JSON.parse(readFileSync(join(folder, 'engine.json'), 'utf8'));
  expect(await answers(folder)).toBe(true);
  await host.close(false);

  const server = createServer();
  const stranger = new WebSocketServer({ server });
  stranger.on('connection', (client) => client.on('error', () => {}));
  onTestFinished(() => void server.close());
  await once(server.listen(address.socket), 'listening');
  await publishAddress(folder, address);
  expect(await answers(folder)).toBe(false);

  // An engine from before the proof may still be running after an update.
  await publishAddress(folder, { ...address, proof: undefined });
  expect(await answers(folder)).toBe(true);
});
