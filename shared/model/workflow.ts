// What clients see of workflows and their runs. Scripts read this as JSON, so fields may be added but never changed.
import { plural, someOf } from '../format/words.ts';
import type { FileChange } from './code.ts';

export const MAX_WORKFLOW_BYTES = 1024 * 1024;
export const MAX_CHANGED_FILES = 200;

/** A task is a plain step, or one row of a fan-out. `ready` lacks only a free place under `max_jobs`, or a resume. */
export const TASK_STATES = [
  'waiting',
  'ready',
  'queued',
  'running',
  'succeeded',
  'failed',
  'skipped',
  'cancelled',
] as const;
export type TaskState = (typeof TASK_STATES)[number];
export type TaskCounts = Record<TaskState, number>;

export type RunState = 'running' | 'paused' | 'succeeded' | 'failed' | 'cancelled';

export const PLACES = ['cluster', 'login', 'computer'] as const;
export type Where = (typeof PLACES)[number];

export interface WorkflowProblem {
  line: number;
  severity: 'error' | 'warning';
  message: string;
}

export interface StepOutline {
  name: string;
  line: number;
  needs: string[];
  isFanOut: boolean;
  /** Null while the rows are not known. */
  tasks: number | null;
  group: string | null;
  where: Where;
}

export interface WorkflowCheck {
  name: string;
  /** Empty where the file is too broken to tell. */
  steps: StepOutline[];
  problems: WorkflowProblem[];
}

export interface StepForecast extends StepOutline {
  /** All of it is reused. */
  cached: boolean;
  reused: number;
  /** Why tasks would run. */
  reasons: { reason: string; tasks: number }[];
  /** It is known that no file of the project has changed since its reused tasks ran, whether they name it or not. */
  isProjectUnchanged: boolean;
}

/** Files that have changed since reused results were made, and of which Jobdeck cannot tell whether that matters. */
export interface OtherChanges {
  /** The first `MAX_CHANGED_FILES` of `count`. Of a `saved` one it is only known that its time is later. */
  files: { path: string; status: FileChange['status'] | 'saved' }[];
  count: number;
  /** The steps whose results those are. */
  steps: string[];
}

/** What a run would do. */
export interface Forecast {
  /** Give it to the call that starts the run, which then refuses to do anything else. */
  digest: string;
  name: string;
  cluster: string;
  folder: string;
  steps: StepForecast[];
  /** Relative to the workflow's file. */
  uploads: string[];
  /** Files that were sent earlier, and that the project no longer has. */
  removals: string[];
  otherChanges: OtherChanges | null;
  /** Checks that could not be made, and what cannot be handed to the scheduler. */
  notices: string[];
}

/** One job's share of a step. */
export interface StepJob {
  /** Null on the login node. */
  id: string | null;
  state: TaskState;
  tasks: number;
  submittedAt: string;
  startedAt: string | null;
  endedAt: string | null;
}

export interface RunStep extends StepForecast {
  state: TaskState;
  counts: TaskCounts;
  /** The steps whose failure made some of its tasks `skipped`. */
  because: string[];
  jobs: StepJob[];
  /** Some of it is yet to be submitted, or may have to be submitted again. */
  needsJobdeck: boolean;
}

export interface RunTask {
  step: string;
  /** From 1; null for a plain step. */
  row: number | null;
  /** The row's cells, such as `sample=a, lane=2`. */
  label: string;
  state: TaskState;
  cached: boolean;
  attempts: number;
  job: string | null;
  /** Its index in that job, as `jobdeck logs --task` takes it. */
  jobTask: number | null;
  reason: string | null;
  command: string | null;
  /** As declared, relative to the working folder. */
  outputs: string[];
  /** Where a reused task did its work, if Jobdeck still has that run. */
  reusedFrom: { run: string; job: string; jobTask: number | null } | null;
  host: string | null;
  exitCode: number | null;
  logPath: string | null;
  /** Kept for tasks that failed, and for those on the login node. */
  logTail: string | null;
}

export interface RunSummary {
  /** Such as `w3`. */
  id: string;
  name: string;
  path: string;
  cluster: string;
  state: RunState;
  /** What it waits for, or why it stops. */
  reason: string | null;
  detached: boolean;
  /** The scheduler has all that can be handed to it. */
  handedOver: boolean;
  startedAt: string;
  endedAt: string | null;
  counts: TaskCounts;
  reused: number;
}

export interface Run extends RunSummary {
  folder: string;
  steps: RunStep[];
  /** The first few of each step; `listRunTasks` has them all. */
  failures: RunTask[];
  otherChanges: OtherChanges | null;
  notices: string[];
  /** Give it to `showRun` to wait for the next change. */
  revision: number;
}

export function hasRunEnded({ state }: Pick<RunSummary, 'state'>): boolean {
  return state !== 'running' && state !== 'paused';
}

/** It would finish with this computer switched off. */
export function isWithScheduler({ handedOver, steps }: Run): boolean {
  return handedOver && steps.every(({ needsJobdeck }) => !needsJobdeck);
}

/** Its state is that of the rows that did not run, which alone would hide those that did. */
export function isPartlyDone({ state, counts }: Pick<RunStep, 'state' | 'counts'>): boolean {
  return state === 'skipped' && counts.succeeded > 0;
}

export function totalOf(counts: TaskCounts): number {
  return TASK_STATES.reduce((total, state) => total + counts[state], 0);
}

/** `12 done (3 reused), 1 failed, 2 running` */
export function describeCounts(counts: TaskCounts, reused: number): string {
  const order = [
    'succeeded',
    'failed',
    'running',
    'queued',
    'ready',
    'waiting',
    'skipped',
    'cancelled',
  ] as const;
  const done = `done${reused > 0 ? ` (${reused.toLocaleString('en')} reused)` : ''}`;
  return order
    .filter((state) => counts[state] > 0)
    .map((state) => `${counts[state].toLocaleString('en')} ${state === 'succeeded' ? done : state}`)
    .join(', ');
}

/** How much of a step is to run. */
export function describeShare({ tasks, reused, cached, isFanOut }: StepForecast): string {
  if (cached) return 'no';
  return tasks === null || !isFanOut
    ? 'yes'
    : `${(tasks - reused).toLocaleString('en')} of ${plural(tasks, 'row')}`;
}

export function describeReasons({
  reasons,
  isFanOut,
  tasks,
  cached,
  isProjectUnchanged,
}: StepForecast): string {
  if (cached) return isProjectUnchanged ? 'nothing has changed' : 'no change in the files that it names';
  const isCounted = isFanOut && tasks !== null && reasons.length > 1;
  return reasons
    .map(({ reason, tasks: count }) => (isCounted ? `${plural(count, 'row')}: ${reason}` : reason))
    .join('; ');
}

export function describeOtherChanges({ count, steps }: OtherChanges): string {
  const [has, them] = count === 1 ? ['has', 'it'] : ['have', 'them'];
  return `${plural(count, 'file')} ${has} changed since the reused results of ${someOf(steps)} were made, and Jobdeck cannot tell whether those depend on ${them}`;
}

/** What to put after the path. */
export const CHANGE_NOTES = {
  changed: '',
  added: ' (new)',
  removed: ' (removed)',
  saved: ' (saved since, perhaps unchanged)',
};

export function taskTitle({ step, row, label }: RunTask): string {
  return row === null ? step : `${step}, row ${row} (${label})`;
}

/** What did not run, and because of what. */
export function describeSkipped({ name, counts, because, isFanOut, tasks }: RunStep): string {
  const share =
    isFanOut && tasks !== null ? `${counts.skipped.toLocaleString('en')} of ${plural(tasks, 'row')} of ` : '';
  return `${share}${name} did not run${because.length > 0 ? `, because of ${because.join(', ')}` : ''}`;
}
