import PQueue from 'p-queue';
import { CODE_TRANSFER_ENDING, SENDING_CODE_REASON } from '../../shared/model/code.ts';
import { toFailure } from '../../shared/model/failure.ts';
import { isAtOrBelow, isUnderWay, nameInFolder } from '../../shared/model/files.ts';
import { ClusterStore } from '../code/cluster-store.ts';
import type { CodeCluster, Snapshots } from '../code/snapshots.ts';
import { awaitsSharing, refusedUpdate } from '../jobs/repository.ts';
import { isLive, lastSubmission, publicId } from '../jobs/summary.ts';
import type { JobRecord } from '../store/records.ts';
import { inSnapshot } from './in-snapshot.ts';
import { prepare } from './prepare.ts';
import { placementWarnings } from './placement-warnings.ts';

export function needsCode(job: JobRecord): boolean {
  return job.own?.code !== undefined && !job.codeState && lastSubmission(job).phase === 'waiting';
}

/** Why a job cannot be submitted yet, as far as its code goes. */
export function codeReason(job: JobRecord): string | null {
  return needsCode(job) ? SENDING_CODE_REASON : null;
}

const hasCodeWork = (job: JobRecord): boolean => needsCode(job) || awaitsSharing(job);
const transferKey = (job: JobRecord): string => job.own!.key + CODE_TRANSFER_ENDING;

/** Lays out jobs' snapshots on the cluster, and saves space once they have ended. What is due follows from the stored jobs. */
export class JobCode {
  readonly #cluster: CodeCluster;
  readonly #snapshots: Snapshots;
  /** By project. One at a time, so that what two jobs have in common travels once. */
  readonly #placing = new Map<string, PQueue>();
  /** No submission waits for this. */
  readonly #sharing = new PQueue({ concurrency: 1 });
  /** By id, as they were when their work was queued. */
  readonly #busy = new Map<number, JobRecord>();

  constructor(cluster: CodeCluster, snapshots: Snapshots) {
    this.#cluster = cluster;
    this.#snapshots = snapshots;
  }

  /** Call only while the cluster is connected. */
  pump(): void {
    const { repository, record, transfers } = this.#cluster;
    for (const job of this.#busy.values()) {
      const transfer = transfers.get(transferKey(job));
      if (transfer && isUnderWay(transfer) && !this.#stillNeeding(job)) void transfers.cancel(transfer.id);
    }
    for (const job of repository.where(record.name, hasCodeWork)) {
      if (this.#busy.has(job.id)) continue;
      const { project } = job.own!.code!.place;
      const isPlacing = needsCode(job);
      const queue = isPlacing
        ? (this.#placing.get(project) ?? new PQueue({ concurrency: 1 }))
        : this.#sharing;
      if (isPlacing) this.#placing.set(project, queue);
      this.#busy.set(job.id, job);
      queue
        .add(() => (isPlacing ? this.#place(job) : this.#share(job)))
        // What was not recorded is still due, and is tried again at the next tick.
        .catch(
          (error: unknown) =>
            toFailure(error).code === 'unreachable' || console.error('A job’s code:', error),
        )
        .finally(() => this.#busy.delete(job.id));
    }
  }

  /** The job as it is now, if it still waits for the same code. */
  #stillNeeding({ id, own }: JobRecord): JobRecord | null {
    const job = this.#cluster.repository.get(id);
    return job && needsCode(job) && job.own!.code!.snapshot.hash === own!.code!.snapshot.hash ? job : null;
  }

  async #place(job: JobRecord): Promise<void> {
    const { repository } = this.#cluster;
    if (!this.#stillNeeding(job)) return;
    try {
      const warnings = await this.#layOut(job);
      if (this.#stillNeeding(job))
        repository.record([{ id: job.id, event: { kind: 'code-placed', warnings } }]);
    } catch (error) {
      const cause = toFailure(error);
      if (cause.code === 'unreachable') throw error;
      const waiting = this.#stillNeeding(job);
      if (waiting)
        repository.record([
          refusedUpdate(waiting, { ...cause, message: `Its code was not sent. ${cause.message}` }),
        ]);
    }
  }

  /** Returns warnings. */
  async #layOut(job: JobRecord): Promise<string[]> {
    const [cluster, own] = [this.#cluster, job.own!];
    const { request } = own;
    const [code, { snapshot, place }] = [request.code!, own.code!];
    const manifest = await this.#snapshots.manifest(snapshot.hash);
    // An input takes the place of a file of the same name.
    const inputs =
      request.files?.inputs.flatMap((item) => (item.contents ? [] : inSnapshot(code, nameInFolder(item)))) ??
      [];
    const isCode = ({ path }: { path: string }): boolean => !inputs.some((input) => isAtOrBelow(path, input));
    const [files, symlinks] = [manifest.files.filter(isCode), manifest.symlinks.filter(isCode)];
    const submission = lastSubmission(job);
    const { plan } = prepare(cluster, own, submission, { after: [], cancelled: [] });
    // An array's tasks would all be making the copies at once, and a node with a disk of its own cannot make them.
    const isPrivate = Boolean(submission.indexes ?? request.staging ?? plan.isUnshared);
    const placed = await this.#snapshots.layOut(
      cluster,
      code,
      place,
      { files, symlinks, links: code.links, isPrivate },
      { key: transferKey(job), job: publicId(job) },
    );
    return placementWarnings(cluster, job, files, placed);
  }

  async #share({ id }: JobRecord): Promise<void> {
    const { repository, record } = this.#cluster;
    const job = repository.get(id);
    if (!job || !awaitsSharing(job)) return;
    const store = new ClusterStore(this.#cluster, job.own!.code!.place);
    const { workdir } = lastSubmission(job).description;
    const isInUse = repository
      .where(record.name, isLive)
      .some((other) => lastSubmission(other).description.workdir === workdir);
    // It only saves space, so a failure is not worth the user's attention.
    if (!isInUse)
      await store
        .share()
        .catch((error: unknown) => toFailure(error).code === 'unreachable' && Promise.reject(error));
    repository.record([{ id, event: { kind: 'code-shared' } }]);
  }
}
