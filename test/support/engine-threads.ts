// Makes the engine's thread die in earnest. Node's inspector runs the fatal code, so the app needs no switch for it.
import { createRequire } from 'node:module';
import { Session } from 'node:inspector/promises';

/** The engine must be serving: Node itself crashes if the inspector runs code on a thread that is still starting. */
export async function runOnEngineThread(code) {
  const session = new Session();
  session.connect();
  const sessionId = await new Promise((resolve) => {
    session.on('NodeWorker.attachedToWorker', ({ params }) => {
      if (params.workerInfo.url.endsWith('engine-thread.cjs')) resolve(params.sessionId);
    });
    void session.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
  });
  const answered = new Promise((resolve) => {
    session.once('NodeWorker.receivedMessageFromWorker', resolve);
    session.once('NodeWorker.detachedFromWorker', resolve);
  });
  const params = { expression: `void setImmediate(() => { ${code} })` };
  await session.post('NodeWorker.sendMessageToWorker', {
    sessionId,
    message: JSON.stringify({ id: 1, method: 'Runtime.evaluate', params }),
  });
  await answered;
  session.disconnect();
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
