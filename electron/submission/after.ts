// What a job's `after` list, and the earlier chunks of its own array, mean for its next submission.
import { isFinal, jobNumber } from '../../shared/model/job.ts';
import { countOf } from '../../shared/format/ranges.ts';
import type { JobUpdate } from '../jobs/repository.ts';
import { type ClusterContext, submissionDirectory } from '../jobs/cluster-context.ts';
import { hasEnded, lastSubmission, liveSubmissions, partsOf, publicId, summarize } from '../jobs/summary.ts';
import type { Parent } from '../schedulers/scheduler.ts';
import type { JobRecord, SubmissionRecord } from '../store/records.ts';
import { isLastPollOld } from './parents.ts';

const nameOf = (job: JobRecord): string => `${publicId(job)} (${summarize(job).name})`;

export function parentsOf(
  { repository }: ClusterContext,
  { own }: JobRecord,
  list: 'after' | 'afterEnded' = 'after',
): JobRecord[] {
  return own?.request[list]?.flatMap((id) => repository.get(jobNumber(id)) ?? []) ?? [];
}

function asParent({ own }: JobRecord, submission: SubmissionRecord, needs: Parent['needs']): Parent {
  return {
    schedulerId: submission.schedulerId!,
    needs,
    taskCount: submission.schedulerIndexes && countOf(submission.schedulerIndexes),
    directory: submissionDirectory(own!.folder, submission),
  };
}

/** The scheduler can be left to wait for a parent only if all of it is there, and its first failure is final. */
function schedulerCanWait(
  cluster: ClusterContext,
  child: JobRecord,
  parent: JobRecord,
  needs: Parent['needs'],
): boolean {
  const { dependencies } = cluster.scheduler;
  const { phase, retries, server } = lastSubmission(parent);
  return (
    (dependencies === 'strict' ||
      (dependencies === 'loose' && !child.own?.request.staging && !parent.own?.request.staging)) &&
    parent.own !== null &&
    parent.cluster === child.cluster &&
    server === lastSubmission(child).server &&
    phase === 'accepted' &&
    retries >= (parent.own.request.retry?.times ?? 0) &&
    !parent.stop &&
    !parent.taskStop &&
    !isLastPollOld(cluster) &&
    (needs === 'ended' ||
      partsOf(parent).every(
        ({ status: { state } }) => state === 'succeeded' || (!isFinal(state) && state !== 'finishing'),
      ))
  );
}

/** The dependencies to hand to the scheduler, or why the job must wait with us. */
export function precedence(
  cluster: ClusterContext,
  job: JobRecord,
): { after: Parent[] } | { reason: string } {
  const after: Parent[] = [];
  for (const parent of parentsOf(cluster, job)) {
    if (summarize(parent).state === 'succeeded') continue;
    if (hasEnded(parent) || !schedulerCanWait(cluster, job, parent, 'succeeded'))
      return { reason: `Waiting for ${nameOf(parent)} to succeed` };
    after.push(...liveSubmissions(parent).map((submission) => asParent(parent, submission, 'succeeded')));
  }
  for (const parent of parentsOf(cluster, job, 'afterEnded')) {
    if (hasEnded(parent)) continue;
    if (!schedulerCanWait(cluster, job, parent, 'ended'))
      return { reason: `Waiting for ${nameOf(parent)} to end` };
    after.push(...liveSubmissions(parent).map((submission) => asParent(parent, submission, 'ended')));
  }

  const { throttle } = lastSubmission(job).description;
  const earlier = throttle ? liveSubmissions(job) : [];
  const previous = earlier.at(-1);
  if (!previous || (!previous.schedulerIndexes && earlier.length < throttle!)) return { after };
  // Each chunk has the whole throttle, so it holds only if the chunks take turns.
  return cluster.scheduler.dependencies && previous.schedulerIndexes
    ? { after: [...after, asParent(job, previous, 'ended')] }
    : { reason: `At its limit of ${throttle} running at once` };
}

/** Stops the children of jobs that have ended without success. One that is `unknown` may yet turn out well. */
export function skipUpdates(cluster: ClusterContext, jobs: JobRecord[]): JobUpdate[] {
  return jobs.flatMap((job): JobUpdate[] => {
    const failed =
      job.stop || summarize(job).startedAt
        ? undefined
        : parentsOf(cluster, job).find(
            (parent) => hasEnded(parent) && !['succeeded', 'unknown'].includes(summarize(parent).state),
          );
    return failed
      ? [
          {
            id: job.id,
            event: {
              kind: 'stop',
              state: 'skipped',
              reason: `It needs ${nameOf(failed)}, which did not succeed`,
            },
          },
        ]
      : [];
  });
}
