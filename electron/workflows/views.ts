// What clients are shown of a plan and of a run.
import { countOf, includesIndex, intersect } from '../../shared/format/ranges.ts';
import { quote } from '../../shared/format/shell.ts';
import {
  type Forecast,
  type Run,
  type RunStep,
  type RunSummary,
  type RunTask,
  type StepForecast,
  type StepJob,
  type TaskState,
} from '../../shared/model/workflow.ts';
import { hasEnded, iso, lastSubmission, publicId, summarize } from '../jobs/summary.ts';
import { type Batch, rowsIn } from './journal.ts';
import {
  awaitsRows,
  outlineOf,
  pathsFor,
  type Plan,
  planDigest,
  type PlannedStep,
  type RowSet,
  rowsOf,
} from './model.ts';
import { needsEngine, type StepProgress, sumOf } from './progress.ts';
import type { WorkflowRun } from './run.ts';

const FAILURES_PER_STEP = 5;
const MAX_JOBS_PER_STEP = 200;

/** Several tasks are in the first of these states that any of them is in. */
const PRECEDENCE: readonly TaskState[] = [
  'running',
  'queued',
  'ready',
  'waiting',
  'failed',
  'cancelled',
  'skipped',
  'succeeded',
];

function stepForecast(sets: RowSet[], step: PlannedStep): StepForecast {
  const outline = outlineOf(sets, step);
  const reused = countOf(step.reused);
  return {
    ...outline,
    cached: reused === outline.tasks,
    reused,
    reasons: step.reasons,
    isProjectUnchanged: step.isProjectUnchanged ?? false,
  };
}

export function forecastOf(plan: Plan): Forecast {
  const { name, cluster, steps, sets, uploads, notices } = plan;
  return {
    digest: planDigest(plan),
    name,
    cluster: cluster.cluster,
    folder: cluster.folder,
    steps: steps.map((step) => stepForecast(sets, step)),
    uploads,
    removals: plan.removals ?? [],
    otherChanges: plan.otherChanges ?? null,
    notices,
  };
}

export function taskOf({ plan, journal, progress, jobs }: WorkflowRun, number: number, row: number): RunTask {
  const step = plan.steps[number]!;
  const { states, batches, attempts, endings, because } = progress[number]!;
  const isRow = step.set !== null && !awaitsRows(journal.sets, step);
  const columns = isRow ? journal.sets[step.set!]!.columns : [];
  const cells = rowsOf(journal.sets, step)[row]!;
  const batch = journal.batches[batches[row]! - 1];
  const job = batch && jobs.get(batch.number);
  const { completion, outcome } = endings.get(row) ?? {};
  const state = states[row]!;
  const whyDropped =
    because.size > 0 ? `Not run, because of ${[...because].join(', ')}` : (journal.stop?.reason ?? null);
  const isDropped =
    (state === 'skipped' || state === 'cancelled') && (outcome?.state !== state || because.size > 0);
  const isFiles = isRow && journal.sets[step.set!]!.files !== null;
  return {
    step: step.name,
    row: isRow ? row + 1 : null,
    label: isFiles
      ? cells[0]!
      : columns
          .map((name, column) => `${name}=${cells[column]}`)
          .join(', ')
          .slice(0, 200),
    state,
    cached: includesIndex(step.reused, row + 1),
    attempts: attempts[row]!,
    job: job ? publicId(job) : null,
    jobTask: job && isRow ? countOf(intersect(batch.rows, [[1, row + 1]])) : null,
    reason: journal.faults.get(number) ?? (isDropped ? whyDropped : (outcome?.reason ?? null)),
    command:
      step.command &&
      [...columns.map((name, column) => `${name}=${quote(cells[column]!)};`), step.command].join(' '),
    outputs: step.set === null || isRow ? pathsFor(step.outputs, cells) : [],
    reusedFrom: null,
    host: completion?.host ?? null,
    exitCode: outcome?.exitCode ?? null,
    logPath: completion?.logPath ?? null,
    logTail: completion?.logTail ?? null,
  };
}

export function rowsInState({ states }: StepProgress, state: TaskState | undefined): number[] {
  return [...states.keys()].filter((row) => (state ?? states[row]) === states[row]);
}

function stepJob({ journal, jobs }: WorkflowRun, { states, batches }: StepProgress, batch: Batch): StepJob {
  const job = jobs.get(batch.number);
  const rows = rowsIn(batch);
  // A row that has gone in again failed here.
  const seen = new Set(rows.map((row) => (batches[row] === batch.number ? states[row] : 'failed')));
  const [completion] = journal.completions.get(batch.number)!;
  const { startedAt, endedAt } = job
    ? summarize(job)
    : { startedAt: iso(batch.at), endedAt: iso(completion?.at) };
  const state = PRECEDENCE.find((candidate) => seen.has(candidate))!;
  return {
    id: job ? publicId(job) : null,
    state,
    tasks: rows.length,
    submittedAt: iso(batch.at)!,
    startedAt: job || state !== 'queued' ? startedAt : null,
    endedAt,
  };
}

function stepsOf(run: WorkflowRun): RunStep[] {
  const batchesOf = Map.groupBy(
    run.journal.batches.flatMap((batch) => batch.steps.map((step) => ({ step, batch }))),
    ({ step }) => step,
  );
  return run.plan.steps.map((step, number) => {
    const own = run.progress[number]!;
    return {
      ...stepForecast(run.journal.sets, step),
      state: PRECEDENCE.find((state) => own.counts[state] > 0)!,
      counts: own.counts,
      because: [...own.because],
      needsJobdeck: needsEngine(step, own),
      jobs: (batchesOf.get(number) ?? [])
        .slice(-MAX_JOBS_PER_STEP)
        .map(({ batch }) => stepJob(run, own, batch)),
    };
  });
}

/** The scheduler has every job that it can be given. */
function isFullySubmitted(run: WorkflowRun): boolean {
  const { plan, journal, progress, jobs } = run;
  const isDetached = ({ steps }: Batch): boolean => plan.steps[steps[0]!]!.isHandedOver;
  return (
    journal.isPrepared &&
    plan.steps.every(
      ({ isHandedOver: isMeant }, number) => !isMeant || progress[number]!.counts.ready === 0,
    ) &&
    !run.unsent.some(isDetached) &&
    journal.batches.filter(isDetached).every(({ number }) => {
      const job = jobs.get(number);
      return !job || hasEnded(job) || lastSubmission(job).phase === 'accepted';
    })
  );
}

function reasonOf(run: WorkflowRun): string | null {
  const { journal, plan, jobs } = run;
  if (journal.stop || journal.end) return journal.stop?.reason ?? null;
  if (run.trouble) return run.trouble;
  if (!journal.isPrepared) return plan.uploads.length > 0 ? 'Uploading its files' : 'Preparing its folder';
  const live = Array.from(jobs.values(), summarize);
  const stuck =
    live.find(
      (job) => job.state === 'blocked' || job.needsDecision || (job.state === 'held' && !journal.isPaused),
    ) ??
    (live.some(({ state }) => state === 'running')
      ? undefined
      : live.find((job) => job.state === 'waiting' && job.reason && !job.startedAt));
  return stuck ? `${stuck.id} (${stuck.name}): ${stuck.reason ?? stuck.state}` : null;
}

export function summaryOf(run: WorkflowRun): RunSummary {
  const { plan, journal } = run;
  return {
    id: run.publicId,
    name: plan.name,
    path: plan.options.path,
    cluster: plan.cluster.cluster,
    state: journal.end?.state ?? (journal.isPaused && !journal.stop ? 'paused' : 'running'),
    reason: reasonOf(run),
    detached: plan.options.detach,
    handedOver: plan.options.detach && isFullySubmitted(run),
    startedAt: iso(plan.mark)!,
    endedAt: iso(journal.end?.at),
    counts: sumOf(run.progress),
    reused: plan.steps.reduce((sum, step) => sum + countOf(step.reused), 0),
  };
}

export function viewOf(run: WorkflowRun, revision: number): Run {
  const failures = run.progress.flatMap((own, number) =>
    own.counts.failed === 0
      ? []
      : rowsInState(own, 'failed')
          .slice(0, FAILURES_PER_STEP)
          .map((row) => taskOf(run, number, row)),
  );
  return {
    ...summaryOf(run),
    folder: run.plan.cluster.folder,
    steps: stepsOf(run),
    failures,
    otherChanges: run.plan.otherChanges ?? null,
    notices: [...run.plan.notices, ...run.journal.notices],
    revision,
  };
}
