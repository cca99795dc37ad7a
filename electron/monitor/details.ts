import { type Attempt, isFinal, type JobDetails, MAX_LISTED_TASKS, type Task } from '../../shared/job.ts';
import { formatRanges, intersect, soleIndex } from '../../shared/ranges.ts';
import type { JobRecord } from '../store/records.ts';
import { asOfNow, iso, lastSubmission, type Part, partsOf, partsOfSubmission, summarize } from './summary.ts';

const MAX_LISTED_ATTEMPTS = 200;

function earlierAttempts(job: JobRecord): Attempt[] {
  const repeats = job.submissions.filter(({ retries }) => retries > 0);
  const attempts = job.submissions.flatMap((submission) =>
    partsOfSubmission(job, submission).flatMap(({ task, status, indexes }) => {
      if (!task) return [];
      const wasRetried = repeats.some(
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

export function taskOf({ indexes, status, submission }: Part): Task {
  const { state, reason, exitCode, hosts, elapsedSeconds, runningSince, cpuSeconds, peakMemoryMb } = status;
  return {
    indexes: formatRanges(indexes ?? []),
    index: soleIndex(indexes),
    schedulerId: submission.schedulerId,
    state,
    reason,
    exitCode,
    hosts,
    elapsedSeconds,
    runningSince: iso(runningSince),
    cpuSeconds,
    peakMemoryMb,
  };
}

function listTasks(job: JobRecord): Task[] {
  return partsOf(job)
    .filter(({ indexes }) => indexes)
    .toSorted((a, b) => interest(a) - interest(b) || a.indexes![0]![0] - b.indexes![0]![0])
    .slice(0, MAX_LISTED_TASKS)
    .map(taskOf);
}

export function detailsOf(job: JobRecord): JobDetails {
  const { sent } = job.submissions.findLast((submission) => submission.sent) ?? {};
  const last = lastSubmission(job);
  const request = job.own?.request ?? null;
  return {
    ...asOfNow(summarize(job)),
    request: request?.sweep ? { ...request, sweep: { ...request.sweep, rows: [] } } : request,
    results: job.results,
    folder: job.own?.folder ?? null,
    command: sent?.command ?? null,
    wrapper: sent?.wrapper ?? null,
    refusal: last.refusal,
    earlierAttempts: earlierAttempts(job),
    tasks: listTasks(job),
    hasSeparateStderr: Boolean(last.description.logs?.stderr),
  };
}
