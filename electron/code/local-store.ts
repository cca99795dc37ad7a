// The snapshots in the data folder. It blocks while it reads, so it belongs on a thread of its own.
import { createHash } from 'node:crypto';
import {
  chmodSync,
  closeSync,
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { createSync } from 'tar';
import { DAY_MS } from '../../shared/format/duration.ts';
import type { CodeSnapshot } from '../../shared/model/code.ts';
import { type JobdeckError, messageOf, problem } from '../../shared/model/failure.ts';
import { someOf } from '../../shared/format/words.ts';
import { randomKey } from '../../shared/model/request.ts';
import type { Stat } from '../transfer/remote-stat.ts';
import type { Listing } from './listing.ts';
import { byPath, type CodeFile, contentOf, hashOf, type Manifest, modeOf, objectName } from './manifest.ts';
import { unreadable } from './project-disk.ts';

const chunk = Buffer.alloc(256 * 1024);

export interface Content {
  sha256: string;
  bytes: number;
  /** Its `#!` line, up to the line feed. */
  interpreter: string | undefined;
}

export function readContent(path: string): Content {
  const [hash, file] = [createHash('sha256'), openSync(path, 'r')];
  let [bytes, interpreter]: [number, string | undefined] = [0, undefined];
  try {
    for (let length; (length = readSync(file, chunk)) > 0; bytes += length) {
      if (bytes === 0)
        interpreter = /^#![^\n]*/.exec(chunk.toString('latin1', 0, Math.min(length, 256)))?.[0];
      hash.update(chunk.subarray(0, length));
    }
  } finally {
    closeSync(file);
  }
  return { sha256: hash.digest('hex'), bytes, interpreter };
}

/** Windows has no permission to run a file. */
export function objectOf({ mode }: Pick<Stat, 'mode'>, { sha256, interpreter }: Content): string {
  return objectName(sha256, process.platform === 'win32' ? (interpreter ? 0o755 : 0o644) : mode);
}

export class LocalStore {
  readonly objects: string;
  readonly #manifests: string;
  readonly #temporary: string;

  constructor(folder: string) {
    this.objects = join(folder, 'objects');
    this.#manifests = join(folder, 'snapshots');
    this.#temporary = join(folder, 'temporary');
    for (const path of [this.objects, this.#manifests, this.#temporary])
      mkdirSync(path, { recursive: true, mode: 0o700 });
  }

  /** Copies whatever is new of the files, so that later edits do not reach the job. The store has `more` already. */
  take(root: string, { files, symlinks, summary }: Listing, more: CodeFile[] = []): CodeSnapshot {
    const fromWindows: string[] = [];
    const kept = files.map((file): CodeFile => {
      const content = this.keep(root, file);
      if (content.interpreter?.endsWith('\r')) fromWindows.push(file.path);
      return { path: file.path, object: objectOf(file, content), bytes: content.bytes };
    });
    const note = `These scripts have Windows line endings, and will fail if a job starts them: ${someOf(fromWindows)}. Save them with LF endings.`;
    const notes = [...summary.notes, ...(fromWindows.length > 0 ? [note] : [])];
    return { hash: this.save({ files: [...kept, ...more].toSorted(byPath), symlinks }), ...summary, notes };
  }

  /** Returns its hash. */
  save(manifest: Manifest): string {
    const [hash, temporary] = [hashOf(manifest), join(this.#temporary, randomKey())];
    writeFileSync(temporary, JSON.stringify(manifest), { flush: true });
    renameSync(temporary, join(this.#manifests, hash));
    return hash;
  }

  manifest(hash: string): Manifest {
    const path = join(this.#manifests, hash);
    if (!existsSync(path)) throw this.#lost();
    return JSON.parse(readFileSync(path, 'utf8')) as Manifest;
  }

  /** Also removes those that are damaged, so that the next snapshot brings them back. */
  lacking(objects: string[]): string[] {
    const lacking = objects.filter((object) => {
      const path = join(this.objects, object);
      return !existsSync(path) || readContent(path).sha256 !== contentOf(object);
    });
    for (const object of lacking) rmSync(join(this.objects, object), { force: true });
    return lacking;
  }

  /** Returns the path of a new archive of these objects. */
  pack(name: string, objects: string[]): string {
    if (this.lacking(objects).length > 0) throw this.#lost();
    const file = join(this.#temporary, name);
    createSync({ file, cwd: this.objects, gzip: { level: 3 }, portable: true, strict: true }, objects);
    return file;
  }

  /** The same archive in base64. */
  packAsText(objects: string[]): string {
    const file = this.pack(randomKey(), objects);
    const text = readFileSync(file, 'base64');
    rmSync(file);
    return text;
  }

  restore({ files, symlinks }: Manifest, folder: string): void {
    if (this.lacking(files.map(({ object }) => object)).length > 0) throw this.#lost();
    const placeFor = (path: string): string => {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      return join(folder, path);
    };
    if (existsSync(folder) && (!statSync(folder).isDirectory() || readdirSync(folder).length > 0))
      throw problem(
        'refused',
        `${folder} is not an empty folder, so nothing was restored.`,
        'Choose a new or empty one.',
        'folder',
      );
    try {
      mkdirSync(folder, { recursive: true });
      for (const { path, object } of files) {
        copyFileSync(join(this.objects, object), placeFor(path), constants.COPYFILE_EXCL);
        chmodSync(join(folder, path), modeOf(object));
      }
      for (const { path, target } of symlinks) symlinkSync(target, placeFor(path));
    } catch (error) {
      throw problem(
        'storage',
        `Not all of the code could be written to ${folder}: ${messageOf(error)}`,
        'Check the free space and the permissions, and try a new folder.',
        'folder',
      );
    }
  }

  /** Removes all that none of these snapshots needs. A day's grace spares those whose jobs are yet to be stored. */
  prune(used: string[]): void {
    const removeOld = (folder: string, kept: Set<string>): void => {
      for (const path of readdirSync(folder).flatMap((name) => (kept.has(name) ? [] : join(folder, name))))
        if (statSync(path).ctimeMs < Date.now() - DAY_MS) rmSync(path);
    };
    removeOld(this.#manifests, new Set(used));
    removeOld(this.#temporary, new Set());
    const objects = new Set<string>();
    for (const hash of readdirSync(this.#manifests))
      for (const { object } of this.manifest(hash).files) objects.add(object);
    removeOld(this.objects, objects);
  }

  /** Copies the file, unless its content is here already. */
  keep(root: string, file: Pick<Stat, 'path' | 'mode'>): Content {
    const source = join(root, file.path);
    let seen: Content;
    try {
      seen = readContent(source);
    } catch (error) {
      throw unreadable(root, messageOf(error));
    }
    const known = statSync(join(this.objects, objectOf(file, seen)), { throwIfNoEntry: false });
    if (known?.size === seen.bytes) return seen;
    // The copy is read again, as the file may be saved anew meanwhile.
    const temporary = join(this.#temporary, randomKey());
    copyFileSync(source, temporary, constants.COPYFILE_FICLONE);
    chmodSync(temporary, 0o600);
    const copied = readContent(temporary);
    renameSync(temporary, join(this.objects, objectOf(file, copied)));
    return copied;
  }

  #lost(): JobdeckError {
    return problem(
      'storage',
      `Part of this code is missing from ${dirname(this.objects)}, or is damaged there.`,
      'Look in the job’s folder on the cluster, or rerun the job with the current code.',
    );
  }
}
