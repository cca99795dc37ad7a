import type { SchedulerInfo } from '../../shared/model/cluster.ts';
import { isFinal, type Job, type JobChange, type JobState } from '../../shared/model/job.ts';

const NOT_STARTED: JobState[] = ['queued', 'held', 'blocked'];

/** What a user may change of this job. Only an administrator can give a running one more time. */
export function changesOf(job: Job, scheduler: SchedulerInfo | undefined): (keyof JobChange)[] {
  if (!scheduler || job.schedulerId === null || isFinal(job.state) || job.cancelRequested) return [];
  return scheduler.changes.filter((change) =>
    change === 'throttle' ? job.taskCounts !== null : NOT_STARTED.includes(job.state),
  );
}
