// The transfer that takes a job's inputs to its working folder.
import { posix } from 'node:path';
import { problem } from '../../shared/model/failure.ts';
import { isAtOrBelow, nameInFolder, type TransferItem, UPLOADING_REASON } from '../../shared/model/files.ts';
import { someOf } from '../../shared/format/words.ts';
import { hasWaiting } from '../../shared/model/job.ts';
import type { CodeCluster } from '../code/snapshots.ts';
import { isLive, lastSubmission, publicId, summarize } from '../jobs/summary.ts';
import type { JobRecord } from '../store/records.ts';
import type { Order } from '../transfer/transfer-queue.ts';
import { inSnapshot } from './in-snapshot.ts';
import { type Own, prepareFirst } from './prepare.ts';

/** A rerun uploads only what never got there, or what it is asked to: the first run may have changed its inputs. */
export function needsInputs(job: JobRecord): boolean {
  return (
    Boolean(job.own?.request.files?.inputs.length) && !job.uploaded && lastSubmission(job).phase === 'waiting'
  );
}

/** Why a job cannot be submitted yet, as far as its inputs go. */
export function inputsReason(job: JobRecord): string | null {
  return needsInputs(job) ? UPLOADING_REASON : null;
}

function isYetToStart(job: JobRecord): boolean {
  const summary = summarize(job);
  return hasWaiting(summary) || summary.state === 'submitting' || summary.state === 'unconfirmed';
}

/** A job reads its inputs when it starts, so until then no other may replace them. `paths` are on the cluster. */
function refuseInputsInUse({ repository, record }: CodeCluster, job: JobRecord, paths: string[]): void {
  for (const other of repository.where(record.name, isLive)) {
    if (!other.uploaded || other.id === job.id || !isYetToStart(other)) continue;
    const workdir = lastSubmission(other).description.workdir ?? '/';
    const inputs = other.own!.request.files!.inputs.map((item) =>
      item.contents ? workdir : posix.join(workdir, nameInFolder(item)),
    );
    const inUse = paths.filter((path) => inputs.some((input) => isAtOrBelow(path, input)));
    if (inUse.length > 0)
      throw problem(
        'refused',
        `${publicId(other)} has not started yet, and would run with the new ${someOf(inUse.map((path) => posix.relative(workdir, path)))}.`,
        `Give each job its own copy of the project (--code), choose another working folder, or wait for ${publicId(other)} to start.`,
      );
  }
}

/** With a snapshot, an input below a link goes to the project's lasting folder, and any other to the job's own. */
function placed({ request, code }: Own, workdir: string, item: TransferItem): TransferItem {
  if (!request.code || !code) return item;
  const name = nameInFolder(item);
  const fromTop = inSnapshot(request.code, name);
  const isLasting = request.code.links.some((link) => isAtOrBelow(fromTop, link));
  return { ...item, to: isLasting ? fromTop : posix.join(posix.relative(code.place.project, workdir), name) };
}

/** `marks` is filled as the inputs are looked at. Throws for a request that cannot be submitted. */
export function inputsOrder(
  cluster: CodeCluster,
  job: JobRecord,
  key: string,
  marks: Record<string, string | null>,
): Order {
  const own = job.own!;
  const { inputs, overwrite } = own.request.files!;
  const { staleInputs } = job;
  const fetched = Object.keys(job.fetchedFiles ?? {});
  const items = inputs.filter(({ from }) => staleInputs?.includes(from) ?? true);
  const { workdir, submitFrom } = prepareFirst(cluster, own);
  return {
    key,
    direction: 'upload',
    job: publicId(job),
    items,
    async findItems() {
      Object.assign(marks, await cluster.snapshots.marksOf(cluster, items, fetched));
      return (await cluster.snapshots.withContents(cluster, items, fetched)).map((item) =>
        placed(own, workdir, item),
      );
    },
    folder: own.code?.place.project ?? workdir,
    createFolder: own.request.createWorkdir || (submitFrom.create && submitFrom.path === workdir),
    existing: overwrite || staleInputs ? 'replace' : 'refuse',
    beforeReplacing: (paths) => refuseInputsInUse(cluster, job, paths),
  };
}
