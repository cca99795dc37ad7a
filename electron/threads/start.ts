import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Worker, type WorkerOptions } from 'node:worker_threads';

/** Set by the build. */
declare const BUNDLE_FOLDER: string;

/** Runs the bundle of the source file `NAME-thread.ts` on a thread of its own. */
export function startThread(name: `${string}-thread`, options: WorkerOptions): Worker {
  // While V8 optimises a tight loop in the background, the loop can ignore `terminate()` until the whole process aborts.
  setFlagsFromString('--no-concurrent-osr');
  return new Worker(join(BUNDLE_FOLDER, `${name}.cjs`), options);
}
