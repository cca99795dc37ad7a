import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Inside the temporary home of setup.ts, where there is one, so that it is removed with it. */
export function scratchFolder() {
  return mkdtempSync(join(process.env.JOBDECK_TEST_HOME ?? tmpdir(), 'scratch-'));
}
