// A log that is appended to also holds what earlier runs wrote, which says nothing about this one's failure.
import { soleIndex } from '../../shared/format/ranges.ts';
import { commandLine, withoutComments } from '../../shared/format/shell.ts';
import { type ClusterContext, logPath, recordFile, submissionDirectory } from '../jobs/cluster-context.ts';
import type { Part } from '../jobs/summary.ts';
import { hasOwnName } from '../logs/later-writes.ts';
import type { JobRecord } from '../store/records.ts';
import functions from './log-starts.sh?raw';

/** In bytes. */
export type LogStarts = Record<'stdout' | 'stderr', number>;

/** In a log of its own, what comes before a first run's script is the scheduler's, and may be the cause. */
function mayFollowOthers(cluster: ClusterContext, job: JobRecord, part: Part): boolean {
  const { submission, task } = part;
  if (!job.own || !task) return false;
  if (submission.retries > 0 || task.earlierAttempts.length > 0) return true;
  return (['stdout', 'stderr'] as const).some((stream) => {
    const path = logPath(cluster, submission, task, stream);
    return path !== null && !hasOwnName(job, part, path);
  });
}

/** For each part, where its last run's own output begins, as its wrapper noted. */
export async function logStartsOf(
  cluster: ClusterContext,
  job: JobRecord,
  parts: Part[],
): Promise<LogStarts[]> {
  const asked = parts.filter((part) => mayFollowOthers(cluster, job, part));
  const calls = asked.map(({ submission, indexes }) => {
    const directory = submissionDirectory(job.own!.folder, submission);
    return commandLine(['jd_log_starts', recordFile(directory, soleIndex(indexes))]);
  });
  const script = [withoutComments(functions), ...calls].join('\n');
  const output =
    asked.length > 0
      ? await cluster.link.run({ purpose: 'Read where failed runs begin in their logs', script })
      : null;
  const lines = output?.stdout.split('\n') ?? [];
  return parts.map((part) => {
    const [stdout, stderr] = (lines[asked.indexOf(part)] ?? '').split(' ').map(Number);
    return { stdout: stdout || 0, stderr: stderr || 0 };
  });
}
