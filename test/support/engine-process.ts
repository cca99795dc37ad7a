import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { dialEngine } from '../../electron/host/engine-address.ts';
import { createClient } from '../../shared/api/client.ts';
import { socketChannel } from '../../shared/api/socket-channel.ts';
import { RUN_CLI } from './cli.ts';

/** The built background engine as a child process, with one client. */
export async function spawnEngine(folder, changed = () => {}, env = {}) {
  const child = spawn(process.execPath, [...RUN_CLI, 'run-engine'], {
    env: { ...process.env, ...env, JOBDECK_HOME: folder },
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
  });
  const exited = once(child, 'exit');
  let socket;
  while (!(socket = await dialEngine(folder))) {
    if (child.exitCode !== null || child.signalCode !== null) throw new Error('The engine did not start.');
    await sleep(50);
  }
  return {
    api: createClient(socketChannel(socket), { changed, ask: async () => null }),
    child,
    exited,
    async kill() {
      child.kill('SIGKILL');
      await exited;
    },
  };
}
