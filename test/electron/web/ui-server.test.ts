import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { createClient } from '../../../shared/api/client.ts';
import { socketChannel } from '../../../shared/api/socket-channel.ts';
import { commandLineFor } from '../../support/cli.ts';
import { failureOf } from '../../support/engine.ts';
import { scratchFolder } from '../../support/folders.ts';

const data = scratchFolder();
const cli = commandLineFor(data);
let address;

beforeAll(async () => {
  const [line] = await once(cli.start('serve').stdout, 'data');
  address = new URL(/http\S+/.exec(line)[0]);
});
afterAll(() => cli.run('quit'));

async function statusOf(path, headers = {}) {
  const [response] = await once(
    get({ host: address.hostname, port: address.port, path, headers }),
    'response',
  );
  return response.resume().statusCode;
}

async function openSocket(path, options) {
  const socket = new WebSocket(`ws://${address.host}${path}`, options);
  await once(socket, 'open');
  return socket;
}

test('it listens on 127.0.0.1 alone', async () => {
  expect(address.hostname).toBe('127.0.0.1');
  // Another loopback address would reach a server that listened on all of them.
  await expect(
    once(
      connect({ host: '127.0.0.2', port: address.port, timeout: 5000 }).on('timeout', function () {
        this.destroy(new Error('no answer'));
      }),
      'connect',
    ),
  ).rejects.toThrow(/ECONNREFUSED|no answer/);
});

test('the page needs the secret and a loopback Host', async () => {
  expect(await statusOf(address.pathname)).toBe(200);
  expect(await statusOf(address.pathname, { host: 'localhost:9999' })).toBe(200);
  expect(await statusOf('/')).toBe(403);
  expect(await statusOf(`/${'0'.repeat(48)}/`)).toBe(403);
  expect(await statusOf(address.pathname, { host: `rebound.example:${address.port}` })).toBe(403);
  expect(await statusOf(`${address.pathname}../../build/cli.cjs`)).toBe(404);
  expect(await statusOf(`${address.pathname}..%2f..%2fbuild/cli.cjs`)).toBe(404);
});

test('the socket needs the secret and our own Origin', async () => {
  const path = `${address.pathname}engine`;
  await expect(openSocket('/engine', { origin: address.origin })).rejects.toThrow('403');
  await expect(openSocket(path, { origin: 'https://example.org' })).rejects.toThrow('403');
  await expect(openSocket(path, { origin: 'http://127.0.0.1:1' })).rejects.toThrow('403');
  await expect(openSocket(path, {})).rejects.toThrow('403');
});

test('garbled messages and bad arguments are turned away, and the engine goes on', async () => {
  const socket = await openSocket(`${address.pathname}engine`, { origin: address.origin });
  const api = createClient(socketChannel(socket), { changed: () => {}, ask: async () => null });
  for (const garbage of [
    '{',
    'null',
    '[]',
    '{"t":"q","i":"1","m":"constructor","a":7}',
    '{"t":"q","i":"2","m":"call","a":["__proto__",{}]}',
    '{"t":"q","i":"3","m":"call"}',
  ])
    socket.send(garbage);
  expect(await failureOf(api.cancelJobs({ ids: 'j1' }))).toMatchObject({ code: 'invalid', field: 'ids' });
  expect((await api.watch({})).clusters).toMatchObject([{ name: 'local' }]);
  socket.close();
});

test('the engine’s own socket needs its token', async () => {
  const { socket } = JSON.parse(readFileSync(join(data, 'engine.json'), 'utf8'));
  const stranger = new WebSocket('ws://engine/', {
    createConnection: () => connect(socket),
    headers: { authorization: 'guess' },
  });
  await expect(once(stranger, 'open')).rejects.toThrow('socket hang up');
});

test('a port in use is named', async () => {
  expect(await cli.run('serve', '--port', address.port)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/it is in use.*\nChoose another/),
  });
});
