import { posix } from 'node:path';
import PQueue from 'p-queue';
import { MAX_TRANSFER_ENTRIES, type TransferProgress } from '../../shared/model/files.ts';
import { type Command, commandLine, complaint, nonEmptyLines, quote } from '../../shared/format/shell.ts';
import type { Link } from '../connection/link.ts';
import type { RawOutput } from '../connection/remote-shell.ts';
import { inPieces, Pace } from './pace.ts';
import { parseStats, remoteScript, type Stat } from './remote-stat.ts';
import { Sftp, SftpError } from './sftp.ts';
import {
  fileTrouble,
  type Found,
  inBatches,
  type Naming,
  type PartialFile,
  type Side,
  tooManyFiles,
} from './side.ts';

export type FileLink = Pick<Link, 'run' | 'runUnlisted' | 'openSftp'>;

/** Half of what a link carries at once, so that polls and submissions never wait for a place. */
const MAX_REQUESTS = 4;
const PATHS_PER_COMMAND = 200;
const TIMEOUT_SECONDS = 120;
const SLOWEST_DISK_BYTES_PER_SECOND = 5 * 1024 * 1024;
const SFTP_RETRY_MS = 60_000;

/** What the transfers over one link share. */
const shares = new WeakMap<FileLink, { requests: PQueue; sftpFailedAt: number }>();

/** Throws what a command that failed has said. */
export function succeeded(place: string, output: RawOutput): RawOutput {
  if (output.status === 0) return output;
  throw fileTrouble(
    place,
    complaint({ ...output, stdout: '' }).replace(/\S*bash: (line \d+: )?|\bmain: line \d+: /g, ''),
  );
}

/** Names and folders are always handled by the shell; bytes go by SFTP where that works. */
export class ClusterSide implements Side {
  readonly place: string;
  readonly platform = 'linux';
  readonly join = (folder: string, name: string): string => posix.join(folder, name);
  readonly #link: FileLink;
  readonly #signal: AbortSignal;
  readonly #share: { requests: PQueue; sftpFailedAt: number };
  readonly #pace = new Pace();
  #sftp: Promise<Sftp | null> | undefined;
  #session: Sftp | undefined;
  via: TransferProgress['via'] = null;

  constructor(link: FileLink, cluster: string, signal: AbortSignal) {
    this.place = cluster;
    this.#link = link;
    this.#signal = signal;
    this.#share = shares.get(link) ?? {
      requests: new PQueue({ concurrency: MAX_REQUESTS }),
      sftpFailedAt: -Infinity,
    };
    shares.set(link, this.#share);
    signal.addEventListener('abort', this.close);
  }

  readonly close = (): void => {
    this.#signal.removeEventListener('abort', this.close);
    this.#session?.close();
  };

  async inspect(paths: string[]): Promise<(Found | null)[]> {
    const found = new Map<string, Found>();
    for (const batch of inBatches(paths, PATHS_PER_COMMAND)) {
      const { stdout } = await this.#ask('Look at files', remoteScript([['jd_inspect', ...batch]]));
      const [own = [], followed = []] = stdout.split('\0').map(parseStats);
      for (const stat of own) found.set(stat.path, { ...stat, isLink: stat.kind === 'link' });
      for (const stat of followed) found.set(stat.path, { isLink: false, ...found.get(stat.path), ...stat });
    }
    return paths.map((path) => found.get(path) ?? null);
  }

  async mayRead(paths: string[]): Promise<boolean[]> {
    const answers: boolean[] = [];
    for (const batch of inBatches(paths, PATHS_PER_COMMAND)) {
      const { stdout } = await this.#ask('Check permissions', remoteScript([['jd_may_read', ...batch]]));
      answers.push(...nonEmptyLines(stdout).map((word) => word === 'yes'));
    }
    return answers;
  }

  async walk(folder: string): Promise<Stat[]> {
    const output = await this.#queued(
      {
        purpose: 'List the files to download',
        script: remoteScript([['jd_walk', folder, MAX_TRANSFER_ENTRIES + 1]]),
        maxBytes: 64 * 1024 * 1024,
      },
      this.#signal,
    );
    if (output.stdout.split('\n').length > MAX_TRANSFER_ENTRIES + 1) throw tooManyFiles();
    return parseStats(this.#checked(output).stdout).map((stat) => ({ ...stat, path: stat.path.slice(2) }));
  }

  async digests(files: Pick<Stat, 'path' | 'bytes'>[]): Promise<string[]> {
    const digests: string[] = [];
    for (const batch of inBatches(files, PATHS_PER_COMMAND)) {
      const bytes = batch.reduce((sum, file) => sum + file.bytes, 0);
      const { stdout } = await this.#ask(
        'Compute checksums',
        remoteScript(batch.map((file) => ['jd_digest', file.path, file.bytes])),
        Math.ceil(bytes / SLOWEST_DISK_BYTES_PER_SECOND),
      );
      digests.push(...nonEmptyLines(stdout).map((line) => line.slice(0, 64)));
    }
    return digests;
  }

  async makeFolders(paths: string[]): Promise<void> {
    for (const batch of inBatches(paths, PATHS_PER_COMMAND))
      await this.#change('Make folders', commandLine(['mkdir', '-p', ...batch]));
  }

  async begin(files: PartialFile[]): Promise<number[]> {
    const calls = files.map(({ path, isPrivate, isProgram }) => [
      'jd_begin',
      path,
      isPrivate ? 'private' : 'shared',
      isProgram ? 'program' : 'data',
    ]);
    return (await this.#change('Start an upload', remoteScript(calls))).map(Number);
  }

  async *read(path: string, start: number, end: number): AsyncIterable<Buffer> {
    const opened = await this.#openBySftp(path, 'read');
    if (opened) {
      try {
        return yield* opened.sftp.read(opened.handle, start, end);
      } catch (error) {
        await this.#explain(error);
      }
    }
    for (let at = start; at < end;) {
      const wanted = Math.min(this.#pace.bytes, end - at);
      const file = quote(path);
      const { bytes } = await this.#carry(
        wanted,
        `: <${file} && tail -c +${at + 1} ${file} | head -c ${wanted}`,
      );
      if (bytes.length === 0) return;
      at += bytes.length;
      yield bytes;
    }
  }

  async append(path: string, start: number, chunks: AsyncIterable<Buffer>): Promise<void> {
    const opened = await this.#openBySftp(path, 'write');
    if (opened)
      return opened.sftp.write(opened.handle, start, chunks).catch((error: unknown) => this.#explain(error));
    for await (const piece of inPieces(chunks, () => this.#pace.bytes))
      await this.#carry(
        piece.length,
        `printf '%s\\n' ${piece.toString('base64')} | base64 -d >>${quote(path)}`,
      );
  }

  async commit(files: Naming[]): Promise<boolean[]> {
    const calls = files.map(({ partial, path, replace }) => [
      'jd_commit',
      partial,
      path,
      replace ? 'replace' : 'new',
    ]);
    return (await this.#change('Give uploaded files their names', remoteScript(calls))).map(
      (word) => word === 'named',
    );
  }

  async remove(paths: string[]): Promise<void> {
    await this.#change('Remove partial files', commandLine(['rm', '-f', ...paths]));
  }

  #queued(command: Command, signal?: AbortSignal): Promise<RawOutput> {
    return this.#share.requests.add(() => this.#link.run({ timeoutSeconds: TIMEOUT_SECONDS, ...command }), {
      signal,
    });
  }

  #checked(output: RawOutput): RawOutput {
    return succeeded(this.place, output);
  }

  /** A cancel does not wait for the answer. */
  async #ask(purpose: string, script: string, moreSeconds = 0): Promise<RawOutput> {
    const timeoutSeconds = TIMEOUT_SECONDS + moreSeconds;
    return this.#checked(await this.#queued({ purpose, script, timeoutSeconds }, this.#signal));
  }

  /** A cancel waits for these and for `#carry`, or they could bring back a file that it has removed. */
  async #change(purpose: string, script: string): Promise<string[]> {
    return nonEmptyLines(this.#checked(await this.#queued({ purpose, script })).stdout);
  }

  async #carry(bytes: number, script: string): Promise<RawOutput> {
    const command = { purpose: 'Copy part of a file', script, timeoutSeconds: TIMEOUT_SECONDS };
    const output = await this.#share.requests.add(() => {
      this.#signal.throwIfAborted();
      return this.#pace.time(bytes, this.#link.runUnlisted(command));
    });
    return this.#checked(output);
  }

  /** Null also where SFTP is read-only or sees other folders than the shell, which then has its turn. */
  async #openBySftp(path: string, purpose: 'read' | 'write'): Promise<{ sftp: Sftp; handle: Buffer } | null> {
    const sftp = await (this.#sftp ??= this.#startSftp());
    const handle = await sftp?.open(path, purpose).catch(() => null);
    this.via = handle ? 'sftp' : 'shell';
    return sftp && handle ? { sftp, handle } : null;
  }

  async #startSftp(): Promise<Sftp | null> {
    if (performance.now() - this.#share.sftpFailedAt < SFTP_RETRY_MS) return null;
    try {
      const stream = await this.#link.openSftp();
      if (!stream) return null;
      this.#session = new Sftp(stream, this.#pace);
      this.#signal.throwIfAborted();
      await this.#session.greet();
      return this.#session;
    } catch {
      await this.#blameSftp();
      return null;
    }
  }

  /** Throws instead if a cancel or a lost link is the cause. */
  async #blameSftp(): Promise<void> {
    this.#session?.close();
    await this.#ask('Check the link', 'true');
    this.#share.sftpFailedAt = performance.now();
  }

  async #explain(error: unknown): Promise<never> {
    if (!(error instanceof SftpError)) throw error;
    await this.#blameSftp();
    throw fileTrouble(this.place, `${error.message}.`);
  }
}
