// The transfer that brings a job's declared outputs to this computer.
import { posix } from 'node:path';
import { quote, withoutComments } from '../../shared/format/shell.ts';
import { type Existing, staysInside, type Transfer, type TransferItem } from '../../shared/model/files.ts';
import { someOf } from '../../shared/format/words.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { declaredOutputs, type OutputPath } from '../jobs/outputs.ts';
import { lastSubmission, publicId } from '../jobs/summary.ts';
import type { JobRecord } from '../store/records.ts';
import { computerPath } from '../transfer/listing.ts';
import type { Order } from '../transfer/transfer-queue.ts';
import functions from './matching-files.sh?raw';

async function pathsMatching({ link }: ClusterContext, outputs: OutputPath[]): Promise<string[]> {
  const { patterns = [], plain = [] } = Object.groupBy(outputs, ({ hasWildcards }) =>
    hasWildcards ? 'patterns' : 'plain',
  );
  const paths = plain.map(({ path }) => path);
  if (patterns.length === 0) return paths;
  const { stdout } = await link.run({
    purpose: 'List the outputs that match a pattern',
    script:
      withoutComments(functions) +
      patterns.map(({ path, word }) => `jd_matching ${quote(path)} ${word}`).join('\n'),
    timeoutSeconds: 120,
    maxBytes: 64 * 1024 * 1024,
  });
  return [...paths, ...stdout.split('\0').slice(0, -1)];
}

/** Each output keeps its path below the working folder. */
export function outputsOrder(
  cluster: ClusterContext,
  job: JobRecord,
  key: string,
  folder: string,
  existing: Existing,
): Order {
  const workdir = lastSubmission(job).description.workdir ?? '/';
  const itemOf = (from: string): TransferItem => {
    const inside = posix.relative(workdir, from);
    return { from, to: staysInside(inside) ? inside : undefined };
  };
  return {
    key,
    direction: 'download',
    job: publicId(job),
    items: job.own!.request.outputs.map((path) => itemOf(posix.resolve(workdir, path))),
    findItems: async () => (await pathsMatching(cluster, declaredOutputs(cluster, job).flat())).map(itemOf),
    folder: computerPath(folder),
    createFolder: true,
    existing,
    mayBeMissing: true,
    written: new Map(Object.entries(job.fetchedFiles ?? {})),
  };
}

export function fetchWarnings({
  state,
  failure,
  folder,
  conflicts,
  conflictNames,
  notes,
}: Transfer): string[] {
  if (state === 'cancelled') return ['Fetching its outputs was cancelled.'];
  if (failure) return [`Its outputs were not all fetched. ${failure.message} ${failure.nextStep}`];
  const kept = `Not fetched, as ${folder} already has a different one: ${someOf(conflictNames, conflicts)}.`;
  return [...(conflicts > 0 ? [kept] : []), ...notes];
}
