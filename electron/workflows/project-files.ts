// The files beside a workflow's own, on this computer.
import { readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { hash } from 'node:crypto';
import { join, posix, resolve, win32 } from 'node:path';
import { messageOf, problem } from '../../shared/model/failure.ts';
import { MAX_TRANSFER_ENTRIES, staysInside } from '../../shared/model/files.ts';
import { formatBytes } from '../../shared/format/size.ts';
import { tooManyFiles } from '../transfer/side.ts';
import { digestOf } from './model.ts';

/** Larger files are compared by size and time. marks.sh draws the same line. */
const MAX_DIGESTED_BYTES = 1024 * 1024;
const SCRIPT_ENDING = /\.(sh|bash|zsh|csh|py|r|rmd|qmd|pl|jl|rb|awk|m|do|js|lua|tcl|ipynb)$/i;

/** The path in its plain form, if it lies inside the project's folder. */
export function insidePath(path: string, platform = process.platform): string | null {
  // There, these begin a way out of the folder, a drive or another computer's share.
  if (platform === 'win32' && /[\\:]/.test(path)) return null;
  const plain = posix.normalize(path).replace(/\/$/, '');
  return staysInside(plain) && !plain.startsWith('~') ? plain : null;
}

/** Windows signs in to the computer that such a path names as soon as the path is looked at. */
export function isOnAnotherShare(folder: string, path: string, platform = process.platform): boolean {
  const rootOf = (place: string): string => win32.parse(win32.resolve(folder, place)).root.toLowerCase();
  return platform === 'win32' && rootOf(path).startsWith('\\\\') && rootOf(path) !== rootOf('.');
}

/** Remembers what it has looked at, as many rows may name one file. */
export class ProjectFiles {
  readonly folder: string;
  readonly #digests = new Map<string, string | null>();

  constructor(folder: string) {
    this.folder = folder;
  }

  stat(path: string): Stats | undefined {
    if (isOnAnotherShare(this.folder, path)) return undefined;
    try {
      return statSync(resolve(this.folder, path), { throwIfNoEntry: false });
    } catch {
      // A word of a command need not be a possible path.
      return undefined;
    }
  }

  read(path: string, limit: number): Buffer {
    if (isOnAnotherShare(this.folder, path))
      throw problem(
        'invalid',
        `${path} is on a network share.`,
        'Copy it beside the workflow, or map the share to a drive.',
      );
    const stat = this.stat(path);
    if (!stat?.isFile())
      throw problem('not-found', `There is no file ${resolve(this.folder, path)}.`, 'Check the path.');
    if (stat.size > limit)
      throw problem(
        'invalid',
        `${path} is larger than the limit of ${formatBytes(limit)}.`,
        'Check that it is the right file.',
      );
    try {
      return readFileSync(resolve(this.folder, path));
    } catch (error) {
      throw problem('invalid', `${path} could not be read: ${messageOf(error)}.`, 'Check its permissions.');
    }
  }

  /** Changes when the file, or anything in the folder, does. Null if there is none. */
  digest(path: string): string | null {
    if (!this.#digests.has(path)) this.#digests.set(path, this.#digest(path));
    return this.#digests.get(path)!;
  }

  /** The words of a command that name scripts or programs: those in the project's folder, and those that may be elsewhere. */
  scriptsIn(command: string): { paths: string[]; others: string[] } {
    const words = command.replace(/^\s*#.*/gm, '').match(/"[^"$`\n]+"|'[^'\n]+'|[^\s;|&<>()"'`=]+/g) ?? [];
    const [paths, others] = [new Set<string>(), new Set<string>()];
    for (const word of words.map((quoted) => quoted.replace(/^["']|["']$/g, ''))) {
      const path = insidePath(word);
      const hasEnding = SCRIPT_ENDING.test(word);
      const stat = path !== null && /[./]/.test(word) ? this.stat(path) : undefined;
      const isProgram =
        posix.extname(word) === '' && (word.startsWith('./') || Boolean(stat && stat.mode & 0o100));
      if (stat?.isFile() && (hasEnding || isProgram)) paths.add(path!);
      else if (hasEnding && !/[$*?]/.test(word)) others.add(path ?? word);
    }
    return { paths: [...paths], others: [...others] };
  }

  #digest(path: string): string | null {
    const stat = this.stat(path);
    if (stat?.isFile())
      return stat.size > MAX_DIGESTED_BYTES
        ? `${stat.size}-${stat.mtimeMs}`
        : hash('sha256', this.read(path, MAX_DIGESTED_BYTES));
    if (!stat?.isDirectory()) return null;
    const names = readdirSync(resolve(this.folder, path), { recursive: true, encoding: 'utf8' }).toSorted();
    if (names.length > MAX_TRANSFER_ENTRIES) throw tooManyFiles();
    return digestOf(
      names.map((name) => [name, this.stat(join(path, name))?.isFile() && this.#digest(join(path, name))]),
    );
  }
}
