import { errorCode, type JobdeckError, messageOf, problem } from '../../shared/model/failure.ts';
import { MAX_TRANSFER_ENTRIES } from '../../shared/model/files.ts';
import type { Stat } from './remote-stat.ts';

/** What a path leads to. Its kind is `link` only for a link that leads nowhere. */
export interface Found extends Stat {
  isLink: boolean;
}

/** Part of a file. It may end early, as the file may have shrunk. */
export interface Stretch {
  path: string;
  start: number;
  bytes: number;
}

export interface PartialFile {
  path: string;
  /** What an earlier try has left; null if the file is yet to be made. */
  size: number | null;
  /** Before the umask. */
  mode: number;
}

/** The next bytes of the file at this position in a list. */
export interface Chunk {
  at: number;
  data: Buffer;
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
  /** Files up to this size wait in a hidden folder under their own names, where one command can name them all. */
  readonly gathersUpTo: number;
  join(folder: string, name: string): string;
  /** Null for what is not there. */
  inspect(paths: string[]): Promise<(Found | null)[]>;
  /** Whether each file may be read, and each folder listed and entered. */
  mayRead(paths: string[]): Promise<boolean[]>;
  /** Everything in a folder, by name, without following links or entering a folder that may not be read. */
  walk(folder: string): Promise<Stat[]>;
  /** The SHA-256 of each. They start at whole megabytes. */
  digests(stretches: Stretch[]): Promise<string[]>;
  /** Tells it early that up to so many bytes will be copied. */
  prepare?(bytes: number): void;
  /** Makes the folders, and room for the partial files. Returns the size of each that an earlier try has left. */
  begin(folders: string[], partials: string[]): Promise<(number | null)[]>;
  /** In order, and a few at a time. A stretch from the start of a file gives a chunk even if it is empty. */
  read(stretches: Stretch[]): AsyncIterable<Chunk[]>;
  /** Returns, or throws, only once nothing is being written any more. */
  write(
    files: PartialFile[],
    batches: AsyncIterable<Chunk[]>,
    onStored: (file: PartialFile, bytes: number) => void,
  ): Promise<void>;
  /** False for each whose name is taken. Afterwards the partial files are gone, with any that waited in the same hidden folder. */
  commit(files: Naming[]): Promise<boolean[]>;
  remove(partials: string[]): Promise<void>;
}

export function fileTrouble(place: string, said: string): JobdeckError {
  return problem(
    'storage',
    `A file could not be read or written on ${place}: ${said}`,
    'Check its permissions, the free space and your quota, then try again.',
  );
}

export const HERE = 'this computer';

export function troubleHere(error: unknown): unknown {
  return /^E[A-Z]+$/.test(errorCode(error)) ? fileTrouble(HERE, messageOf(error)) : error;
}

export function tooManyFiles(): JobdeckError {
  return problem(
    'invalid',
    `One transfer takes at most ${MAX_TRANSFER_ENTRIES.toLocaleString('en')} files and folders.`,
    'Pack them with tar first, or copy them in parts.',
  );
}

/** For an answer that is awaited later, or never if something else fails. */
export function ahead<T>(answer: Promise<T>): Promise<T> {
  answer.catch(() => {});
  return answer;
}

export function inBatches<T>(items: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) =>
    items.slice(at * size, (at + 1) * size),
  );
}
