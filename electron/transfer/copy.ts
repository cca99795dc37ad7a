// Each file is written under a hidden name, verified, and only then given its own.
import { type JobdeckError, problem, toFailure } from '../../shared/model/failure.ts';
import { NO_PROGRESS, type TransferProgress } from '../../shared/model/files.ts';
import { someOf } from '../../shared/format/words.ts';
import { type PlannedFile, planTransfer, type TransferSpec } from './plan.ts';
import type { PartialFile, Side } from './side.ts';
import { Verification } from './verification.ts';

/** Each group costs a few round trips, and its files get their names together. */
const GROUP_FILES = 2000;
const GROUP_BYTES = 64 * 1024 * 1024;
const MAX_LISTED = 20;

type Round = 'first' | 'last';

export interface TransferWatch {
  signal?: AbortSignal;
  onProgress?: (progress: TransferProgress) => void;
  /** With it, a lost link leaves the partial files for a later try. Call `discard` if none follows. */
  onInterrupted?: (discard: () => Promise<void>) => void;
}

const totalOf = (files: PlannedFile[]): number => files.reduce((sum, { bytes }) => sum + bytes, 0);

function inGroups(files: PlannedFile[]): PlannedFile[][] {
  const groups: PlannedFile[][] = [];
  let bytes = Infinity;
  for (const file of files) {
    bytes += file.bytes;
    if (bytes > GROUP_BYTES || groups.at(-1)?.length === GROUP_FILES) {
      groups.push([]);
      bytes = file.bytes;
    }
    groups.at(-1)!.push(file);
  }
  return groups;
}

export class Copy {
  readonly #from: Side;
  readonly #to: Side;
  readonly #spec: TransferSpec;
  readonly #watch: TransferWatch;
  /** Paths on the sending side. */
  #vanished: string[] = [];
  #progress = NO_PROGRESS;
  #partials: string[] = [];

  constructor(from: Side, to: Side, spec: TransferSpec, watch: TransferWatch) {
    this.#from = from;
    this.#to = to;
    this.#spec = spec;
    this.#watch = watch;
  }

  async run(): Promise<TransferProgress> {
    const { signal, onInterrupted } = this.#watch;
    try {
      await this.#copyAll();
      return this.#progress;
    } catch (thrown) {
      const error: unknown = signal?.aborted ? signal.reason : thrown;
      const discard = (): Promise<void> => this.#to.remove(this.#partials);
      if (this.#partials.length === 0) throw error;
      if (onInterrupted && toFailure(error).code === 'unreachable') onInterrupted(discard);
      else await discard().catch(() => onInterrupted?.(discard));
      throw error;
    }
  }

  async #copyAll(): Promise<void> {
    const { files, folders, unchanged, missing, unreadable, vanished, notes } = await planTransfer(
      this.#from,
      this.#to,
      this.#spec,
    );
    this.#vanished = vanished;
    const more = notes.length - MAX_LISTED;
    this.#report({
      unchanged,
      missing,
      notes: more > 0 ? [...notes.slice(0, MAX_LISTED), `And ${more} more.`] : notes,
    });
    const conflicts = await this.#notOurs(files.filter(({ isConflict }) => isConflict));
    this.#spec.beforeReplacing?.(conflicts.map(({ target }) => target));
    const kept = new Set(this.#spec.existing === 'replace' ? [] : conflicts);
    this.#leaveAlone([...kept]);
    const wanted = files.filter((file) => !kept.has(file));
    this.#report({ files: wanted.length, bytes: totalOf(wanted) });

    this.#watch.signal?.throwIfAborted();
    if (wanted.length === 0 && folders.length > 0) await this.#to.begin(folders, []);
    for (const [at, group] of inGroups(wanted).entries()) {
      // What an earlier try left may be of an older version, so a mismatch earns one fresh start.
      const changed = await this.#copyRemaining(group, 'first', at === 0 ? folders : []);
      const [damaged] = await this.#copyRemaining(await this.#lookAgain(changed), 'last');
      if (damaged)
        throw problem(
          'storage',
          `${damaged.path} on ${this.#from.place} kept changing while it was copied.`,
          'Try again when nothing is writing to it.',
        );
    }
    // Last, so that the rest arrives. It is still a failure, as no job may start on part of its inputs.
    if (unreadable.length > 0)
      throw problem(
        'storage',
        `You may not read ${someOf(unreadable)} on ${this.#from.place}.${files.length + unchanged > 0 ? ' Everything else was copied.' : ''}`,
        'Change the permissions, or ask the owner to, and try again. What has arrived is not copied twice.',
      );
    if (this.#vanished.length > 0)
      throw problem(
        'storage',
        `${someOf(this.#vanished)} vanished from ${this.#from.place} during the copy.${this.#progress.filesDone + unchanged > 0 ? ' Everything else was copied.' : ''}`,
        'Try again if you need what has been written since. What has arrived is not copied twice.',
      );
  }

  /** The files with their present sizes, less those that have vanished. */
  async #lookAgain(files: PlannedFile[]): Promise<PlannedFile[]> {
    if (files.length === 0) return [];
    const found = await this.#from.inspect(files.map(({ path }) => path));
    const remaining = files.flatMap((file, at) =>
      found[at]?.kind === 'file' ? { ...file, bytes: found[at].bytes } : [],
    );
    const gone = files.filter((_, at) => found[at]?.kind !== 'file');
    this.#vanished.push(...gone.map(({ path }) => path));
    if (gone.length > 0) await this.#to.remove(gone.map(({ partial }) => partial));
    this.#report({ bytes: this.#progress.bytes + totalOf(remaining) - totalOf(files) });
    return remaining;
  }

  /** A file that vanishes stops its group, which then goes on without it. */
  async #copyRemaining(files: PlannedFile[], round: Round, folders: string[] = []): Promise<PlannedFile[]> {
    const { bytesDone } = this.#progress;
    try {
      return await this.#copyGroup(files, round, folders);
    } catch (error) {
      if (toFailure(error).code !== 'storage') throw error;
      const remaining = await this.#lookAgain(files);
      if (remaining.length === files.length) throw error;
      this.#report({ bytesDone });
      return this.#copyRemaining(remaining, round, folders);
    }
  }

  async #grownAmong(files: PlannedFile[]): Promise<PlannedFile[]> {
    const found = await this.#from.inspect(files.map(({ path }) => path));
    return files.filter(({ bytes }, at) => (found[at]?.bytes ?? 0) > bytes);
  }

  /** Leaves out those in whose place stands a file that we wrote, and that nobody has changed. */
  async #notOurs(conflicts: PlannedFile[]): Promise<PlannedFile[]> {
    const { written } = this.#spec;
    const known = conflicts.filter(({ target }) => written?.has(target));
    const there = (await this.#to.inspect(known.map(({ target }) => target))).flatMap((found) =>
      found?.kind === 'file' && !found.isLink ? found : [],
    );
    const digests = await this.#to.digests(there.map(({ path, bytes }) => ({ path, start: 0, bytes })));
    const ours = new Set(there.flatMap(({ path }, at) => (digests[at] === written?.get(path) ? path : [])));
    return conflicts.filter(({ target }) => !ours.has(target));
  }

  #report(change: Partial<TransferProgress>): void {
    this.#progress = { ...this.#progress, ...change };
    this.#watch.onProgress?.(this.#progress);
  }

  #count(bytes: number): void {
    this.#report({ bytesDone: this.#progress.bytesDone + bytes });
  }

  #leaveAlone(files: PlannedFile[]): void {
    if (files.length === 0) return;
    const { conflicts, conflictNames } = this.#progress;
    this.#report({
      conflicts: conflicts + files.length,
      conflictNames: [...conflictNames, ...files.map(({ name }) => name)].slice(0, MAX_LISTED),
    });
    if (this.#spec.existing !== 'keep') throw this.#conflict();
  }

  #conflict(): JobdeckError {
    const { conflicts, conflictNames } = this.#progress;
    return problem(
      'refused',
      `${this.#spec.folder} on ${this.#to.place} already has a different ${someOf(conflictNames, conflicts)}.`,
      'Have Jobdeck replace what differs (`--overwrite`), or choose another folder.',
      'overwrite',
    );
  }

  /** Makes the folders first. Returns the files that did not arrive as they are now. */
  async #copyGroup(files: PlannedFile[], round: Round, folders: string[]): Promise<PlannedFile[]> {
    if (files.length === 0) return [];
    const to = this.#to;
    this.#watch.signal?.throwIfAborted();
    this.#report({ stage: 'copying' });
    const bytesBefore = this.#progress.bytesDone;
    const verification = new Verification(this.#from, to);
    this.#partials = files.map(({ partial }) => partial);
    await this.#fill(files, await to.begin(folders, this.#partials), verification);

    this.#report({ stage: 'verifying' });
    const [checksums, grown] = await Promise.all([
      verification.soundAmong(files),
      // It may have been written anew before it was read, and then only its start has arrived. A log never stops growing.
      round === 'first' ? this.#grownAmong(files) : [],
    ]);
    const damaged = files.filter((file) => !checksums.has(file));
    for (const file of grown) checksums.delete(file);
    const { sound = [], changed = [] } = Object.groupBy(files, (file) =>
      checksums.has(file) ? 'sound' : 'changed',
    );
    const whole = this.#spec.written ? await this.#wholeChecksums(checksums) : [];
    this.#watch.signal?.throwIfAborted();
    const named = await to.commit(
      sound.map(({ partial, target, isConflict }) => ({ partial, path: target, replace: isConflict })),
    );
    sound.forEach(({ target }, at) => named[at] && this.#spec.written?.set(target, whole[at]!));
    this.#partials = changed.map(({ partial }) => partial);
    if (damaged.length > 0) await to.remove(damaged.map(({ partial }) => partial));

    // Another transfer may have brought the same file meanwhile.
    const taken = sound.filter((_, at) => !named[at]);
    this.#leaveAlone(await verification.differingAmong(taken, checksums));
    this.#report({
      filesDone: this.#progress.filesDone + sound.length,
      bytesDone: bytesBefore + totalOf(sound),
    });
    return changed;
  }

  /** One checksum for each file, also where it was verified in sections. */
  async #wholeChecksums(checksums: Map<PlannedFile, string[]>): Promise<string[]> {
    const whole: string[] = [];
    for (const [{ partial: path, bytes }, sections] of checksums)
      whole.push(...(sections.length === 1 ? sections : await this.#to.digests([{ path, start: 0, bytes }])));
    return whole;
  }

  #modeOf({ mode, name }: PlannedFile): number {
    // Windows has no such permissions to pass on.
    if (this.#from.platform === 'win32') return name.endsWith('.sh') ? 0o777 : 0o666;
    return (mode & 0o100 ? 0o777 : 0o666) & (mode & 0o077 ? 0o777 : 0o700);
  }

  /** `sizes` are those of the partial files. */
  async #fill(files: PlannedFile[], sizes: (number | null)[], verification: Verification): Promise<void> {
    const due = new Map<PartialFile, { file: PlannedFile; start: number; stored: number }>();
    for (const [at, file] of files.entries()) {
      const size = sizes[at] ?? null;
      const start = size ?? 0;
      if (start > 0) this.#count(Math.min(start, file.bytes));
      if (size === null || size < file.bytes)
        due.set({ path: file.partial, size, mode: this.#modeOf(file) }, { file, start, stored: start });
    }
    const batches = this.#from.read(
      Array.from(due.values(), ({ file, start }) => ({ path: file.path, start, bytes: file.bytes - start })),
    );
    await this.#to.write([...due.keys()], batches, (partial, bytes) => {
      const filling = due.get(partial)!;
      verification.reached(filling.file, (filling.stored += bytes));
      this.#count(bytes);
    });
  }
}
