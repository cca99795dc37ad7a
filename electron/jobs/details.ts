import {
  type Attempt,
  isFinal,
  type JobDetails,
  MAX_LISTED_TASKS,
  type Task,
} from '../../shared/model/job.ts';
import { measurementsOf } from '../../shared/model/measurements.ts';
import { formatRanges, intersect, soleIndex } from '../../shared/format/ranges.ts';
import type { JobRecord } from '../store/records.ts';
import {
  asOfNow,
  continuationOf,
  iso,
  lastSubmission,
  type Part,
  partsOf,
  partsOfSubmission,
  summarize,
} from './summary.ts';
import { totalSecondsByTask } from './consumption.ts';
import { earlierAttemptsOf } from './earlier-attempts.ts';
import { secondsOf } from './run-stretches.ts';
import { versionsOf } from './versions.ts';

const MAX_LISTED_ATTEMPTS = 200;

/** Oldest first within each submission, each with the part whose log it wrote. */
export function earlierRuns(job: JobRecord): { attempt: Attempt; part: Part }[] {
  const repeats = job.submissions.filter(({ retries }) => retries > 0);
  const runs = job.submissions.flatMap((submission) =>
    partsOfSubmission(job, submission).flatMap((part) => {
      const { task, status, indexes } = part;
      if (!task) return [];
      const wasRetried = repeats.some(
        (later) =>
          later.number > submission.number &&
          (!indexes || intersect(indexes, later.indexes ?? []).length > 0),
      );
      return [
        ...earlierAttemptsOf(task).map((run) => ({
          ...run,
          elapsedSeconds: secondsOf(run),
        })),
        ...(wasRetried ? [{ ...status, outcome: status.reason ?? status.state }] : []),
      ].map((run) => ({ run, part }));
    }),
  );
  return runs.map(({ run: { startedAt, endedAt, elapsedSeconds, hosts, outcome }, part }, position) => ({
    part,
    attempt: {
      number: position + 1,
      schedulerId: part.submission.schedulerId,
      startedAt: iso(startedAt),
      endedAt: iso(endedAt),
      elapsedSeconds,
      hosts,
      outcome: part.indexes ? `Task ${formatRanges(part.indexes)}: ${outcome}` : outcome,
    },
  }));
}

function interest({ status }: Part): number {
  if (status.state === 'succeeded') return 2;
  return isFinal(status.state) ? 0 : 1;
}

const totals = new WeakMap<JobRecord, Map<number | null, number>>();

function totalSecondsOf(job: JobRecord, { indexes }: Part): number | null {
  if (!totals.has(job))
    totals.set(
      job,
      totalSecondsByTask(job.submissions.flatMap((submission) => partsOfSubmission(job, submission))),
    );
  return totals.get(job)!.get(soleIndex(indexes)) ?? null;
}

export function taskOf(job: JobRecord, part: Part): Task {
  const { indexes, status, submission } = part;
  const { state, reason, exitCode, hosts, elapsedSeconds, runningSince } = status;
  return {
    indexes: formatRanges(indexes ?? []),
    index: soleIndex(indexes),
    schedulerId: submission.schedulerId,
    state,
    reason,
    exitCode,
    hosts,
    elapsedSeconds,
    totalSeconds: totalSecondsOf(job, part),
    runningSince: iso(runningSince),
    continuation: continuationOf([part], submission),
    ...measurementsOf(status),
  };
}

function listTasks(job: JobRecord): Task[] {
  return partsOf(job)
    .filter(({ indexes }) => indexes)
    .toSorted((a, b) => interest(a) - interest(b) || a.indexes![0]![0] - b.indexes![0]![0])
    .slice(0, MAX_LISTED_TASKS)
    .map((part) => taskOf(job, part));
}

export function detailsOf(job: JobRecord): JobDetails {
  const { sent } = job.submissions.findLast((submission) => submission.sent) ?? {};
  const last = lastSubmission(job);
  const request = job.own?.request ?? null;
  return {
    ...asOfNow(summarize(job)),
    request: request?.sweep ? { ...request, sweep: { ...request.sweep, rows: [] } } : request,
    versions: versionsOf(job).map(({ name, snapshot = null }) => ({ name, snapshot })),
    results: job.results,
    folder: job.own?.folder ?? null,
    command: sent?.command ?? null,
    wrapper: sent?.wrapper ?? null,
    refusal: last.refusal,
    earlierAttempts: earlierRuns(job)
      .slice(-MAX_LISTED_ATTEMPTS)
      .map(({ attempt }) => attempt),
    tasks: listTasks(job),
    hasSeparateStderr: Boolean(last.description.logs?.stderr),
  };
}
