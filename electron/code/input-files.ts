// Looks at a job's inputs on this computer. It blocks while it reads, so it belongs on a thread of its own.
import { hash } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join, normalize } from 'node:path';
import type { TransferItem } from '../../shared/model/files.ts';
import { computerDisk } from './computer-disk.ts';
import { listProject } from './listing.ts';
import { readContent } from './local-store.ts';

/** Larger files are known by their size and time. */
const MAX_READ_BYTES = 1024 * 1024;

/** The files of a project's folder, each under its own path. */
export async function itemsIn(folder: string, leftOut: string[]): Promise<TransferItem[]> {
  const { files, symlinks } = await listProject(computerDisk(folder), leftOut);
  const toFiles = symlinks.filter(({ path }) =>
    statSync(join(folder, path), { throwIfNoEntry: false })?.isFile(),
  );
  return [...files, ...toFiles].map(({ path }) => ({ from: join(folder, path), to: path }));
}

function markOfFile(path: string): string | null {
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat?.isFile()) return null;
  return stat.size > MAX_READ_BYTES ? `${stat.size}-${stat.mtimeMs}` : readContent(path).sha256;
}

/** Changes when the input does. Null if it is not there, or cannot be read. */
export async function markOf({ from, contents }: TransferItem, leftOut: string[]): Promise<string | null> {
  try {
    if (!statSync(from).isDirectory()) return markOfFile(from);
    const names = contents
      ? (await itemsIn(from, leftOut)).map(({ to }) => to!)
      : readdirSync(from, { recursive: true, encoding: 'utf8' });
    const skipped = new Set(leftOut.map((path) => normalize(path)));
    const marks = names
      .toSorted()
      .map((name) => [name, skipped.has(name) ? null : markOfFile(join(from, name))]);
    return hash('sha256', JSON.stringify(marks.filter(([, mark]) => mark !== null)));
  } catch {
    // The upload tells what is wrong with it.
    return null;
  }
}
