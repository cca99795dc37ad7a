import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { constants, homedir } from 'node:os';
import { join } from 'node:path';
import open from 'open';
import type { UiServer } from './ui-server.ts';

/**
 * Opens the served page in the user's browser, and rejects if that is known to have failed.
 *
 * Other users can read a program's arguments, so the browser is given a private file that leads to the secret address.
 * It lies in a visible folder of the home folder, as a browser from a snap, such as Ubuntu's Firefox, can read
 * neither /tmp nor hidden folders. It is removed once the page has been visited.
 */
export async function openBrowser({ address, visited }: UiServer): Promise<void> {
  const folder = mkdtempSync(join(homedir(), 'jobdeck-open-'));
  const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  void visited.then(remove);
  process.once('exit', remove);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
  const file = join(folder, 'jobdeck.html');
  writeFileSync(
    file,
    `<!doctype html><meta http-equiv="refresh" content="0;url=${address}"><a href="${address}">Open Jobdeck</a>\n`,
    { mode: 0o600 },
  );
  const opener = await open(file);
  const [status] = opener.exitCode === null ? await once(opener, 'exit') : [opener.exitCode];
  if (status) {
    remove();
    throw new Error(`${opener.spawnfile} ended with status ${status}`);
  }
}
