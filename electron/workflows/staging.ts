// What a run does with files, around its jobs. All of it may be done again after a restart.
import { stat } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { type Failure, JobdeckError, problem } from '../../shared/model/failure.ts';
import { includesIndex, indexesIn, type Ranges } from '../../shared/format/ranges.ts';
import { commandLine } from '../../shared/format/shell.ts';
import { storeFolder } from '../code/place.ts';
import type { CodeCluster } from '../code/snapshots.ts';
import type { PollStatus } from '../monitor/poll-status.ts';
import type { Order } from '../transfer/transfer-queue.ts';
import { WorkingFolder } from './working-folder.ts';
import { type Batch, rowsIn } from './journal.ts';
import {
  digestOf,
  idsOf,
  listingPlace,
  pathsFor,
  type Place,
  placeOf,
  type Plan,
  type PlannedDelivery,
  type RowSet,
  rowsOf,
  stateFolder,
} from './model.ts';
import { insidePath, stampOf } from './project-files.ts';
import { asArgument, recordPath, scratchPath } from './task-records.ts';

export type RunCluster = CodeCluster & {
  readonly monitor: PollStatus;
  readonly link: { readonly error: Failure | null };
};

export class Staging {
  readonly #plan: Plan;
  readonly #sets: RowSet[];
  readonly #clusterOf: (cluster: string) => RunCluster;
  readonly #transfers = new Set<string>();
  /** What each place has been given already. */
  readonly #given = new Set<string>();

  constructor(plan: Plan, sets: RowSet[], clusterOf: (cluster: string) => RunCluster) {
    this.#plan = plan;
    this.#sets = sets;
    this.#clusterOf = clusterOf;
  }

  async prepare(): Promise<void> {
    const { preparation, uploads, steps, cluster, delivery } = this.#plan;
    for (const { place, lines } of preparation)
      await this.#folder(place).change('Prepare a workflow’s folder', lines);
    await (delivery ? this.#deliver(delivery) : this.#transfer('upload', uploads, false));
    // Windows knows no such permission.
    const uploaded = new Set(uploads);
    const scripts =
      delivery?.scripts ?? new Set(steps.flatMap((step) => step.scripts.paths)).intersection(uploaded);
    await this.#folder(cluster).change(
      'Make a workflow’s scripts executable',
      Array.from(scripts, (path) => commandLine(['jd_make_executable', asArgument(path)])),
    );
  }

  /** Brings what the batch needs of its parents to where it runs. */
  async provideFor(batch: Batch): Promise<void> {
    const [plan, sets] = [this.#plan, this.#sets];
    const step = plan.steps[batch.steps[0]!]!;
    const place = placeOf(plan, step);
    for (const { step: number, isPerRow } of batch.steps.flatMap((member) => plan.steps[member]!.parents)) {
      const parent = plan.steps[number]!;
      const given = `${number} ${place.cluster}`;
      if (!isPerRow && this.#given.has(given)) continue;
      const [rows, ids] = [rowsOf(sets, parent), idsOf(sets, parent)];
      if (!plan.isInPlace && (parent.where === 'computer') !== (step.where === 'computer')) {
        const paths = (isPerRow ? rowsIn(batch) : [...rows.keys()]).flatMap((row) => {
          const record = recordPath(plan, parent, ids[row]!);
          return [
            record,
            `${record}.json`,
            ...pathsFor(parent.outputs, rows[row]!).flatMap((path) => insidePath(path) ?? []),
          ];
        });
        await this.#transfer(step.where === 'computer' ? 'download' : 'upload', [...new Set(paths)], true);
      }
      if (isPerRow) continue;
      if (parent.set !== null) {
        const folder = `${stateFolder(plan)}/${parent.name}`;
        const partial = `${folder}/partial-${batch.number}`;
        const lists = { rows: ids, due: ids.filter((_, row) => !includesIndex(parent.reused, row + 1)) };
        await this.#folder(place).change('List the rows that a step gathers', [
          commandLine(['mkdir', '-p', folder]),
          ...Object.entries(lists).map(([name, list]) =>
            commandLine(['jd_replace', `${folder}/${name}`, partial, list.join('\n')]),
          ),
        ]);
      }
      this.#given.add(given);
    }
  }

  list(step: number): Promise<string[][]> {
    const { pattern } = this.#sets[this.#plan.steps[step]!.set!]!.files!;
    return this.#folder(listingPlace(this.#plan, step)).rowsMatching(pattern);
  }

  async removeScratch(number: number, rows: Ranges): Promise<void> {
    const step = this.#plan.steps[number]!;
    const ids = idsOf(this.#sets, step);
    const paths = indexesIn(rows).map((row) => scratchPath(this.#plan, step, ids[row - 1]!));
    await this.#folder(placeOf(this.#plan, step)).remove('Remove scratch folders', paths);
  }

  cancelTransfers(): void {
    const { transfers } = this.#clusterOf(this.#plan.cluster.cluster);
    for (const id of this.#transfers) if (transfers.get(id)) void transfers.cancel(id);
  }

  async #deliver({ hash, stamps, before, after }: PlannedDelivery): Promise<void> {
    const folder = this.#folder(this.#plan.cluster);
    await this.#refuseChanged(stamps);
    const copies = hash === null ? [] : await this.#stock(hash);
    // A file may arrive through a link, so those must be right first.
    await folder.change('Make room for a workflow’s files', before);
    await this.#transfer(
      'upload',
      stamps.map(([path]) => path),
      false,
    );
    await this.#refuseChanged(stamps);
    await folder.change('Put a workflow’s files in place', [...copies, ...after]);
  }

  /** Gives the cluster's store what it lacks, and returns the shell lines that copy the files from there. */
  async #stock(hash: string): Promise<string[]> {
    const { cluster: home, options, mark } = this.#plan;
    const cluster = this.#clusterOf(home.cluster);
    const { files } = await cluster.snapshots.manifest(hash);
    // It has no folder of that name, so the store keeps the content for a day after the last try.
    const place = { project: home.folder, create: true, name: `workflow-${mark}` };
    const key = digestOf([mark, hash]);
    this.#transfers.add(key);
    await cluster.snapshots
      .stock(cluster, { side: 'computer', folder: dirname(options.path) }, place, files, { key, job: null })
      .finally(() => this.#transfers.delete(key));
    const objects = `${storeFolder({ project: '.' })}/objects`;
    return files.map(({ object, path }) =>
      commandLine(['jd_put', `${objects}/${object}`, asArgument(path), `.jobdeck-${key}.part`]),
    );
  }

  /** No copy is kept of large inputs, so they must stay as they were until they have arrived. */
  async #refuseChanged(stamps: PlannedDelivery['stamps']): Promise<void> {
    for (const [path, stamp] of stamps)
      if ((await stat(join(dirname(this.#plan.options.path), path)).then(stampOf, () => null)) !== stamp)
        throw problem('refused', `${path} has changed since the run was planned.`, 'Run the workflow again.');
  }

  #folder({ cluster, folder }: Place): WorkingFolder {
    return new WorkingFolder(this.#clusterOf(cluster).link, folder);
  }

  /** Between the workflow's folder on this computer and its working folder, keeping the paths. */
  async #transfer(direction: Order['direction'], paths: string[], mayBeMissing: boolean): Promise<void> {
    if (paths.length === 0) return;
    const { cluster, options, mark } = this.#plan;
    const { transfers } = this.#clusterOf(cluster.cluster);
    const [here, isUpload] = [dirname(options.path), direction === 'upload'];
    const { id } = transfers.start({
      key: digestOf([mark, direction, paths]),
      direction,
      job: null,
      items: paths.map((path) => ({
        from: isUpload ? join(here, path) : posix.join(cluster.folder, path),
        to: path,
      })),
      folder: isUpload ? cluster.folder : here,
      createFolder: true,
      existing: 'replace',
      mayBeMissing,
      outlivesEngine: true,
    });
    this.#transfers.add(id);
    const { state, failure } = await transfers.ended(id).finally(() => this.#transfers.delete(id));
    if (state !== 'done')
      throw failure
        ? new JobdeckError(failure)
        : problem('refused', `The ${direction} was cancelled.`, 'Run the workflow again.');
  }
}
