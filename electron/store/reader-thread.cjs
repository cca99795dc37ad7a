// The body of a reader's thread. It is started from its text, so it needs no bundle of its own.
const { parentPort, workerData } = require('node:worker_threads');

const Database = require(workerData.driver);
const db = new Database(workerData.path, { readonly: true });
// Enough for the history of 100,000 jobs, and only taken up as it is read. A history that does not fit gains nothing by it.
const fits = (db.prepare('SELECT max(id) FROM jobs').pluck().get() ?? 0) <= 150_000;
db.pragma(`cache_size = ${fits ? -32_000 : -2000}`);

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
