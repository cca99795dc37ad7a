import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import pTimeout from 'p-timeout';
import type { Remote } from '../threads/calls.ts';
import { LimitedThreads, type Limits } from '../threads/limited.ts';
import type { DiskFunctions, DiskHost } from './disk-thread.ts';
import type { Stat } from './remote-stat.ts';
import {
  ahead,
  type Chunk,
  type Found,
  HERE,
  type Naming,
  type PartialFile,
  type Side,
  type Stretch,
  tooManyFiles,
  troubleHere,
} from './side.ts';

/** What one call of the thread reads. */
const BATCH = { bytes: 1024 * 1024, files: 200 };
/** A large file is flushed as it arrives, or all of that would be left for the end. */
const FLUSH_BYTES = 16 * 1024 * 1024;
const LIMITS: Limits = { seconds: Infinity, refusal: tooManyFiles };

const threads = new LimitedThreads<DiskFunctions>('disk-thread');

type Share = Stretch & { at: number };

function* batchesOf(stretches: Stretch[]): Iterable<Share[]> {
  let [batch, room]: [Share[], number] = [[], BATCH.bytes];
  for (const [at, { path, start, bytes }] of stretches.entries()) {
    let done = 0;
    do {
      const taken = Math.min(room, bytes - done);
      batch.push({ at, path, start: start + done, bytes: taken });
      [done, room] = [done + taken, room - taken];
      if (room > 0 && batch.length < BATCH.files) continue;
      yield batch;
      [batch, room] = [[], BATCH.bytes];
    } while (done < bytes);
  }
  if (batch.length > 0) yield batch;
}

export class ComputerSide implements Side {
  readonly place = HERE;
  readonly platform = process.platform;
  readonly gathersUpTo = -1;
  readonly join = join;
  readonly #disk: Remote<DiskFunctions>;
  readonly #signal: AbortSignal;

  private constructor(disk: Remote<DiskFunctions>, signal: AbortSignal) {
    this.#disk = disk;
    this.#signal = signal;
  }

  /** Afterwards the side can only remove files. */
  static during<Value>(signal: AbortSignal, work: (side: ComputerSide) => Promise<Value>): Promise<Value> {
    let isOver = false;
    const host: DiskHost = { isWanted: () => !isOver };
    const using = (disk: Remote<DiskFunctions>): Promise<Value> =>
      work(new ComputerSide(disk, signal)).finally(() => (isOver = true));
    return threads.use(LIMITS, using, host);
  }

  inspect(paths: string[]): Promise<(Found | null)[]> {
    return this.#ask(this.#disk.inspect(paths));
  }

  mayRead(paths: string[]): Promise<boolean[]> {
    return this.#ask(this.#disk.mayRead(paths));
  }

  walk(folder: string): Promise<Stat[]> {
    return this.#ask(this.#disk.walk(folder));
  }

  digests(stretches: Stretch[]): Promise<string[]> {
    return this.#ask(this.#disk.digests(stretches));
  }

  begin(folders: string[], partials: string[]): Promise<(number | null)[]> {
    return this.#disk.begin(folders, partials);
  }

  async *read(stretches: Stretch[]): AsyncIterable<Chunk[]> {
    for (const batch of batchesOf(stretches)) {
      const buffer = new SharedArrayBuffer(batch.reduce((sum, { bytes }) => sum + bytes, 0));
      const lengths = await this.#ask(this.#disk.read(batch, buffer));
      let offset = 0;
      yield batch.flatMap(({ at, start }, place) => {
        const data = Buffer.from(buffer, offset, lengths[place]);
        offset += data.length;
        return data.length > 0 || start === 0 ? { at, data } : [];
      });
    }
  }

  async write(
    files: PartialFile[],
    batches: AsyncIterable<Chunk[]>,
    onStored: (file: PartialFile, bytes: number) => void,
  ): Promise<void> {
    const made = new Set<number>();
    const unflushed = new Set<string>();
    let flushing: Promise<void> = Promise.resolve();
    let sinceFlush = 0;
    // Else a power cut could leave the name without the content.
    const flush = async (): Promise<void> => {
      await flushing;
      [flushing, sinceFlush] = [ahead(this.#disk.flush([...unflushed])), 0];
      unflushed.clear();
    };
    try {
      for await (const batch of batches) {
        const shares = batch.map(({ at, data }) => {
          const size = made.has(at) ? 0 : files[at]!.size;
          made.add(at);
          return { ...files[at]!, size, bytes: data.length };
        });
        await this.#disk.write(shares, Buffer.concat(batch.map(({ data }) => data)));
        for (const { at, data } of batch) {
          onStored(files[at]!, data.length);
          unflushed.add(files[at]!.path);
          sinceFlush += data.length;
        }
        if (sinceFlush >= FLUSH_BYTES || unflushed.size >= BATCH.files) await flush();
      }
      await flush();
    } finally {
      await flushing;
    }
  }

  commit(files: Naming[]): Promise<boolean[]> {
    return this.#disk.commit(files);
  }

  async remove(partials: string[]): Promise<void> {
    for (const path of partials)
      await rm(path, { force: true }).catch((error: unknown) => Promise.reject(troubleHere(error)));
  }

  /** A cancel does not wait for the answer. */
  #ask<Value>(answer: Promise<Value>): Promise<Value> {
    return pTimeout(answer, { milliseconds: Infinity, signal: this.#signal });
  }
}
