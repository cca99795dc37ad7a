import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { commandLineFor } from '../../support/cli.ts';
import { scratchFolder } from '../../support/folders.ts';

/** Longer than the pause between a waiting command's looks at its cluster. */
const LOOK_MS = 5500;

const greetingAt = async (port) => (await connect(port, '127.0.0.1').toArray()).join('');

test('a command with several calls cut by a crash gets its port back, and still exits when the job ends', async () => {
  const cwd = scratchFolder();
  const { run, json, start } = commandLineFor(join(cwd, 'data'), { cwd });
  onTestFinished(() => run('quit'));
  const server = createServer((socket) => socket.on('error', () => {}).end('hello'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  writeFileSync(join(cwd, 'gated.sh'), 'until [ -e gate ]; do sleep 0.1; done');
  const job = await json('submit', 'gated.sh', '--time', '3m');
  const command = start('port', job.id, String(server.address().port), '--json');
  const closed = once(command, 'close');
  onTestFinished(() => void command.kill());
  const { localPort } = JSON.parse(await once(command.stdout, 'data'));
  await json('jobs');

  const { pid } = JSON.parse(readFileSync(join(cwd, 'data', 'engine.json'), 'utf8'));
  process.kill(pid, 'SIGSTOP');
  await sleep(LOOK_MS);
  process.kill(pid, 'SIGKILL');
  await expect.poll(() => greetingAt(localPort)).toBe('hello');
  writeFileSync(join(cwd, 'gate'), '');
  expect(await closed).toEqual([0, null]);
});
