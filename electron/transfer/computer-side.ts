import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { access, constants, link, lstat, mkdir, open, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { errorCode, messageOf } from '../../shared/model/failure.ts';
import { MAX_TRANSFER_ENTRIES } from '../../shared/model/files.ts';
import { statHere } from './listing.ts';
import type { Stat } from './remote-stat.ts';
import { fileTrouble, type Found, type Naming, type PartialFile, type Side, tooManyFiles } from './side.ts';

const PLACE = 'this computer';
const CHUNK_BYTES = 256 * 1024;

function explain(error: unknown): never {
  throw /^E[A-Z]+$/.test(errorCode(error)) ? fileTrouble(PLACE, messageOf(error)) : error;
}

/** In turn, as the number of open files is limited. */
async function each<Item, Result>(items: Item[], work: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) results.push(await work(item).catch(explain));
  return results;
}

async function isReadable(path: string): Promise<boolean> {
  const isFolder = (await statHere(path))?.kind === 'folder';
  return access(path, constants.R_OK | (isFolder ? constants.X_OK : 0)).then(
    () => true,
    () => false,
  );
}

export class ComputerSide implements Side {
  readonly place = PLACE;
  readonly platform = process.platform;
  readonly join = join;
  readonly #signal: AbortSignal;

  constructor(signal: AbortSignal) {
    this.#signal = signal;
  }

  inspect(paths: string[]): Promise<(Found | null)[]> {
    return each(paths, async (path) => {
      const own = await statHere(path, lstat);
      const isLink = own?.kind === 'link';
      return own && { ...own, ...(isLink && (await statHere(path))), isLink };
    });
  }

  mayRead(paths: string[]): Promise<boolean[]> {
    return each(paths, isReadable);
  }

  async walk(folder: string): Promise<Stat[]> {
    const found: Stat[] = [];
    const prefixes = [''];
    for (const prefix of prefixes) {
      this.#signal.throwIfAborted();
      const names = await readdir(join(folder, prefix)).catch(explain);
      if (found.length + names.length > MAX_TRANSFER_ENTRIES) throw tooManyFiles();
      for (const path of names.map((name) => prefix + name)) {
        const stat = await statHere(join(folder, path), lstat);
        found.push({ kind: 'other', mode: 0, bytes: 0, modifiedMs: 0, ...stat, path });
        if (stat?.kind === 'folder' && (await isReadable(join(folder, path)))) prefixes.push(`${path}/`);
      }
    }
    return found;
  }

  digests(files: Pick<Stat, 'path' | 'bytes'>[]): Promise<string[]> {
    return each(files, async ({ path, bytes }) => {
      const hash = createHash('sha256');
      for await (const chunk of this.read(path, 0, bytes)) hash.update(chunk);
      return hash.digest('hex');
    });
  }

  async makeFolders(paths: string[]): Promise<void> {
    await each(paths, (path) => mkdir(path, { recursive: true }));
  }

  begin(files: PartialFile[]): Promise<number[]> {
    return each(files, async ({ path, isPrivate, isProgram }) => {
      const left = await statHere(path, lstat);
      if (left?.kind === 'file') return left.bytes;
      if (left) await rm(path);
      await (await open(path, 'wx', (isProgram ? 0o777 : 0o666) & (isPrivate ? 0o700 : 0o777))).close();
      return 0;
    });
  }

  async *read(path: string, start: number, end: number): AsyncIterable<Buffer> {
    if (start >= end) return;
    try {
      yield* createReadStream(path, {
        start,
        end: end - 1,
        highWaterMark: CHUNK_BYTES,
        signal: this.#signal,
      });
    } catch (error) {
      explain(error);
    }
  }

  async append(path: string, _start: number, chunks: AsyncIterable<Buffer>): Promise<void> {
    const file = await open(path, 'a').catch(explain);
    try {
      for await (const chunk of chunks) await file.appendFile(chunk).catch(explain);
      // Else a power cut could leave the name without the content.
      await file.sync().catch(explain);
    } finally {
      await file.close();
    }
  }

  commit(files: Naming[]): Promise<boolean[]> {
    return each(files, async ({ partial, path, replace }) => {
      // Unlike a rename, a link never replaces what has appeared meanwhile. Not every disk has links.
      const isLinked =
        !replace &&
        (await link(partial, path).then(
          () => true,
          () => false,
        ));
      if (!isLinked && !replace && (await statHere(path, lstat))) return false;
      await (isLinked ? rm(partial) : rename(partial, path));
      return true;
    });
  }

  async remove(paths: string[]): Promise<void> {
    await each(paths, (path) => rm(path, { force: true }));
  }
}
