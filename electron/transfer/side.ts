import { type JobdeckError, problem } from '../../shared/model/failure.ts';
import { MAX_TRANSFER_ENTRIES } from '../../shared/model/files.ts';
import type { Stat } from './remote-stat.ts';

/** What a path leads to. Its kind is `link` only for a link that leads nowhere. */
export interface Found extends Stat {
  isLink: boolean;
}

export interface PartialFile {
  path: string;
  isPrivate: boolean;
  isProgram: boolean;
}

export interface Naming {
  partial: string;
  path: string;
  replace: boolean;
}

/** One end of a transfer. Paths are absolute and in its own style; names inside a folder are joined by `/`. */
export interface Side {
  /** For messages. */
  readonly place: string;
  readonly platform: NodeJS.Platform;
  join(folder: string, name: string): string;
  /** Null for what is not there. */
  inspect(paths: string[]): Promise<(Found | null)[]>;
  /** Whether each file may be read, and each folder listed and entered. */
  mayRead(paths: string[]): Promise<boolean[]>;
  /** Everything in a folder, by name, without following links or entering a folder that may not be read. */
  walk(folder: string): Promise<Stat[]>;
  /** The SHA-256 of the first `bytes` of each. */
  digests(files: Pick<Stat, 'path' | 'bytes'>[]): Promise<string[]>;
  makeFolders(paths: string[]): Promise<void>;
  /** Makes those that an earlier try has not left, and returns the size of each. */
  begin(files: PartialFile[]): Promise<number[]>;
  read(path: string, start: number, end: number): AsyncIterable<Buffer>;
  /** `start` is the file's size. */
  append(path: string, start: number, chunks: AsyncIterable<Buffer>): Promise<void>;
  /** False for each whose name is taken. */
  commit(files: Naming[]): Promise<boolean[]>;
  remove(paths: string[]): Promise<void>;
}

export function fileTrouble(place: string, said: string): JobdeckError {
  return problem(
    'storage',
    `A file could not be read or written on ${place}: ${said}`,
    'Check its permissions, the free space and your quota, then try again.',
  );
}

export function tooManyFiles(): JobdeckError {
  return problem(
    'invalid',
    `One transfer takes at most ${MAX_TRANSFER_ENTRIES.toLocaleString('en')} files and folders.`,
    'Pack them with tar first, or copy them in parts.',
  );
}

export function inBatches<T>(items: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) =>
    items.slice(at * size, (at + 1) * size),
  );
}
