// Takes snapshots of projects, and brings their content to where it is needed.
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import nativePath, { posix } from 'node:path';
import { type CodePreview, type CodeSnapshot, MAX_LISTED_PATHS } from '../../shared/model/code.ts';
import type { CodeRequest } from '../../shared/model/code-request.ts';
import { JobdeckError, problem } from '../../shared/model/failure.ts';
import type { TransferItem } from '../../shared/model/files.ts';
import { someOf } from '../../shared/format/words.ts';
import { randomKey } from '../../shared/model/request.ts';
import { type ClusterContext, remotePath } from '../jobs/cluster-context.ts';
import type { CodePlace } from '../store/records.ts';
import type { Remote } from '../threads/calls.ts';
import { LimitedThreads, type Limits } from '../threads/limited.ts';
import { computerPath } from '../transfer/listing.ts';
import type { Order, TransferQueue } from '../transfer/transfer-queue.ts';
import { ClusterDisk } from './cluster-disk.ts';
import { ClusterStore, type Lack, type Layout, type Pack, type Placed } from './cluster-store.ts';
import type { CodeFunctions } from './code-thread.ts';
import { type Listing, listProject } from './listing.ts';
import { type CodeFile, type Manifest, objectName } from './manifest.ts';
import { storeFolder } from './place.ts';
import { largestIn } from './size.ts';

export type CodeCluster = ClusterContext & {
  readonly transfers: TransferQueue;
  readonly snapshots: Snapshots;
};

type Source = Pick<CodeRequest, 'side' | 'folder'>;
/** Of the transfer, if one is needed. */
type Owner = Pick<Order, 'key' | 'job'>;

interface Supply {
  cluster: CodeCluster;
  code: Source;
  place: CodePlace;
  files: CodeFile[];
  transfer: Owner;
}

const LIMITS: Limits = {
  seconds: 600,
  refusal: (limit) =>
    problem(
      'invalid',
      `Reading the project takes more than the limit of ${limit}.`,
      'Name what the job does not need in .gitignore or .jobdeckignore.',
      'code',
    ),
};

/** Files of the same content share one copy, so each round finds only one of them changed. */
const MAX_COPY_ROUNDS = 50;

/** So little goes inside a request, as a transfer would take several round trips. */
const MAX_INLINE_BYTES = 256 * 1024;
const TAR_HEADER_BYTES = 512;

const areFew = (files: CodeFile[]): boolean =>
  files.length > 0 && files.reduce((sum, { bytes }) => sum + bytes + TAR_HEADER_BYTES, 0) <= MAX_INLINE_BYTES;

function filesOf({ lacking }: Lack, files: CodeFile[]): CodeFile[] {
  const objects = new Set(lacking);
  return files.filter(({ object }) => objects.has(object));
}

const threads = new LimitedThreads<CodeFunctions>('code-thread');

export function onCodeThread<Value>(work: (thread: Remote<CodeFunctions>) => Promise<Value>): Promise<Value> {
  return threads.use(LIMITS, work);
}

function pathsFrom(folder: string, paths: string[]): string[] {
  return paths.map((path) => nativePath.relative(folder, path).replaceAll(nativePath.sep, '/'));
}

async function carry({ transfers }: CodeCluster, order: Order): Promise<void> {
  const { state, failure } = await transfers.ended(transfers.start(order).id);
  if (failure) throw new JobdeckError(failure);
  if (state !== 'done') throw problem('refused', 'The transfer was cancelled.', 'Try again.');
}

export class Snapshots {
  /** Of the local store. */
  readonly folder: string;
  readonly #dataFolder: string;
  /** The objects of the last snapshot in each store on a cluster. */
  readonly #seenIn = new Map<string, Set<string>>();
  #pruning: Promise<unknown> = Promise.resolve();

  constructor(dataFolder: string) {
    this.#dataFolder = dataFolder;
    this.folder = nativePath.join(dataFolder, 'code');
  }

  /** Call before any snapshot is taken. `used` gives the hashes of those to keep. */
  prune(used: () => string[]): void {
    if (!existsSync(this.folder)) return;
    const hashes = used();
    this.#pruning = onCodeThread((thread) => thread.prune(this.folder, hashes)).catch((error: unknown) =>
      console.error('Unused code snapshots could not be removed:', error),
    );
  }

  /** Whoever adds to the local store must wait for this first. */
  async pruned(): Promise<void> {
    await this.#pruning;
  }

  async preview(cluster: ClusterContext, code: CodeRequest): Promise<CodePreview> {
    const leftOut = this.#leftOut(cluster, code);
    const { files, symlinks, summary }: Listing =
      code.side === 'cluster'
        ? await listProject(new ClusterDisk(cluster, remotePath(cluster, code.folder)), leftOut)
        : await onCodeThread((thread) => thread.list(computerPath(code.folder), leftOut));
    const paths = [...files, ...symlinks].map(({ path }) => path).toSorted();
    return { ...summary, largest: largestIn(files, 'bytes'), paths: paths.slice(0, MAX_LISTED_PATHS) };
  }

  /**
   * From here on, no edit of the project changes it. The content of a project on the cluster stays there, in the store of `place`.
   * `fetched` are results on this computer, which are no code: they stay as the snapshot `before` has them.
   */
  async take(
    cluster: CodeCluster,
    code: CodeRequest,
    place: CodePlace,
    earlier?: { before: string; fetched: string[] },
  ): Promise<CodeSnapshot> {
    await this.pruned();
    const leftOut = this.#leftOut(cluster, code);
    if (code.side === 'cluster') return this.#takeOnCluster(cluster, code, place, leftOut);
    const folder = computerPath(code.folder);
    const results = new Set(pathsFrom(folder, earlier?.fetched ?? []));
    const kept =
      earlier && results.size > 0
        ? (await this.manifest(earlier.before)).files.filter(({ path }) => results.has(path))
        : [];
    return onCodeThread((thread) => thread.take(this.folder, folder, [...leftOut, ...results], kept));
  }

  manifest(hash: string): Promise<Manifest> {
    return onCodeThread((thread) => thread.manifest(this.folder, hash));
  }

  /** For each of a job's inputs, by its path, something that changes when it does. Null for one that cannot be read. `fetched` files do not count. */
  marksOf(
    cluster: ClusterContext,
    inputs: TransferItem[],
    fetched: string[],
  ): Promise<Record<string, string | null>> {
    return onCodeThread(async (thread) => {
      const marks = inputs.map(async (item) => {
        const from = computerPath(item.from);
        const leftOut = [...this.oursInside(cluster, from), ...pathsFrom(from, fetched)];
        return [item.from, await thread.markOf({ ...item, from }, leftOut)] as const;
      });
      return Object.fromEntries(await Promise.all(marks));
    });
  }

  /** Puts the files of a project in place of an input that stands for them. */
  async withContents(
    cluster: ClusterContext,
    inputs: TransferItem[],
    fetched: string[],
  ): Promise<TransferItem[]> {
    const itemsIn = (folder: string): Promise<TransferItem[]> =>
      onCodeThread((thread) =>
        thread.itemsIn(folder, [...this.oursInside(cluster, folder), ...pathsFrom(folder, fetched)]),
      );
    return (
      await Promise.all(inputs.map(async (item) => (item.contents ? itemsIn(computerPath(item.from)) : item)))
    ).flat();
  }

  /** Gives the store on the cluster whatever it lacks of these files. */
  async stock(
    cluster: CodeCluster,
    code: Source,
    place: CodePlace,
    files: CodeFile[],
    transfer: Owner,
  ): Promise<void> {
    await this.#supply({ cluster, code, place, files, transfer }, (store, pack) => store.offer(files, pack));
  }

  /** The same, and fills the job's folder from there. */
  layOut(
    cluster: CodeCluster,
    code: Source,
    place: CodePlace,
    layout: Layout,
    transfer: Owner,
  ): Promise<Placed> {
    const { files } = layout;
    return this.#supply({ cluster, code, place, files, transfer }, (store, pack) =>
      store.place(layout, pack),
    );
  }

  /** Downloads those of these objects that only the cluster has. `signIn` comes first if there are any. */
  async bring(
    cluster: CodeCluster,
    place: CodePlace,
    objects: string[],
    signIn: () => Promise<void>,
  ): Promise<void> {
    const lacking = await onCodeThread((thread) => thread.lacking(this.folder, [...new Set(objects)]));
    if (lacking.length === 0) return;
    await signIn();
    await carry(cluster, {
      key: randomKey(),
      direction: 'download',
      job: null,
      items: lacking.map((object) => ({ from: posix.join(storeFolder(place), 'objects', object) })),
      folder: nativePath.join(this.folder, 'objects'),
      createFolder: false,
      existing: 'replace',
    });
  }

  /** `ask` is one request, and is made again if the store has lacked something. */
  async #supply<Answer extends Lack>(
    { cluster, code, place, files, transfer }: Supply,
    ask: (store: ClusterStore, pack?: Pack) => Promise<Answer>,
  ): Promise<Answer> {
    const store = new ClusterStore(cluster, place);
    const storeName = `${cluster.record.name}:${place.project}`;
    const seen = code.side === 'computer' && this.#seenIn.get(storeName);
    const unseen = seen ? files.filter(({ object }) => !seen.has(object)) : [];
    // After an edit, the new files go along unasked. The cluster still checks what it has.
    let answer = await ask(store, areFew(unseen) ? await this.#pack(unseen) : undefined);
    const due = filesOf(answer, files);
    if (due.length > 0 && code.side === 'cluster') {
      await store.copyFrom(remotePath(cluster, code.folder));
      answer = await ask(store);
    } else if (due.length > 0) {
      const pack = areFew(due) ? this.#pack(due) : this.#upload(cluster, place, answer.lacking, transfer);
      answer = await ask(store, await pack);
    }
    const paths = filesOf(answer, files).map(({ path }) => path);
    if (paths.length > 0)
      throw problem(
        'storage',
        `${cluster.record.name} does not have ${someOf(paths)} as the snapshot had it. It was changed or removed meanwhile.`,
        'Try again with the current code, when nothing is writing to it. Name what changes all the time in .jobdeckignore.',
        'code',
      );
    this.#seenIn.set(storeName, new Set(files.map(({ object }) => object)));
    return answer;
  }

  async #takeOnCluster(
    cluster: CodeCluster,
    code: CodeRequest,
    place: CodePlace,
    leftOut: string[],
  ): Promise<CodeSnapshot> {
    const disk = new ClusterDisk(cluster, remotePath(cluster, code.folder));
    const { files: found, symlinks, summary } = await listProject(disk, leftOut);
    const checksums = await disk.checksumsOf(found.map(({ path }) => path));
    let files = found.map(({ path, mode, bytes }, at) => ({
      path,
      object: objectName(checksums[at]!, mode),
      bytes,
    }));
    const store = new ClusterStore(cluster, place);
    // A file that is being written, such as another job's log, is taken as it was when it was copied.
    for (let round = 0; round < MAX_COPY_ROUNDS; round++) {
      const { lacking } = await store.offer(files);
      const changed = lacking.length > 0 ? await store.copyFrom(disk.root) : null;
      if (!changed?.size) break;
      files = files.map((file) => ({ ...file, object: changed.get(file.path) ?? file.object }));
    }
    return {
      hash: await onCodeThread((thread) => thread.save(this.folder, { files, symlinks })),
      ...summary,
    };
  }

  async #pack(files: CodeFile[]): Promise<Pack> {
    const objects = [...new Set(files.map(({ object }) => object))];
    return { base64: await onCodeThread((thread) => thread.packAsText(this.folder, objects)) };
  }

  async #upload(
    cluster: CodeCluster,
    place: CodePlace,
    objects: string[],
    { key, job }: Owner,
  ): Promise<Pack> {
    const [name, folder] = [`${key}.tar.gz`, posix.join(storeFolder(place), 'incoming')];
    const pack = await onCodeThread((thread) => thread.pack(this.folder, name, objects));
    await carry(cluster, {
      key,
      job,
      direction: 'upload',
      items: [{ from: pack }],
      folder,
      createFolder: true,
      existing: 'replace',
      outlivesEngine: true,
    }).finally(() => rm(pack, { force: true }));
    return { path: posix.join(folder, name) };
  }

  #leftOut(cluster: ClusterContext, { side, folder, links }: CodeRequest): string[] {
    if (side === 'computer') return [...links, ...this.oursInside(cluster, computerPath(folder))];
    return [
      ...links,
      posix.relative(remotePath(cluster, folder), remotePath(cluster, cluster.record.settings.jobsFolder)),
    ];
  }

  /** Jobdeck's own folders may lie inside a project. */
  oursInside({ record: { settings } }: ClusterContext, folder: string): string[] {
    const ours = [
      this.#dataFolder,
      ...(settings.connection.kind === 'local' ? [computerPath(settings.jobsFolder)] : []),
    ];
    return pathsFrom(folder, ours);
  }
}
