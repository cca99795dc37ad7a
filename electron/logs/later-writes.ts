// A log whose name is not its job's own, such as `run.log`, may since have been written by another job.
import { isFinal } from '../../shared/model/job.ts';
import { withoutComments } from '../../shared/format/shell.ts';
import { type ClusterContext, toolLogOf } from '../jobs/cluster-context.ts';
import { lastSubmission, type Part, summarize } from '../jobs/summary.ts';
import type { JobRecord } from '../store/records.ts';
import source from './later-writes.sh?raw';

export const LATER_WRITES_FUNCTION = withoutComments(source);

/** A log may be delivered after its job's end, and the file server's clock may run ahead. */
const LEAST_LAG_SECONDS = 60;
/** A job's end is known to the second. */
const ROUNDING_SECONDS = 2;

export function hasOwnName(job: JobRecord, { submission, task }: Part, path: string): boolean {
  if (path === toolLogOf(submission, task)) return true;
  return [submission.schedulerId, task?.sighting?.taskId, job.own?.key].some(
    (id) => id && new RegExp(`(?<!\\d)0*${id}(?!\\d)`).test(path),
  );
}

function startsOfNamesakes({ repository }: ClusterContext, job: JobRecord): number[] {
  const { name, workdir } = lastSubmission(job).description;
  return repository.recent(job.cluster).flatMap((other) => {
    const { description } = lastSubmission(other);
    const isNamesake = other.id !== job.id && description.name === name && description.workdir === workdir;
    const startedAt = isNamesake && summarize(other).startedAt;
    return startedAt ? Date.parse(startedAt) / 1000 : [];
  });
}

/** Gives the second from which a change to a log is not this job's, for `jd_is_later`. It is empty where none is suspect. */
export function laterWritesTo(cluster: ClusterContext, job: JobRecord): (part: Part, path: string) => string {
  let starts: number[] | undefined;
  return (part, path) => {
    const { state, endedAt } = part.status;
    if (!isFinal(state) || !endedAt || part.submission.logSource === 'user' || hasOwnName(job, part, path))
      return '';
    const end = Math.floor(endedAt / 1000);
    starts ??= startsOfNamesakes(cluster, job);
    const from = starts.reduce(
      (earliest, start) => (start >= end ? Math.min(earliest, start) : earliest),
      end + Math.max(LEAST_LAG_SECONDS, cluster.record.settings.lagSeconds),
    );
    return String(Math.floor(Math.max(from, end + ROUNDING_SECONDS)));
  };
}
