// A job that timed out and is then continued starts its new log with the old one, so that it has one log and one set of curves.
import { indexesIn, intersect, type Ranges } from '../../shared/format/ranges.ts';
import { type ClusterContext, logPath } from '../jobs/cluster-context.ts';
import { hasBegun, runOf } from '../jobs/runs.ts';
import { lastSubmission, type Part, partsOfSubmission } from '../jobs/summary.ts';
import { hasOwnName } from '../logs/later-writes.ts';
import type { JobRecord } from '../store/records.ts';

/** Empty for a file that the new run appends to anyway. */
function pathsToCopy(cluster: ClusterContext, job: JobRecord, part: Part): string[] {
  const paths = (['stdout', 'stderr'] as const).map(
    (stream) => (part.task && logPath(cluster, part.submission, part.task, stream)) ?? '',
  );
  return paths.map((path, at) => (paths.indexOf(path) === at && hasOwnName(job, part, path) ? path : ''));
}

/** By task, or null outside arrays. A submission that was cancelled while it waited has no log to go on from. */
function lastStarted(job: JobRecord, indexes: Ranges | null): Map<number | null, Part> {
  const parts = job.submissions.flatMap((submission) => partsOfSubmission(job, submission)).filter(hasBegun);
  return new Map(
    parts.flatMap((part) =>
      (part.indexes ? indexesIn(intersect(part.indexes, indexes ?? [])) : [null]).map(
        (task) => [task, runOf(job, part, task).part] as const,
      ),
    ),
  );
}

/** The file that `jd_copy_earlier_logs` reads, for these tasks of the job's last submission. */
export function earlierLogsFile(cluster: ClusterContext, job: JobRecord, indexes: Ranges | null): string {
  const { resources, retries } = lastSubmission(job);
  if (!resources.maxParts || retries === 0) return '';
  return [...lastStarted(job, indexes)]
    .filter(([, { status }]) => status.state === 'timed_out')
    .map(([task, part]) => `${[task ?? '-', ...pathsToCopy(cluster, job, part)].join('\x1f')}\n`)
    .join('');
}
