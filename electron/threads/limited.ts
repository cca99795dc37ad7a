// Work on users' files, on threads that are ended when they take too much memory or time.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { MessageChannel, type Worker } from 'node:worker_threads';
import { formatBytes } from '../../shared/format/size.ts';
import { plural } from '../../shared/format/words.ts';
import { errorCode, type JobdeckError } from '../../shared/model/failure.ts';
import { connect, type Remote } from './calls.ts';
import { startThread } from './start.ts';

const MB = 1024 * 1024;
const MEMORY_LIMIT_MB = 1536;
/**
 * V8's own limit ignores Buffers, and ends the whole process if one large allocation crosses it.
 * So we measure the thread ourselves, and V8's limit lies this far above ours.
 * Where Node lacks `worker.getHeapStatistics`, only V8's limit holds.
 */
const V8_MARGIN_MB = 1536;
const MEASURE_EVERY_MS = 25;
/** A thread is kept for the next use, as the editor asks while the user types, unless it has grown large. */
const KEEP_MS = 60_000;
const KEEP_BELOW_MB = 256;

export interface Limits {
  /** Of the thread's own work. Waiting for the host does not count. */
  seconds: number;
  /** `limit` is such as `120 seconds`, or `1.5 GB of memory`. */
  refusal: (limit: string) => JobdeckError;
}

async function megabytesIn(worker: Worker): Promise<number> {
  const { used_heap_size: heap, external_memory: buffers } = await worker.getHeapStatistics();
  return (heap + buffers) / MB;
}

/** Resolves once `isOver` has said so, and rejects when `signal` aborts. */
async function until(isOver: () => boolean | Promise<boolean>, signal: AbortSignal): Promise<void> {
  do await sleep(MEASURE_EVERY_MS, null, { signal });
  while (!(await isOver()));
}

/** Runs the functions that a file `NAME-thread.ts` serves. Uses that overlap get a thread each. */
export class LimitedThreads<Functions extends object> {
  readonly #name: `${string}-thread`;
  readonly #memoryMb: number;
  #kept: { worker: Worker; expiry: NodeJS.Timeout } | null = null;

  constructor(name: `${string}-thread`, memoryMb = MEMORY_LIMIT_MB) {
    this.#name = name;
    this.#memoryMb = memoryMb;
  }

  /** `host` holds the functions that the thread may call meanwhile. */
  async use<Value>(
    limits: Limits,
    work: (thread: Remote<Functions>) => Promise<Value>,
    host: object = {},
  ): Promise<Value> {
    const worker = this.#take();
    const { port1: port, port2: theirs } = new MessageChannel();
    const done = new AbortController();
    worker.postMessage(theirs, [theirs]);
    let isStopped = false;
    const stopped = this.#watch(worker, limits, done.signal).then((error) => {
      isStopped = true;
      throw error;
    });
    try {
      return await Promise.race([work(connect<Functions>(port, host)), stopped]);
    } finally {
      done.abort();
      if (isStopped) this.#end(worker);
      else await this.#release(worker);
      port.close();
    }
  }

  /** Resolves with the reason why the thread cannot go on. */
  #watch(worker: Worker, { seconds, refusal }: Limits, signal: AbortSignal): Promise<unknown> {
    const activeMs = (): number => worker.performance.eventLoopUtilization().active;
    const before = activeMs();
    const tooLarge = (): JobdeckError => refusal(`${formatBytes(this.#memoryMb * MB)} of memory`);
    // Measuring fails for a thread that has died, and its own error says why.
    const isTooLarge = async (): Promise<boolean> =>
      (await megabytesIn(worker).catch(() => 0)) > this.#memoryMb;
    return Promise.race([
      until(isTooLarge, signal).then(tooLarge),
      until(() => activeMs() - before > seconds * 1000, signal).then(() =>
        refusal(plural(seconds, 'second')),
      ),
      once(worker, 'error', { signal }).then(([error]: unknown[]) =>
        errorCode(error) === 'ERR_WORKER_OUT_OF_MEMORY' ? tooLarge() : error,
      ),
    ]);
  }

  #take(): Worker {
    const kept = this.#kept;
    this.#kept = null;
    clearTimeout(kept?.expiry);
    if (kept) return kept.worker;
    const worker = startThread(this.#name, {
      resourceLimits: { maxOldGenerationSizeMb: this.#memoryMb + V8_MARGIN_MB },
    });
    worker.on('error', () => this.#end(worker)).unref();
    return worker;
  }

  async #release(worker: Worker): Promise<void> {
    if ((await megabytesIn(worker).catch(() => Infinity)) > KEEP_BELOW_MB || this.#kept) this.#end(worker);
    else this.#kept = { worker, expiry: setTimeout(() => this.#end(worker), KEEP_MS).unref() };
  }

  #end(worker: Worker): void {
    if (this.#kept?.worker === worker) this.#kept = null;
    // Not awaited, as a thread cannot end while a dead disk holds it in a system call.
    void worker.terminate();
  }
}
