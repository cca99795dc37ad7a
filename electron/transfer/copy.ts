// Each file is written under a hidden name, verified, and only then given its own.
import PQueue from 'p-queue';
import { type JobdeckError, problem, toFailure } from '../../shared/model/failure.ts';
import { NO_PROGRESS, type TransferProgress } from '../../shared/model/files.ts';
import { someOf } from '../../shared/format/words.ts';
import { type PlannedFile, planTransfer, type TransferSpec } from './plan.ts';
import type { PartialFile, Side } from './side.ts';

const GROUP_FILES = 100;
const GROUP_BYTES = 16 * 1024 * 1024;
/** Small files cost round trips and not bandwidth, so several go at once. */
const SMALL_BYTES = 16 * 1024;
const SMALL_AT_ONCE = 8;
const MAX_LISTED = 20;

export interface TransferWatch {
  signal?: AbortSignal;
  onProgress?: (progress: TransferProgress) => void;
  /** With it, a lost link leaves the partial files for a later try. Call `discard` if none follows. */
  onInterrupted?: (discard: () => Promise<void>) => void;
}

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
    const { files, folders, unchanged, missing, unreadable, notes } = await planTransfer(
      this.#from,
      this.#to,
      this.#spec,
    );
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
    this.#report({ files: wanted.length, bytes: wanted.reduce((sum, { bytes }) => sum + bytes, 0) });

    this.#watch.signal?.throwIfAborted();
    await this.#to.makeFolders(folders);
    for (const group of inGroups(wanted)) {
      // What an earlier try left may be of an older version, so a mismatch earns one fresh start.
      const [damaged] = await this.#copyGroup(await this.#copyGroup(group));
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
  }

  /** Leaves out those in whose place stands a file that we wrote, and that nobody has changed. */
  async #notOurs(conflicts: PlannedFile[]): Promise<PlannedFile[]> {
    const { written } = this.#spec;
    const known = conflicts.filter(({ target }) => written?.has(target));
    const there = (await this.#to.inspect(known.map(({ target }) => target))).flatMap((found) =>
      found?.kind === 'file' && !found.isLink ? found : [],
    );
    const digests = await this.#to.digests(there);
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

  /** Returns the files that did not arrive as they are now. */
  async #copyGroup(files: PlannedFile[]): Promise<PlannedFile[]> {
    if (files.length === 0) return [];
    const [from, to] = [this.#from, this.#to];
    this.#watch.signal?.throwIfAborted();
    this.#report({ stage: 'copying' });
    const bytesBefore = this.#progress.bytesDone;
    this.#partials = files.map(({ partial }) => partial);
    await this.#fillAll(files, await to.begin(files.map((file) => this.#partialOf(file))));

    this.#report({ stage: 'verifying' });
    const [sent, received] = await Promise.all([
      from.digests(files),
      // One byte more shows a file that is too long.
      to.digests(files.map(({ partial, bytes }) => ({ path: partial, bytes: bytes + 1 }))),
    ]);
    const sound = files.filter((_, at) => sent[at] === received[at]);
    const damaged = files.filter((file) => !sound.includes(file));
    this.#watch.signal?.throwIfAborted();
    const named = await to.commit(
      sound.map(({ partial, target, isConflict }) => ({ partial, path: target, replace: isConflict })),
    );
    const taken = sound.filter((_, at) => !named[at]);
    for (const file of sound)
      if (!taken.includes(file)) this.#spec.written?.set(file.target, sent[files.indexOf(file)]!);
    this.#partials = [...damaged, ...taken].map(({ partial }) => partial);
    if (this.#partials.length > 0) await to.remove(this.#partials);
    this.#partials = [];

    // Another transfer may have brought the same file meanwhile.
    const rivals = await to.digests(taken.map(({ target, bytes }) => ({ path: target, bytes: bytes + 1 })));
    this.#leaveAlone(taken.filter((file, at) => rivals[at] !== sent[files.indexOf(file)]));
    this.#report({
      filesDone: this.#progress.filesDone + sound.length,
      bytesDone: sound.reduce((sum, { bytes }) => sum + bytes, bytesBefore),
    });
    return damaged;
  }

  #partialOf({ partial, mode, name }: PlannedFile): PartialFile {
    // Windows has no such permissions to pass on.
    if (this.#from.platform === 'win32')
      return { path: partial, isPrivate: false, isProgram: name.endsWith('.sh') };
    return { path: partial, isPrivate: (mode & 0o077) === 0, isProgram: (mode & 0o100) !== 0 };
  }

  /** Returns, or throws, only once nothing is being written any more. */
  async #fillAll(files: PlannedFile[], starts: number[]): Promise<void> {
    const small = new PQueue({ concurrency: SMALL_AT_ONCE });
    const large = new PQueue({ concurrency: 1 });
    const errors: unknown[] = [];
    await Promise.all(
      files.map((file, at) =>
        (file.bytes <= SMALL_BYTES ? small : large).add(async () => {
          if (errors.length === 0)
            await this.#fill(file, starts[at]!).catch((error: unknown) => errors.push(error));
        }),
      ),
    );
    if (errors.length > 0) throw errors[0];
  }

  async #fill(file: PlannedFile, start: number): Promise<void> {
    this.#count(Math.min(start, file.bytes));
    if (start < file.bytes) await this.#to.append(file.partial, start, this.#chunksOf(file, start));
  }

  async *#chunksOf({ path, bytes }: PlannedFile, start: number): AsyncIterable<Buffer> {
    for await (const chunk of this.#from.read(path, start, bytes)) {
      this.#watch.signal?.throwIfAborted();
      yield chunk;
      this.#count(chunk.length);
    }
  }
}
