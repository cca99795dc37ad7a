// Starts the app as the benchmarks measure it, and reads its probe.
import { fork } from 'node:child_process';
import { on, once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'vite';
import { createClient } from '../../shared/api/client.ts';
import { IPC } from '../../shared/api/desktop-bridge.ts';
import { MAIN } from '../e2e/support/desktop.ts';

// Bundled first, as Node's type stripping would otherwise count towards the app's memory.
const outDir = mkdtempSync(join(tmpdir(), 'jobdeck-bench-'));
process.once('exit', () => rmSync(outDir, { recursive: true, force: true }));
await build({
  configFile: false,
  logLevel: 'warn',
  build: {
    ssr: join(import.meta.dirname, 'app-process.ts'),
    outDir,
    emptyOutDir: true,
    rollupOptions: { output: { entryFileNames: 'app.mjs' } },
  },
});

async function nextMessage(child, isWanted) {
  for await (const [message] of on(child, 'message', { close: ['exit'] }))
    if (isWanted(message)) return message;
  throw new Error('The app has gone.');
}

/**
 * Linux shares the cores equally among sessions, and each job of the lab is one. So 200 jobs would leave the app a
 * hundredth of a core, which a real cluster's cannot do.
 */
function putBeforeJobs({ pid }) {
  const group = `/proc/${pid}/autogroup`;
  if (existsSync(group)) writeFileSync(group, '-20');
}

/** The app's main process, with a client whose every message passes through its main thread as a page's does. */
export async function spawnApp(folder, changed = () => {}, { hasManyJobs = false } = {}) {
  const child = fork(join(outDir, 'app.mjs'), [MAIN], {
    env: { ...process.env, JOBDECK_HOME: folder },
    execArgv: ['--import', join(import.meta.dirname, 'probe.mjs')],
    serialization: 'advanced',
    detached: hasManyJobs,
  });
  if (hasManyJobs) putBeforeJobs(child);
  const exited = once(child, 'exit');
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  await nextMessage(child, ({ channel }) => channel === IPC.status);
  child.on('message', ({ channel, value }) => {
    if (channel === IPC.status && value.engine.state !== 'running')
      throw new Error(`The engine has crashed. See ${join(folder, 'jobdeck.log')}.`);
  });
  const channel = {
    send: (call) => child.send({ call }),
    onMessage: (listener) =>
      child.on('message', (message) => message.channel === IPC.message && listener(message.value)),
    onClose: (listener) => child.once('exit', listener),
  };
  return {
    api: createClient(channel, { changed, ask: async () => null }),
    /** What the app has used since the last call. `skipMs` moves the engine's clock on. */
    async usage({ watchesStalls = true, skipMs = 0 } = {}) {
      child.send({ probe: { watchesStalls, skipMs } });
      return (await nextMessage(child, ({ used }) => used)).used;
    },
    async kill() {
      process.off('exit', kill);
      kill();
      await exited;
    },
  };
}
