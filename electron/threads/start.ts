import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Worker, type WorkerOptions } from 'node:worker_threads';

/** Set by the build. */
declare const BUNDLE_FOLDER: string;

/** Runs the bundle of the source file `NAME-thread.ts` on a thread of its own. */
export function startThread(name: `${string}-thread`, options: WorkerOptions): Worker {
  // While V8 optimises a tight loop in the background, the loop can ignore `terminate()` until the whole process aborts.
  setFlagsFromString('--no-concurrent-osr');
  // With a high limit, V8 lets a heap grow to four times what is in use before it collects.
  setFlagsFromString('--heap-growing-percent=40');
  // Otherwise one long listing makes V8 keep tens of megabytes for short-lived objects, on each thread that it passes.
  setFlagsFromString('--semi-space-growth-factor=1');
  return new Worker(join(BUNDLE_FOLDER, `${name}.cjs`), options);
}
