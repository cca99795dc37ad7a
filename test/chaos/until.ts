import { setTimeout as sleep } from 'node:timers/promises';

/** Only a stuck engine needs this long; the judge then finds its jobs unfinished. */
const PATIENCE_MS = 300_000;

export async function until(test, signal, intervalMs = 10) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await test()) && Date.now() < deadline) await sleep(intervalMs, undefined, { signal });
}
