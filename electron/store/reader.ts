import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import PQueue from 'p-queue';
import { engineGone } from '../../shared/api/client.ts';
import { explainStorageError } from './database.ts';
import threadSource from './reader-thread.cjs?raw';

type Reply<Row> = { rows: Row[] } | { error: { code: string; message: string } };

/** Runs queries one at a time on a thread of its own, so that a long one does not hold up the engine. */
export class Reader {
  readonly #path: string;
  readonly #queue = new PQueue({ concurrency: 1 });
  #worker: Worker | null = null;
  #isClosed = false;

  constructor(path: string) {
    this.#path = path;
  }

  all<Row>(sql: string, ...parameters: unknown[]): Promise<Row[]> {
    return this.#queue.add(async () => {
      if (this.#isClosed) throw engineGone();
      const worker = this.start();
      worker.postMessage({ sql, parameters });
      try {
        const [reply] = (await once(worker, 'message')) as [Reply<Row>];
        if ('rows' in reply) return reply.rows;
        throw Object.assign(new Error(reply.error.message), reply.error);
      } catch (error) {
        throw explainStorageError(error, this.#path);
      }
    });
  }

  /** The first query does this too; doing it earlier spares that query the wait. */
  start(): Worker {
    this.#worker ??= new Worker(threadSource, {
      eval: true,
      execArgv: [],
      // Its rows are garbage as soon as they are sent, and a small heap is cleared sooner.
      resourceLimits: { maxYoungGenerationSizeMb: 2, maxOldGenerationSizeMb: 256 },
      workerData: { path: this.#path, driver: createRequire(import.meta.url).resolve('better-sqlite3') },
    }).on('error', () => (this.#worker = null));
    return this.#worker;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#queue.onIdle();
    const worker = this.#worker;
    this.#worker = null;
    worker?.postMessage(null);
    if (worker) await once(worker, 'exit').catch(() => {});
  }
}
