// The files beside a workflow's own, on this computer.
import {
  accessSync,
  constants,
  type Dirent,
  lstatSync,
  readdirSync,
  readFileSync,
  realpathSync,
  type Stats,
  statSync,
} from 'node:fs';
import { hash } from 'node:crypto';
import { join, posix, relative, resolve, sep, win32 } from 'node:path';
import { messageOf, problem } from '../../shared/model/failure.ts';
import { MAX_TRANSFER_ENTRIES, staysInside } from '../../shared/model/files.ts';
import { formatBytes } from '../../shared/format/size.ts';
import { tooManyFiles } from '../transfer/side.ts';
import { digestOf } from './model.ts';

/** Larger files are compared by size and time. marks.sh draws the same line. */
export const MAX_DIGESTED_BYTES = 1024 * 1024;
const SCRIPT_ENDING = /\.(sh|bash|zsh|csh|py|r|rmd|qmd|pl|jl|rb|awk|m|do|js|lua|tcl|ipynb)$/i;
/** Scripts too, but no part of a signature. */
const OTHER_SCRIPT_ENDING = /\.(sbatch|slurm|pbs|sge|lsf|job|ksh|pm|smk|nf)$/i;
/** In these languages a script may import another without naming its file. */
export const IMPORTABLE = /\.(py|r|jl|m|pl|pm|rb|js|lua)$/i;
const PLAIN_PATH = /^\w[\w.-]*(?:\/\w[\w.-]*)*$/;
export const TOP_COMMENTS = /^(?:[ \t]*(?:#.*)?\n)*/;

/** What `codeDigest` gives for an empty file that is no script. */
export const EMPTY_DIGEST = digestOf(hash('sha256', ''));

export const stampOf = ({ size, mtimeMs }: Stats): string => `${size}-${mtimeMs}`;

/** The path in its plain form, if it lies inside the project's folder. */
export function insidePath(path: string, platform = process.platform): string | null {
  // Most paths are plain already, and there may be millions.
  if (PLAIN_PATH.test(path)) return path;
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

const NO_ENTRIES = new Map<string, Dirent>();

/** Remembers what it has looked at, as many rows may name one file. */
export class ProjectFiles {
  readonly folder: string;
  /** What `read` was asked for. */
  readonly readPaths = new Set<string>();
  readonly #digests = new Map<string, string | null>();
  readonly #stamps = new Map<string, string>();
  readonly #scripts = new Map<string, boolean>();
  readonly #entries = new Map<string, Map<string, Dirent>>();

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

  /** When it was last written, moved or made. For a link, that is the link's own time. */
  changedAt(path: string): number {
    try {
      return lstatSync(resolve(this.folder, path)).ctimeMs;
    } catch {
      return 0;
    }
  }

  isLink(path: string): boolean {
    return Boolean(this.#entriesOf(posix.dirname(path)).get(posix.basename(path))?.isSymbolicLink());
  }

  /** A link to a folder is none. */
  hasFolder(path: string): boolean {
    return Boolean(this.#entriesOf(posix.dirname(path)).get(posix.basename(path))?.isDirectory());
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
    this.readPaths.add(posix.normalize(path));
    this.firstStamp(posix.normalize(path), stat);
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

  /** The same, but short, and without a script's top comments: directives there only ask for resources. */
  codeDigest(path: string): string {
    const text = this.isScript(path) ? this.text(path, 'latin1') : null;
    if (text !== null) return digestOf([/^#!.*/.exec(text)?.[0], text.replace(TOP_COMMENTS, '')]);
    return digestOf(this.mayRead(path) && this.digest(path));
  }

  /** The file's size and time when it was first read. */
  firstStamp(path: string, known?: Stats): string {
    if (!this.#stamps.has(path)) {
      const stat = known ?? this.stat(path);
      this.#stamps.set(path, stat ? stampOf(stat) : '');
    }
    return this.#stamps.get(path)!;
  }

  /** Null unless it is a small file that can be read. */
  text(path: string, encoding: 'utf8' | 'latin1' = 'utf8'): string | null {
    return this.isSmallFile(path) && this.mayRead(path) ? this.read(path, Infinity).toString(encoding) : null;
  }

  isSmallFile(path: string): boolean {
    const stat = this.stat(path);
    return stat !== undefined && stat.isFile() && stat.size <= MAX_DIGESTED_BYTES;
  }

  mayRead(path: string): boolean {
    try {
      accessSync(resolve(this.folder, path), constants.R_OK);
      return true;
    } catch {
      return false;
    }
  }

  /** By its ending, or without one by its `#!` line. */
  isScript(path: string): boolean {
    if (posix.extname(path) !== '') return SCRIPT_ENDING.test(path) || OTHER_SCRIPT_ENDING.test(path);
    if (!this.#scripts.has(path))
      this.#scripts.set(path, this.text(path, 'latin1')?.startsWith('#!') ?? false);
    return this.#scripts.get(path)!;
  }

  /** For plain paths. It reads each folder once, as every word of every row is asked about. */
  hasFile(path: string): boolean {
    const entry = this.#entriesOf(posix.dirname(path)).get(posix.basename(path));
    return (
      entry !== undefined &&
      (entry.isFile() || (entry.isSymbolicLink() && Boolean(this.stat(path)?.isFile())))
    );
  }

  /** The file among `known` that links make of the path; otherwise the path itself. */
  behindLinks(path: string, known: Set<string>): string {
    const isLinked = (part: string): boolean =>
      part !== '.' && (this.isLink(part) || isLinked(posix.dirname(part)));
    if (!isLinked(path)) return path;
    const real = relative(realpathSync(this.folder), realpathSync(join(this.folder, path))).replaceAll(
      sep,
      '/',
    );
    return known.has(real) ? real : path;
  }

  /** The file, or those in the folder. Links to folders are not followed below it. */
  filesAt(path: string): string[] {
    return this.#leavesAt(path).filter((leaf) => this.hasFile(leaf) || this.stat(leaf)?.isFile());
  }

  emptyFoldersAt(path: string): string[] {
    return this.#leavesAt(path).filter((leaf) => this.stat(leaf)?.isDirectory());
  }

  #leavesAt(path: string): string[] {
    const entries = [...this.#entriesOf(path).values()];
    if (entries.length === 0) return [path];
    return entries.flatMap((entry) => {
      const inside = `${path}/${entry.name}`;
      if (entry.isDirectory()) return entry.name === '.jobdeck' ? [] : this.#leavesAt(inside);
      return this.hasFile(inside) ? inside : [];
    });
  }

  #entriesOf(folder: string): Map<string, Dirent> {
    const known = this.#entries.get(folder);
    if (known) return known;
    const entry = folder === '.' ? null : this.#entriesOf(posix.dirname(folder)).get(posix.basename(folder));
    if (entry === undefined || entry?.isFile()) return NO_ENTRIES;
    const isOpen = this.stat(folder)?.isDirectory() && this.mayRead(folder);
    const entries = isOpen ? readdirSync(resolve(this.folder, folder), { withFileTypes: true }) : [];
    this.#entries.set(folder, new Map(entries.map((one) => [one.name, one])));
    return this.#entries.get(folder)!;
  }

  /**
   * The words of a command that name scripts or programs: those in the project's folder, and those that may be elsewhere.
   * Stored signatures rest on exactly these, so what it misses is left to `NamedFiles`.
   */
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
        ? this.firstStamp(path, stat)
        : hash('sha256', this.read(path, MAX_DIGESTED_BYTES));
    if (!stat?.isDirectory()) return null;
    const names = readdirSync(resolve(this.folder, path), { recursive: true, encoding: 'utf8' }).toSorted();
    if (names.length > MAX_TRANSFER_ENTRIES) throw tooManyFiles();
    return digestOf(
      names.map((name) => [name, this.stat(join(path, name))?.isFile() && this.#digest(join(path, name))]),
    );
  }
}
