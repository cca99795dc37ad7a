// Derives what users see of a run.
import { posix } from 'node:path';
import { plural } from '../../shared/format/words.ts';
import { isFailure, isFinal, isWaiting, type Job, type JobState } from '../../shared/model/job.ts';
import { countIn, type Pipeline, type StateCounts, TOOL_LABELS } from '../../shared/model/pipeline.ts';
import { iso, publicId } from '../jobs/summary.ts';
import { PAUSE_MS, type Run } from './run.ts';
import { countsOf, stepsOf, sumOf, triesOf } from './steps.ts';
import { hasLog } from './tool-logs.ts';

/** A log may rest for longer than a queue, while the tool runs a step by itself. */
const LOG_PAUSE_MS = 30 * 60_000;

type Verdict = [state: JobState, reason: string | null];

const HEAD_ENDINGS: Partial<Record<JobState, string>> = {
  failed: 'Its head job failed',
  timed_out: 'Its head job ran out of time',
  out_of_memory: 'Its head job ran out of memory',
  cancelled: 'Its head job was cancelled',
};

function unseenIn({ record, members }: Run): number {
  const named = members.values().reduce((sum, { facts }) => sum + Number(facts.proof === 'log'), 0);
  return Math.max(0, (record.log?.submitted ?? 0) - named);
}

function whileLive({ members, live }: Run, counts: StateCounts, head: Job | null): Verdict {
  const reason = (head && HEAD_ENDINGS[head.state]) ?? null;
  if (head?.state === 'running' || countIn(counts, (state) => !isWaiting(state)) > 0)
    return ['running', reason];
  const first = members.get(live.values().next().value!)!.job;
  return [first.state, reason ?? first.reason];
}

/** By its jobs alone, which for a guess cannot show that the whole run has succeeded. */
function byJobs(run: Run, counts: StateCounts, isComplete: boolean): Verdict {
  const [total, failed] = [countIn(counts), countIn(counts, isFailure)];
  if (isComplete && run.members.size === 1) {
    const { state, reason } = run.members.values().next().value!.job;
    return [state, reason];
  }
  // Dask's workers run until their client cancels them or their time is up.
  const bad = run.record.tool === 'dask' ? failed - (counts.timed_out ?? 0) : failed;
  if (bad > 0) return ['failed', `${bad.toLocaleString('en')} of ${plural(total, 'job')} failed`];
  if (isComplete)
    return [counts.cancelled ? 'cancelled' : counts.succeeded === total ? 'succeeded' : 'unknown', null];
  const what = counts.succeeded === total ? 'All of its jobs succeeded' : 'None of its jobs is left';
  const lack = run.record.log ? 'its log has no end' : 'nothing says whether the run was complete';
  return ['unknown', `${what}, but ${lack}`];
}

/** `head` is the job that is known to run the tool. */
function verdictOf(run: Run, counts: StateCounts, head: Job | null, now: number): Verdict {
  const { tool, log, cancel, redoneBy, toldEnd } = run.record;
  if (run.live.size > 0) return whileLive(run, counts, head);
  const [ending, failed] = [log?.ending, countIn(counts, isFailure)];
  if (ending?.state === 'succeeded') {
    // The retry of a failed job may be among those that were never seen.
    if (failed === 0 || unseenIn(run) > 0) return ['succeeded', null];
    // With --immediate-submit, Snakemake counts a job as done once it is submitted.
    return tool === 'nextflow'
      ? ['succeeded', `Nextflow ignored ${plural(failed, 'failed job')}`]
      : byJobs(run, counts, false);
  }
  const isOutlived = head !== null && run.isOutlivedBy(head);
  // The same signal stops the tool for a cancel and for a time limit. Only its head's end tells which.
  const awaitsHead = !ending || ending.state === 'cancelled';
  if (head && !isFinal(head.state) && awaitsHead && !isOutlived) return ['running', null];
  if (cancel) return ['cancelled', 'Cancelled from Jobdeck'];
  if (ending?.state === 'failed') return [ending.state, ending.reason];
  if (isOutlived) return [toldEnd ?? 'unknown', 'Its head job was stopped, and has started again'];
  const headEnding = head && HEAD_ENDINGS[head.state];
  if (headEnding) return [head.state, headEnding];
  if (ending) return [ending.state, ending.reason];
  if (redoneBy) return ['unknown', `Its log has no end, and ${redoneBy} has since redone its work`];
  if (!run.isGuess && !hasLog(tool)) return byJobs(run, counts, true);
  if (head || now - run.activeAt > (log ? LOG_PAUSE_MS : PAUSE_MS[tool])) return byJobs(run, counts, false);
  return log
    ? ['running', `No job is in the queue, and ${TOOL_LABELS[tool]} has logged no end`]
    : ['finishing', 'No job is in the queue, but more may follow'];
}

function nameOf({ record: { tool, folder, log }, members }: Run): string {
  const first = members.values().next().value!.job;
  if (log?.name) return log.name;
  if ((tool === 'submitit' || tool === 'hydra') && first.name !== 'submitit') return first.name;
  const telling = tool === 'nextflow' ? folder?.replace(/\/work$/, '') : (first.workdir ?? folder);
  return posix.basename(log ? folder! : (telling ?? '')) || 'run';
}

/** `headJob` is the job that the record names as its head, if that still exists. */
export function summarizeRun(run: Run, headJob: Job | null, now: number): Pipeline {
  const { cluster, tool, folder, log, head, isGrouped, cancel } = run.record;
  const tries = triesOf(run);
  const [counts, steps] = [countsOf(tries.standing), stepsOf(run, tries)];
  const [state, reason] = verdictOf(run, counts, head?.isGuess ? null : headJob, now);
  const withLocal = sumOf(steps.map((step) => step.counts));
  const total = log?.progress?.total ?? countIn(counts);
  // The log is late to count a job, and never does once the tool has been killed.
  const done = Math.min(total, Math.max(log?.progress?.done ?? 0, withLocal.succeeded ?? 0));
  const hours = tries.all.flatMap(({ job }) => job.cpuHours ?? []);

  return {
    id: run.id,
    cluster,
    tool,
    name: nameOf(run),
    folder,
    state,
    reason,
    isGuess: run.isGuess,
    isGrouped,
    cancelRequested: cancel !== null && !isFinal(state),
    head: head && headJob && { id: publicId({ id: head.job }), isGuess: head.isGuess },
    log: log?.path ?? null,
    progress: { done, total },
    counts: withLocal,
    unseenJobs: isFinal(state) ? unseenIn(run) : 0,
    submittedAt: tries.all[0]!.job.submittedAt,
    endedAt: isFinal(state) ? iso(run.lastEndedAt || null) : null,
    cpuHours: hours.length > 0 ? hours.reduce((sum, more) => sum + more) : null,
    steps,
  };
}
