import { type Failure, problem, toFailure } from '../../shared/model/failure.ts';
import { isUnderWay, type Transfer } from '../../shared/model/files.ts';
import type { CodeCluster } from '../code/snapshots.ts';
import { awaitsFetching, refusedUpdate } from '../jobs/repository.ts';
import { hasEnded, lastSubmission } from '../jobs/summary.ts';
import type { JobRecord } from '../store/records.ts';
import type { Order, TransferQueue } from '../transfer/transfer-queue.ts';
import { needsCode } from './job-code.ts';
import { inputsOrder, needsInputs } from './job-inputs.ts';
import { fetchWarnings, outputsOrder } from './job-outputs.ts';

const hasFiles = (job: JobRecord): boolean => job.own?.request.files !== undefined;

/** Uploads jobs' inputs and fetches their outputs. What is due follows from the stored jobs, also after a restart. */
export class JobFiles {
  readonly #cluster: CodeCluster;
  readonly transfers: TransferQueue;
  /** Transfers whose end is yet to be recorded, by id. */
  readonly #followed = new Map<string, { job: number; isDue: (job: JobRecord) => boolean }>();

  constructor(cluster: CodeCluster, transfers: TransferQueue) {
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
    if (job)
      this.#afterEnd(order.key, (ended) => {
        this.#recordWritten(job, order);
        if (job.finished?.fetchWarnings && ended.state === 'done') this.#recordFetch(job, ended);
      });
    return transfer;
  }

  pump(): void {
    const { repository, record } = this.#cluster;
    for (const [id, { job, isDue }] of this.#followed) {
      const [current, transfer] = [repository.get(job), this.transfers.get(id)];
      if (transfer && isUnderWay(transfer) && !(current && isDue(current))) void this.transfers.cancel(id);
    }
    for (const job of repository.where(record.name, hasFiles)) {
      // The inputs go into the folder of its code.
      if (needsInputs(job) && !needsCode(job)) this.#upload(job);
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
    const marks = {};
    try {
      const order = inputsOrder(this.#cluster, job, key, marks);
      this.#follow(job, order, needsInputs, ({ state, failure }) => {
        if (state === 'done')
          this.#cluster.repository.record([{ id: job.id, event: { kind: 'uploaded', marks } }]);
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
    this.#cluster.repository.record([refusedUpdate(job, failure)]);
  }

  #fetch(job: JobRecord): void {
    const { key, request } = job.own!;
    if (this.#followed.has(`${key}-outputs`)) return;
    const { fetchTo, overwrite } = request.files!;
    const { number } = lastSubmission(job);
    const isDue = (now: JobRecord): boolean => awaitsFetching(now) && lastSubmission(now).number === number;
    const order = outputsOrder(
      this.#cluster,
      job,
      `${key}-outputs`,
      fetchTo!,
      overwrite ? 'replace' : 'keep',
    );
    this.#follow(job, order, isDue, (transfer) => this.#recordFetch(job, transfer));
  }

  #recordWritten({ id }: JobRecord, { written }: Order): void {
    if (written?.size)
      this.#cluster.repository.record([
        { id, event: { kind: 'files-fetched', files: Object.fromEntries(written) } },
      ]);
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
      this.#recordWritten(job, order);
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
