import { formatMegabytes } from '../format/size.ts';
import { plural } from '../format/words.ts';
import type { CodeVersion, JobVersion } from './code.ts';
import type { Failure } from './failure.ts';
import type { JobRequest } from './request.ts';
import type { Measurements } from './measurements.ts';
import type { SessionStatus } from './session.ts';
import type { UsageAlert } from './usage.ts';

export const LIVE_STATES = [
  'waiting',
  'submitting',
  'unconfirmed',
  'queued',
  'held',
  'running',
  'suspended',
  'blocked',
  'finishing',
] as const;

/** `unknown` ends the watch like the others, but is corrected if a record turns up. */
export const FINAL_STATES = [
  'succeeded',
  'failed',
  'timed_out',
  'out_of_memory',
  'cancelled',
  'skipped',
  'unknown',
] as const;

export const JOB_STATES = [...LIVE_STATES, ...FINAL_STATES] as const;
export type JobState = (typeof JOB_STATES)[number];

const finalStates: ReadonlySet<JobState> = new Set(FINAL_STATES);

export function isFinal(state: JobState): boolean {
  return finalStates.has(state);
}

/** It went wrong, as opposed to being called off or lost from sight. */
export function isFailure(state: JobState): boolean {
  return state === 'failed' || state === 'timed_out' || state === 'out_of_memory';
}

/** It has been asked for, and is neither running nor over. */
export function isWaiting(state: JobState): boolean {
  return state === 'waiting' || state === 'queued' || state === 'held' || state === 'blocked';
}

type States = Pick<Job, 'state' | 'taskCounts'>;

function isOrHasTasks({ state, taskCounts }: States, test: (state: JobState) => boolean): boolean {
  return test(state) || JOB_STATES.some((candidate) => test(candidate) && taskCounts?.[candidate]);
}

/** It has failed, or some of its tasks have. */
export const hasFailures = (job: States): boolean => isOrHasTasks(job, isFailure);

/** It is waiting, or some of its tasks are. */
export const hasWaiting = (job: States): boolean => isOrHasTasks(job, isWaiting);

/** Times are ISO 8601 instants. Scripts read this as JSON, so fields may be added but never changed. */
export interface Job extends Measurements {
  /** Ours, such as `j12`: unlike a scheduler's id it is never reused. */
  id: string;
  cluster: string;
  origin: 'jobdeck' | 'outside';
  schedulerId: string | null;
  schedulerIds: string[];
  /** Null for the one that the login node talks to by default. */
  server: string | null;
  name: string;
  /** The workflow run and step that it belongs to, if any. */
  partOf: NonNullable<JobRequest['partOf']> | null;
  state: JobState;
  reason: string | null;
  exitCode: number | null;
  signal: number | null;
  queue: string | null;
  account: string | null;
  hosts: string | null;
  workdir: string | null;
  /** The snapshot of its project, if it has one. */
  code: CodeVersion | null;
  cpus: number | null;
  memoryMb: number | null;
  gpus: number | null;
  submittedAt: string | null;
  startedAt: string | null;
  endedAt: string | null;
  /** For an array, that of its longest task still running, or else its longest. */
  elapsedSeconds: number | null;
  /** Over the attempts since it last succeeded, where more than one has run. For an array, the most of any task. */
  totalSeconds: number | null;
  limitSeconds: number | null;
  /** CPU time used over CPU time held, as a share of 1; null where it was not measured. */
  cpuEfficiency: number | null;
  /** Held, whether used or not, by all of its tasks and attempts; while any runs, up to `holding.at`. */
  cpuHours: number | null;
  gpuHours: number | null;
  /** While any task runs: what they hold together. `at` is on this computer's clock. */
  holding: { cpus: number; gpus: number; at: string } | null;
  /** From reaching the scheduler's queue to starting. For an array, the shortest. */
  waitSeconds: number | null;
  /** While running: the instant on this computer's clock from which the elapsed time counts. */
  runningSince: string | null;
  taskCounts: Partial<Record<JobState, number>> | null;
  /** How many of an array's tasks may run at once. */
  throttle: number | null;
  /** Runs so far, counting requeues and retries. */
  attempts: number;
  /** Null unless it continues past its time limit. For an array, `part` is the furthest of its live tasks, or else of all. */
  continuation: { part: number; maxParts: number } | null;
  cancelRequested: boolean;
  /** Unconfirmed, and neither finding nor revoking the submission was possible. */
  needsDecision: boolean;
  dismissed: boolean;
  tags: string[];
  note: string | null;
  warnings: string[];
  /** Empty unless it is running. */
  alerts: UsageAlert[];
  /** Null unless it is an interactive session. */
  session: SessionStatus | null;
}

export interface Attempt {
  /** From 1. It names the attempt when its log is read. */
  number: number;
  schedulerId: string | null;
  startedAt: string | null;
  endedAt: string | null;
  elapsedSeconds: number | null;
  hosts: string | null;
  /** How it ended, in words. */
  outcome: string;
}

export interface Task
  extends
    Pick<
      Job,
      | 'state'
      | 'reason'
      | 'exitCode'
      | 'hosts'
      | 'elapsedSeconds'
      | 'totalSeconds'
      | 'runningSince'
      | 'schedulerId'
      | 'continuation'
    >,
    Measurements {
  /** One index, or ranges such as `6-9,13`. */
  indexes: string;
  /** Null for a group of waiting tasks. */
  index: number | null;
}

export interface JobChange {
  walltimeSeconds?: number;
  memoryMb?: number;
  throttle?: number;
  queue?: string;
}

/** What the scheduler tells, when asked, of why a job has not started. */
export interface WaitDetails {
  /** Epoch milliseconds. */
  estimatedStartAt: number | null;
  /** Sentences: the limit concerned, maintenance in the way, the scheduler's own analysis. */
  findings: string[];
  /** The scheduler's ids of the jobs that it waits for, where it names them. */
  parentIds?: string[];
  /** The time from which it may start has not come, for any of its tasks. */
  isEarly?: boolean;
  /** It cannot start, as what is left of an allocation does not cover it. */
  isOverBudget?: boolean;
  /** The longest time limit with which it would start sooner, and why, as a sentence. */
  sooner?: { limitSeconds: number; because: string };
}

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

export interface JobDetails extends Job {
  /** Null for a job submitted outside Jobdeck. A sweep's rows are left out, as `listTasks` has them. */
  request: JobRequest | null;
  /** Oldest first; none for a job submitted outside Jobdeck. */
  versions: JobVersion[];
  /** What the job wrote to `$JOBDECK_RESULTS`. Each task of an array has its own, which `listTasks` gives. */
  results: Json;
  folder: string | null;
  /** The last submit command and the wrapper that it submitted. */
  command: string | null;
  wrapper: string | null;
  refusal: Failure | null;
  earlierAttempts: Attempt[];
  /** Unsuccessful tasks first, at most `MAX_LISTED_TASKS`. */
  tasks: Task[];
  hasSeparateStderr: boolean;
}

export const MAX_LISTED_TASKS = 1000;

export interface LogChunk {
  path: string | null;
  /** Why there is nothing to read, if so. */
  notice: string | null;
  base64: string;
  /** Byte offsets. `start` is not the offset asked for if the file has shrunk. */
  start: number;
  end: number;
  size: number;
  /** The job or task had ended before this was read. */
  ended: boolean;
}

/** Such as `4 CPUs, 16 GB, 1 GPU`; empty where none of them is known. */
export function describeSize({ cpus, memoryMb, gpus }: Pick<Job, 'cpus' | 'memoryMb' | 'gpus'>): string {
  return [cpus && plural(cpus, 'CPU'), memoryMb && formatMegabytes(memoryMb), gpus && plural(gpus, 'GPU')]
    .filter(Boolean)
    .join(', ');
}

export function elapsedAt(run: Pick<Job, 'elapsedSeconds' | 'runningSince'>, now: number): number | null {
  if (run.runningSince === null) return run.elapsedSeconds;
  return Math.max(0, Math.floor((now - Date.parse(run.runningSince)) / 1000));
}

type JobHours = Pick<Job, 'cpuHours' | 'gpuHours' | 'holding'>;

/** Like `elapsedAt`, it moves on in whole seconds. */
export function hoursAt({ cpuHours, gpuHours, holding }: JobHours, now: number): JobHours {
  if (!holding) return { cpuHours, gpuHours, holding };
  const seconds = elapsedAt({ elapsedSeconds: null, runningSince: holding.at }, now)!;
  const grown = (hours: number | null, held: number): number | null =>
    hours === null ? null : hours + (held * seconds) / 3600;
  return {
    cpuHours: grown(cpuHours, holding.cpus),
    gpuHours: grown(gpuHours, holding.gpus),
    holding: { ...holding, at: new Date(Date.parse(holding.at) + seconds * 1000).toISOString() },
  };
}

/** With a running attempt's `elapsedSeconds`, which `totalSeconds` lacks. */
export function totalWith(job: Job | Task, elapsedSeconds: number | null): number | null {
  return job.totalSeconds === null ? null : job.totalSeconds + (job.runningSince ? (elapsedSeconds ?? 0) : 0);
}

/** For one that continues, the time of all its parts. */
export function usedBy(run: Job | Task, elapsedSeconds: number | null): number | null {
  return (run.continuation && totalWith(run, elapsedSeconds)) ?? elapsedSeconds;
}

/** What to call `totalSeconds`. */
export function totalLabel({ continuation, taskCounts }: Job): string {
  const runs = continuation ? 'parts' : 'attempts';
  return taskCounts ? `Longest, all ${runs}` : `All ${runs}`;
}

/** Reaching its time limit will not be the end of it. */
export function hasPartsLeft({ continuation }: Pick<Job, 'continuation'>): boolean {
  return continuation !== null && continuation.part < continuation.maxParts;
}

/** Whether all of its runs are parts of one chain: it is no array, and was not run again. */
export function isOneChain({ continuation, attempts, taskCounts }: Job): boolean {
  return continuation !== null && !taskCounts && attempts <= continuation.part;
}

/** Such as `Part 2 of at most 5` or `Attempt 2`; null for an ordinary first run. */
export function describeAttempt({ continuation, attempts, state, startedAt }: Job): string | null {
  if (!continuation) return attempts > 1 ? `Attempt ${attempts}` : null;
  const { part, maxParts } = continuation;
  if (!isFinal(state)) return `Part ${part} of at most ${maxParts}`;
  const ran = startedAt ? part : part - 1;
  const earlier = attempts > part ? `, after ${plural(attempts - part, 'earlier run')}` : '';
  return ran > 0 ? `In ${plural(ran, 'part')}${earlier}` : null;
}

/** 0 outside arrays. */
export function countTasks({ taskCounts }: Job, test: (state: JobState) => boolean = () => true): number {
  return JOB_STATES.filter(test).reduce((sum, state) => sum + (taskCounts?.[state] ?? 0), 0);
}

/** 12 for `j12`. A later job has a higher one. */
export function jobNumber(id: string): number {
  return Number(id.slice(1));
}

/** The one id that stands for a job in a list: that of its latest attempt, or of a large array's first chunk. */
export function shownSchedulerId({ attempts, schedulerId, schedulerIds }: Job): string | null {
  return attempts > 1 ? (schedulerIds.at(-1) ?? null) : schedulerId;
}
