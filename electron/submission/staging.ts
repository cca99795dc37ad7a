import { posix } from 'node:path';
import { type Failure, problem, toFailure } from '../../shared/model/failure.ts';
import {
  type Existing,
  isUnderWay,
  someOf,
  staysInside,
  type Transfer,
  UPLOADING_REASON,
} from '../../shared/model/files.ts';
import { awaitsFetching, submitUpdate } from '../jobs/repository.ts';
import { type ClusterContext, declaredOutputs } from '../jobs/cluster-context.ts';
import { hasEnded, lastSubmission, publicId } from '../jobs/summary.ts';
import type { JobRecord } from '../store/records.ts';
import { computerPath } from '../transfer/listing.ts';
import type { Order, TransferQueue } from '../transfer/transfer-queue.ts';
import { prepareFirst } from './prepare.ts';

/** A rerun uploads only what never got there: the first run may have changed its inputs. */
function needsInputs(job: JobRecord): boolean {
  return (
    Boolean(job.own?.request.files?.inputs.length) && !job.uploaded && lastSubmission(job).phase === 'waiting'
  );
}

/** Why a job cannot be submitted yet, as far as its files go. */
export function inputsReason(job: JobRecord): string | null {
  return needsInputs(job) ? UPLOADING_REASON : null;
}

/** Each output keeps its path below the working folder. */
export function outputsOrder(job: JobRecord, key: string, folder: string, existing: Existing): Order {
  const { workdir } = lastSubmission(job).description;
  const items = declaredOutputs(job).map((from) => {
    const inside = posix.relative(workdir ?? '/', from);
    return { from, to: staysInside(inside) ? inside : undefined };
  });
  return {
    key,
    direction: 'download',
    job: publicId(job),
    items,
    folder: computerPath(folder),
    createFolder: true,
    existing,
    mayBeMissing: true,
  };
}

function fetchWarnings({ state, failure, folder, conflicts, conflictNames, notes }: Transfer): string[] {
  if (state === 'cancelled') return ['Fetching its outputs was cancelled.'];
  if (failure) return [`Its outputs were not all fetched. ${failure.message} ${failure.nextStep}`];
  const kept = `Not fetched, as ${folder} already has a different one: ${someOf(conflictNames, conflicts)}.`;
  return [...(conflicts > 0 ? [kept] : []), ...notes];
}

const hasFiles = (job: JobRecord): boolean => job.own?.request.files !== undefined;

/** Uploads jobs' inputs and fetches their outputs. What is due follows from the stored jobs, also after a restart. */
export class JobFiles {
  readonly #cluster: ClusterContext;
  readonly transfers: TransferQueue;
  /** Transfers whose end is yet to be recorded, by id. */
  readonly #followed = new Map<string, { job: number; isDue: (job: JobRecord) => boolean }>();

  constructor(cluster: ClusterContext, transfers: TransferQueue) {
    this.#cluster = cluster;
    this.transfers = transfers;
  }

  get hasWaitingWork(): boolean {
    const { repository, record } = this.#cluster;
    return (
      this.transfers.isBusy ||
      repository
        .where(record.name, hasFiles)
        .some((job) => (hasEnded(job) ? awaitsFetching(job) : job.own?.request.files?.fetchTo))
    );
  }

  /** For a transfer that the user asks for. One that brings a job's outputs replaces the job's warnings about fetching. */
  start(order: Order): Transfer {
    const { repository } = this.#cluster;
    const transfer = this.transfers.start(order);
    const job = order.job && order.direction === 'download' ? repository.require(order.job) : null;
    if (job?.finished?.fetchWarnings)
      this.#afterEnd(order.key, (ended) => ended.state === 'done' && this.#recordFetch(job, ended));
    return transfer;
  }

  pump(): void {
    const { repository, record } = this.#cluster;
    for (const [id, { job, isDue }] of this.#followed) {
      const [current, transfer] = [repository.get(job), this.transfers.get(id)];
      if (transfer && isUnderWay(transfer) && !(current && isDue(current))) void this.transfers.cancel(id);
    }
    for (const job of repository.where(record.name, hasFiles)) {
      if (needsInputs(job)) this.#upload(job);
      else if (job.finished && awaitsFetching(job)) this.#fetch(job);
    }
    this.transfers.pump();
  }

  close(): Promise<void> {
    return this.transfers.close();
  }

  #upload(job: JobRecord): void {
    const own = job.own!;
    const key = `${own.key}-inputs`;
    if (this.#followed.has(key)) return;
    const { inputs, overwrite } = own.request.files!;
    try {
      const { workdir, submitFrom } = prepareFirst(this.#cluster, own);
      const order: Order = {
        key,
        direction: 'upload',
        job: publicId(job),
        items: inputs,
        folder: workdir,
        createFolder: own.request.createWorkdir || (submitFrom.create && submitFrom.path === workdir),
        existing: overwrite ? 'replace' : 'refuse',
      };
      this.#follow(job, order, needsInputs, ({ state, failure }) => {
        if (state === 'done') this.#cluster.repository.record([{ id: job.id, event: { kind: 'uploaded' } }]);
        else
          this.#refuse(
            job,
            failure ??
              problem('refused', 'The upload was cancelled.', 'Run the job again to upload them.').failure,
          );
      });
    } catch (error) {
      this.#refuse(job, toFailure(error));
    }
  }

  #refuse(job: JobRecord, cause: Failure): void {
    const failure = { ...cause, message: `Its inputs were not uploaded. ${cause.message}` };
    this.#cluster.repository.record([
      submitUpdate(job, { kind: 'answered', outcome: { kind: 'refused', failure }, clusterTime: null }),
    ]);
  }

  #fetch(job: JobRecord): void {
    const { key, request } = job.own!;
    if (this.#followed.has(`${key}-outputs`)) return;
    const { fetchTo, overwrite } = request.files!;
    const { number } = lastSubmission(job);
    const isDue = (now: JobRecord): boolean => awaitsFetching(now) && lastSubmission(now).number === number;
    this.#follow(
      job,
      outputsOrder(job, `${key}-outputs`, fetchTo!, overwrite ? 'replace' : 'keep'),
      isDue,
      (transfer) => this.#recordFetch(job, transfer),
    );
  }

  #recordFetch({ id }: JobRecord, transfer: Transfer): void {
    this.#cluster.repository.record([{ id, event: { kind: 'fetched', warnings: fetchWarnings(transfer) } }]);
  }

  #follow(
    job: JobRecord,
    order: Order,
    isDue: (job: JobRecord) => boolean,
    settle: (ended: Transfer) => void,
  ): void {
    this.#followed.set(order.key, { job: job.id, isDue });
    this.transfers.start({ ...order, outlivesEngine: true });
    this.#afterEnd(order.key, (transfer) => {
      this.#followed.delete(order.key);
      const current = this.#cluster.repository.get(job.id);
      if (current && isDue(current)) settle(transfer);
    });
  }

  #afterEnd(id: string, record: (ended: Transfer) => unknown): void {
    this.transfers
      .ended(id)
      .then(record)
      // What could not be stored is still due, and is tried again at the next tick.
      .catch((error: unknown) => console.error('The end of a transfer could not be recorded:', error));
  }
}
