// A job that timed out and is then continued starts its new log with the old one, so that it has one log and one set of curves.
import { includesIndex, indexesIn, type Ranges } from '../../shared/format/ranges.ts';
import { type ClusterContext, logPath } from '../jobs/cluster-context.ts';
import { runOf } from '../jobs/runs.ts';
import { lastSubmission, type Part, partsOf } from '../jobs/summary.ts';
import { hasOwnName } from '../logs/later-writes.ts';
import type { JobRecord } from '../store/records.ts';

/** Empty for a file that the new run appends to anyway. */
function pathsToCopy(cluster: ClusterContext, job: JobRecord, part: Part): string[] {
  const paths = (['stdout', 'stderr'] as const).map(
    (stream) => (part.task && logPath(cluster, part.submission, part.task, stream)) ?? '',
  );
  return paths.map((path, at) => (paths.indexOf(path) === at && hasOwnName(job, part, path) ? path : ''));
}

/** The file that `jd_copy_earlier_logs` reads, for these tasks of the job's last submission. */
export function earlierLogsFile(cluster: ClusterContext, job: JobRecord, indexes: Ranges | null): string {
  const { resources, retries } = lastSubmission(job);
  const submissions = job.submissions.filter((earlier) => earlier.retries < retries);
  if (!resources.maxParts || submissions.length === 0) return '';
  return partsOf({ ...job, submissions })
    .filter(({ status }) => status.state === 'timed_out')
    .flatMap((part) =>
      (part.indexes ? indexesIn(part.indexes) : [null])
        .filter((task) => task === null || includesIndex(indexes ?? [], task))
        .map((task) => [task ?? '-', ...pathsToCopy(cluster, job, runOf(job, part, task).part)]),
    )
    .map((cells) => `${cells.join('\x1f')}\n`)
    .join('');
}
