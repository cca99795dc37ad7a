import { mkdtempSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** Inside the temporary home of setup.ts, so private to us and removed with it. */
export function scratchFolder() {
  return mkdtempSync(join(homedir(), 'scratch-'));
}
