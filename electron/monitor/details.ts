import { type Attempt, isFinal, type JobDetails, MAX_LISTED_TASKS, type Task } from '../../shared/job.ts';
import { formatRanges, intersect, soleIndex } from '../../shared/ranges.ts';
import type { JobRecord } from '../store/records.ts';
import { asOfNow, iso, lastSubmission, type Part, partsOf, partsOfSubmission, summarize } from './summary.ts';

const MAX_LISTED_ATTEMPTS = 200;

function earlierAttempts(job: JobRecord): Attempt[] {
  const attempts = job.submissions.flatMap((submission) =>
    partsOfSubmission(job, submission).flatMap(({ task, status, indexes }) => {
      if (!task) return [];
      const wasRetried = job.submissions.some(
        (later) =>
          later.number > submission.number &&
          (!indexes || intersect(indexes, later.indexes ?? []).length > 0),
      );
      const runs = [
        ...task.earlierAttempts,
        ...(wasRetried ? [{ ...status, outcome: status.reason ?? status.state }] : []),
      ];
      return runs.map(({ startedAt, endedAt, hosts, outcome }) => ({
        schedulerId: submission.schedulerId,
        startedAt: iso(startedAt),
        endedAt: iso(endedAt),
        hosts,
        outcome: indexes ? `Task ${formatRanges(indexes)}: ${outcome}` : outcome,
      }));
    }),
  );
  return attempts.slice(-MAX_LISTED_ATTEMPTS);
}

function interest({ status }: Part): number {
  if (status.state === 'succeeded') return 2;
  return isFinal(status.state) ? 0 : 1;
}

function listTasks(job: JobRecord): Task[] {
  return partsOf(job)
    .toSorted((a, b) => interest(a) - interest(b))
    .slice(0, MAX_LISTED_TASKS)
    .flatMap(({ indexes, status: { state, reason, exitCode, hosts, elapsedSeconds, runningSince } }) =>
      indexes
        ? [
            {
              indexes: formatRanges(indexes),
              index: soleIndex(indexes),
              state,
              reason,
              exitCode,
              hosts,
              elapsedSeconds,
              runningSince: iso(runningSince),
            },
          ]
        : [],
    );
}

export function detailsOf(job: JobRecord): JobDetails {
  const last = lastSubmission(job);
  return {
    ...asOfNow(summarize(job)),
    request: job.own?.request ?? null,
    results: job.results,
    folder: job.own?.folder ?? null,
    command: last.sent?.command ?? null,
    wrapper: last.sent?.wrapper ?? null,
    refusal: last.refusal,
    earlierAttempts: earlierAttempts(job),
    tasks: listTasks(job),
    hasSeparateStderr: Boolean(last.description.logs?.stderr),
  };
}
