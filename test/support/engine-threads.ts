// Makes the engine's thread die in earnest, with no switch in the app: once this file is imported, each engine thread
// of the process listens for code to run. Node's inspector could do that too, but can crash the process when a thread ends.
import { createRequire, syncBuiltinESMExports } from 'node:module';
import threads from 'node:worker_threads';

const CHANNEL = 'code for the engine';

const listening = (file) => `
  const channel = new BroadcastChannel(${JSON.stringify(CHANNEL)});
  channel.onmessage = ({ data }) => setImmediate(() => eval(data));
  channel.unref();
  require(${JSON.stringify(file)});`;

threads.Worker = new Proxy(threads.Worker, {
  construct: (Worker, [file, options]) =>
    String(file).endsWith('engine-thread.cjs')
      ? new Worker(listening(file), { ...options, eval: true })
      : new Worker(file, options),
});
syncBuiltinESMExports();

export function runOnEngineThread(code) {
  const channel = new BroadcastChannel(CHANNEL);
  channel.postMessage(code);
  channel.close();
}

export const THROW = 'throw new Error("a bug")';
export const EXIT = 'process.exit(3)';
export const FILL_MEMORY = 'for (const kept = []; ; ) kept.push(new Array(100_000).fill(0.5));';

/** Some builds of better-sqlite3 abort the process if a thread is ended in a call (WiseLibs/better-sqlite3#1507). */
export function exitWhileInSqlite(database) {
  const driver = createRequire(import.meta.url).resolve('better-sqlite3');
  const open = `const load = process.getBuiltinModule('module').createRequire(${JSON.stringify(driver)});
    const db = new (load(${JSON.stringify(driver)}))(${JSON.stringify(database)});`;
  const reader = `${open} load('worker_threads').parentPort.postMessage(0); for (;;) db.pragma('user_version');`;
  return `${open}
    new (load('worker_threads').Worker)(${JSON.stringify(reader)}, { eval: true }).on('message', () => {
      db.exec('BEGIN IMMEDIATE');
      ${EXIT};
    });`;
}
