// The worker threads, by the name of their bundle. Both builds, ours and Forge's, read this list.
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';

/** A file named `NAME-thread.ts` is the body of a worker thread, and gets a bundle of its own. */
const threads = readdirSync(join(import.meta.dirname, '..', 'electron'), {
  recursive: true,
  encoding: 'utf8',
})
  .filter((file) => file.endsWith('-thread.ts'))
  .map((file) => [basename(file, '.ts'), `electron/${file.replaceAll('\\', '/')}`]);

/** @type {Record<string, string>} */
export const THREAD_ENTRIES = Object.fromEntries(threads);
