import { posix } from 'node:path';
import PQueue from 'p-queue';
import { MAX_TRANSFER_ENTRIES } from '../../shared/model/files.ts';
import { type Command, complaint, nonEmptyLines, type Output } from '../../shared/format/shell.ts';
import type { RawOutput } from '../connection/remote-shell.ts';
import { Carrier, type FileLink, shareOf, TIMEOUT_SECONDS } from './carrier.ts';
import { hiddenPart } from './partial-names.ts';
import { blocksPiece, type ReadingPiece, readingPieces, writingPieces } from './pieces.ts';
import { fromOneFolder, parseStats, remoteScript, type Stat } from './remote-stat.ts';
import {
  type Chunk,
  fileTrouble,
  type Found,
  inBatches,
  type Naming,
  type PartialFile,
  type Side,
  type Stretch,
  tooManyFiles,
} from './side.ts';

const MB = 1024 * 1024;
const PATHS_PER_REQUEST = 2000;
const PATHS_PER_PROGRAM = 100;
const SLOWEST_DISK_BYTES_PER_SECOND = 5 * MB;
/** Each takes a core of the login node. */
const DIGESTS_AT_ONCE = 2;
/** Past this, the process that a file's own checksum takes no longer matters. */
const DIGESTED_ALONE_BYTES = 4 * MB;
/** The programs for checksums each print these in another way. */
const ODD_PATH = /[\\\n\r]/;

type Call = (string | number)[];

/** Throws what a command that failed has said. */
export function succeeded<Some extends Omit<Output, 'stdout'>>(place: string, output: Some): Some {
  if (output.status === 0) return output;
  throw fileTrouble(
    place,
    complaint({ ...output, stdout: '' }).replace(/\S*bash: (line \d+: )?|\bmain: line \d+: /g, ''),
  );
}

/** A running job may remove files between their listing and their `stat`. */
function hasOnlyMissedFiles({ status, stderr }: Output): boolean {
  const lines = nonEmptyLines(stderr);
  return (
    status === 1 && lines.length > 0 && lines.every((line) => line.endsWith(': No such file or directory'))
  );
}

const totalOf = (stretches: Stretch[]): number => stretches.reduce((sum, { bytes }) => sum + bytes, 0);
const hiddenParts = (partials: string[]): string[] => [...new Set(partials.map(hiddenPart))];

/** Names and checksums are handled by the login's shell, many files to a request. */
export class ClusterSide implements Side {
  readonly place: string;
  readonly platform = 'linux';
  readonly gathersUpTo = 256 * 1024;
  readonly join = (folder: string, name: string): string => posix.join(folder, name);
  readonly carrier: Carrier;
  readonly #link: FileLink;
  readonly #signal: AbortSignal;
  readonly #digesting = new PQueue({ concurrency: DIGESTS_AT_ONCE });

  constructor(link: FileLink, cluster: string, signal: AbortSignal) {
    this.place = cluster;
    this.#link = link;
    this.#signal = signal;
    this.carrier = new Carrier(link, signal);
  }

  close(): void {
    this.#digesting.clear();
    this.carrier.close();
  }

  async inspect(paths: string[]): Promise<(Found | null)[]> {
    const found = new Map<string, Found>();
    for (const batch of inBatches(paths, PATHS_PER_REQUEST)) {
      const { stdout } = await this.#ask('Look at files', [['jd_inspect', ...batch]]);
      const [own = [], followed = []] = stdout.split('\0').map(parseStats);
      for (const stat of own) found.set(stat.path, { ...stat, isLink: stat.kind === 'link' });
      for (const stat of followed) found.set(stat.path, { ...stat, isLink: true });
    }
    return paths.map((path) => found.get(path) ?? null);
  }

  async mayRead(paths: string[]): Promise<boolean[]> {
    let letters = '';
    for (const batch of inBatches(paths, PATHS_PER_REQUEST))
      letters += (await this.#ask('Check permissions', [['jd_may_read', ...batch]])).stdout;
    return paths.map((_, at) => letters[at] === 'y');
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
    const { stdout } = hasOnlyMissedFiles(output) ? output : this.#checked(output);
    return parseStats(stdout).map((stat) => ({ ...stat, path: stat.path.slice(2) }));
  }

  async digests(stretches: Stretch[]): Promise<string[]> {
    const digests = new Map<Stretch, string>();
    const { large = [], small = [] } = Object.groupBy(stretches, ({ start, bytes }) =>
      start > 0 || bytes > DIGESTED_ALONE_BYTES ? 'large' : 'small',
    );
    const digestEach = async (batch: Stretch[]): Promise<void> => {
      const calls = batch.map(({ path, start, bytes }) => ['jd_digest', path, bytes, start / MB]);
      const lines = await this.#digest(batch, calls);
      batch.forEach((stretch, at) => digests.set(stretch, lines[at]!.slice(0, 64)));
    };
    const digestWhole = async (batch: Stretch[]): Promise<void> => {
      const { folder, names } = fromOneFolder(batch.map(({ path }) => path));
      const lines = await this.#digest(batch, [
        ['cd', folder],
        ['jd_digest_whole', ...names],
      ]);
      // Of a file that has grown, only the start counts.
      for (const [at, stretch] of batch.entries())
        if (Number(lines[batch.length + at]) <= stretch.bytes) digests.set(stretch, lines[at]!);
    };
    const largeEach = Math.min(PATHS_PER_PROGRAM, Math.ceil(large.length / DIGESTS_AT_ONCE) || 1);
    const plain = small.filter(({ path }) => !ODD_PATH.test(path));
    await Promise.all([
      ...inBatches(large, largeEach).map(digestEach),
      ...inBatches(plain, PATHS_PER_REQUEST / 4).map(digestWhole),
    ]);
    const left = small.filter((stretch) => !digests.has(stretch));
    await Promise.all(inBatches(left, PATHS_PER_REQUEST).map(digestEach));
    return stretches.map((stretch) => digests.get(stretch)!);
  }

  prepare(bytes: number): void {
    this.carrier.prepare(bytes);
  }

  async begin(folders: string[], partials: string[]): Promise<(number | null)[]> {
    const hidden = hiddenParts(partials);
    const gathering = hidden.filter((path) => !partials.includes(path));
    const { stdout } = await this.#change('Start an upload', [
      ['jd_find_left', ...hidden],
      ['jd_each', 'mkdir -p', ...folders, ...gathering],
    ]);
    const sizes = new Map(parseStats(stdout).map(({ path, bytes }) => [path, bytes]));
    return partials.map((path) => sizes.get(path) ?? null);
  }

  read(stretches: Stretch[]): AsyncIterable<Chunk[]> {
    const ended = new Set<number>();
    return this.#readPieces(readingPieces(stretches, this.carrier.pieceBytes, ended), ended);
  }

  async write(
    files: PartialFile[],
    batches: AsyncIterable<Chunk[]>,
    onStored?: (file: PartialFile, bytes: number) => void,
  ): Promise<void> {
    const { carrier } = this;
    for await (const [{ shares }, reply] of carrier.carry(
      writingPieces(files, batches, carrier.pieceBytes),
    )) {
      this.#checked(reply);
      for (const { file, bytes } of shares) onStored?.(file, bytes);
    }
  }

  async commit(files: Naming[]): Promise<boolean[]> {
    if (files.length === 0) return [];
    const howOf = ({ replace }: Naming): string => (replace ? 'replace' : 'new');
    const batches = [
      ...Map.groupBy(files, (file) => howOf(file) + hiddenPart(file.partial)).values(),
    ].flatMap((alike) => inBatches(alike, PATHS_PER_PROGRAM));
    const calls = batches.map((batch): Call => {
      const [first, hidden] = [batch[0]!, hiddenPart(batch[0]!.partial)];
      return hidden === first.partial
        ? ['jd_commit', first.partial, first.path, howOf(first)]
        : ['jd_commit_all', hidden, howOf(first), ...batch.map(({ path }) => posix.basename(path))];
    });
    const { stdout } = await this.#change('Give uploaded files their names', [
      ...calls,
      ['jd_each', 'rm -rf', ...hiddenParts(files.map(({ partial }) => partial))],
    ]);
    const words = nonEmptyLines(stdout);
    const named = new Set(batches.flat().filter((_, at) => words[at] === 'named'));
    return files.map((file) => named.has(file));
  }

  async remove(partials: string[]): Promise<void> {
    await this.#change('Remove partial files', [['jd_each', 'rm -rf', ...hiddenParts(partials)]]);
  }

  async *#readPieces(pieces: Iterable<ReadingPiece>, ended: Set<number>): AsyncIterable<Chunk[]> {
    for await (const [{ shares, skipped }, reply] of this.carrier.carry(pieces)) {
      // Some file has changed its size, so nothing tells where each of them ends.
      if (shares.length > 1 && (reply.status !== 0 || reply.bytes.length !== totalOf(shares))) {
        yield* this.#readPieces(shares.map(blocksPiece), ended);
        continue;
      }
      let rest = this.#checked(reply).bytes.subarray(skipped);
      const batch: Chunk[] = [];
      for (const { at, bytes } of shares) {
        if (!ended.has(at)) batch.push({ at, data: rest.subarray(0, bytes) });
        if (rest.length < bytes) ended.add(at);
        rest = rest.subarray(bytes);
      }
      yield batch;
    }
  }

  async #digest(stretches: Stretch[], calls: Call[]): Promise<string[]> {
    const seconds = Math.ceil(totalOf(stretches) / SLOWEST_DISK_BYTES_PER_SECOND);
    const { stdout } = await this.#digesting.add(() => this.#ask('Compute checksums', calls, seconds));
    return nonEmptyLines(stdout);
  }

  #queued(command: Command, signal?: AbortSignal): Promise<RawOutput> {
    const run = (): Promise<RawOutput> => this.#link.run({ timeoutSeconds: TIMEOUT_SECONDS, ...command });
    return shareOf(this.#link).requests.add(run, { signal });
  }

  #checked<Some extends Omit<Output, 'stdout'>>(output: Some): Some {
    return succeeded(this.place, output);
  }

  /** A cancel does not wait for the answer. */
  async #ask(purpose: string, calls: Call[], moreSeconds = 0): Promise<RawOutput> {
    const command = { purpose, script: remoteScript(calls), timeoutSeconds: TIMEOUT_SECONDS + moreSeconds };
    return this.#checked(await this.#queued(command, this.#signal));
  }

  /** A cancel waits for these, or they could bring back what it has removed. */
  async #change(purpose: string, calls: Call[]): Promise<RawOutput> {
    return this.#checked(await this.#queued({ purpose, script: remoteScript(calls) }));
  }
}
