// What transfers do to this computer's files. With many small files, blocking calls cost far less than those of Node's pool.
import { createHash } from 'node:crypto';
import {
  accessSync,
  appendFileSync,
  closeSync,
  constants,
  fsync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  unlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { MAX_TRANSFER_ENTRIES } from '../../shared/model/files.ts';
import { type Remote, serve } from '../threads/calls.ts';
import { kindOf, type Stat } from './remote-stat.ts';
import {
  type Found,
  inBatches,
  type Naming,
  type PartialFile,
  type Stretch,
  tooManyFiles,
  troubleHere,
} from './side.ts';

export interface DiskHost {
  isWanted(): boolean;
}

/** After so many bytes, a checksum lets other calls in and learns of a cancel. */
const PAUSE_BYTES = 4 * 1024 * 1024;
/** The number of open files is limited. */
const FLUSHES_AT_ONCE = 16;
const chunk = Buffer.alloc(256 * 1024);

function succeeds(work: () => void): boolean {
  try {
    work();
    return true;
  } catch {
    return false;
  }
}

/** Null for what is not there. */
function statOf(path: string, how = statSync): Stat | null {
  try {
    const found = how(path, { throwIfNoEntry: false });
    if (!found) return null;
    return { path, kind: kindOf(found.mode), mode: found.mode, bytes: found.size, modifiedMs: found.mtimeMs };
  } catch {
    return null;
  }
}

function inspect(path: string): Found | null {
  const own = statOf(path, lstatSync);
  const isLink = own?.kind === 'link';
  return own && { ...own, ...(isLink && statOf(path)), isLink };
}

function isReadable(path: string): boolean {
  const isFolder = statOf(path)?.kind === 'folder';
  return succeeds(() => accessSync(path, constants.R_OK | (isFolder ? constants.X_OK : 0)));
}

function walk(folder: string): Stat[] {
  const found: Stat[] = [];
  const prefixes = [''];
  for (const prefix of prefixes) {
    const names = readdirSync(join(folder, prefix));
    if (found.length + names.length > MAX_TRANSFER_ENTRIES) throw tooManyFiles();
    for (const path of names.map((name) => prefix + name)) {
      const stat = statOf(join(folder, path), lstatSync);
      found.push({ kind: 'other', mode: 0, bytes: 0, modifiedMs: 0, ...stat, path });
      if (stat?.kind === 'folder' && isReadable(join(folder, path))) prefixes.push(`${path}/`);
    }
  }
  return found;
}

/** Returns how much there was. It fills the buffer unless the file ends. */
function readInto(buffer: Uint8Array, path: string, start: number): number {
  const file = openSync(path, 'r');
  try {
    let done = 0;
    for (let got = 1; got > 0 && done < buffer.length; done += got)
      got = readSync(file, buffer, done, buffer.length - done, start + done);
    return done;
  } finally {
    closeSync(file);
  }
}

async function digests(stretches: Stretch[], host: Remote<DiskHost>): Promise<string[]> {
  const found: string[] = [];
  let sincePause = 0;
  for (const { path, start, bytes } of stretches) {
    const hash = createHash('sha256');
    for (let done = 0, got = 1; got > 0 && done < bytes; done += got) {
      got = readInto(chunk.subarray(0, bytes - done), path, start + done);
      hash.update(chunk.subarray(0, got));
      if ((sincePause += got) < PAUSE_BYTES) continue;
      sincePause = 0;
      if (!(await host.isWanted())) return [];
    }
    found.push(hash.digest('hex'));
  }
  return found;
}

function sizeLeft(path: string): number | null {
  const left = statOf(path, lstatSync);
  if (left?.kind === 'file') return left.bytes;
  if (left) rmSync(path);
  return null;
}

async function flush(path: string): Promise<void> {
  const file = openSync(path, 'r+');
  await promisify(fsync)(file).finally(() => closeSync(file));
}

function commit({ partial, path, replace }: Naming): boolean {
  // Unlike a rename, a link never replaces what has appeared meanwhile. Not every disk has links.
  const isLinked = !replace && succeeds(() => linkSync(partial, path));
  const isTaken = !isLinked && !replace && statOf(path, lstatSync) !== null;
  if (isLinked || isTaken) unlinkSync(partial);
  else renameSync(partial, path);
  return !isTaken;
}

const functions = {
  inspect: (paths: string[]): (Found | null)[] => paths.map(inspect),
  mayRead: (paths: string[]): boolean[] => paths.map(isReadable),
  walk,
  begin(folders: string[], partials: string[]): (number | null)[] {
    for (const path of folders) mkdirSync(path, { recursive: true });
    return partials.map(sizeLeft);
  },
  /** Puts the stretches one after the other, and returns how much there was of each. */
  read(stretches: Stretch[], into: SharedArrayBuffer): number[] {
    let offset = 0;
    return stretches.map(({ path, start, bytes }) => {
      const got = readInto(new Uint8Array(into, offset, bytes), path, start);
      offset += got;
      return got;
    });
  },
  /** Shares out the data among the files. */
  write(shares: (PartialFile & { bytes: number })[], data: Uint8Array): void {
    let offset = 0;
    for (const { path, size, mode, bytes } of shares)
      appendFileSync(path, data.subarray(offset, (offset += bytes)), {
        mode,
        flag: size === null ? 'ax' : 'a',
      });
  },
  async flush(paths: string[]): Promise<void> {
    for (const batch of inBatches(paths, FLUSHES_AT_ONCE)) await Promise.all(batch.map(flush));
  },
  commit: (files: Naming[]): boolean[] => files.map(commit),
};
export type DiskFunctions = typeof functions & { digests(stretches: Stretch[]): Promise<string[]> };

/** The code of a system error would not reach the caller. */
const explaining =
  (work: (...input: never[]) => unknown) =>
  async (...input: never[]): Promise<unknown> => {
    try {
      return await work(...input);
    } catch (error) {
      throw troubleHere(error);
    }
  };

serve<DiskHost>((host) => {
  const all: DiskFunctions = { ...functions, digests: (stretches) => digests(stretches, host) };
  return Object.fromEntries(Object.entries(all).map(([name, work]) => [name, explaining(work)]));
});
