// The body of a reader's thread. It is started from its text, so it needs no bundle of its own.
const { parentPort, workerData } = require('node:worker_threads');

const Database = require(workerData.driver);
const db = new Database(workerData.path, { readonly: true });
// Enough for the history of 100,000 jobs, and only taken up as it is read.
db.pragma('cache_size = -32000');

parentPort?.on('message', (query) => {
  if (query === null) {
    db.close();
    parentPort?.close();
    return;
  }
  try {
    parentPort?.postMessage({ rows: db.prepare(query.sql).all(query.parameters) });
  } catch (error) {
    // An error's own code would be lost on the way.
    const { code, message } = /** @type {NodeJS.ErrnoException} */ (error);
    parentPort?.postMessage({ error: { code, message } });
  }
});
