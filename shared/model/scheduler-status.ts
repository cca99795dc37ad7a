// What drivers tell the monitor. Times are epoch milliseconds on the cluster's clock.
import type { Failure } from './failure.ts';
import type { JobState } from './job.ts';
import type { Measurements } from './measurements.ts';
import type { Ranges } from '../format/ranges.ts';

/** What an attempt was given, and where it is charged. */
export interface Held extends Pick<Description, 'queue' | 'account' | 'cpus' | 'gpus'> {
  /** The units that the site charges for each hour of it. */
  billing: number | null;
}

/** What a scheduler says of one attempt of a job or task. Its measurements are kept only once the attempt has ended. */
export interface SchedulerStatus extends Measurements {
  source: 'queue' | 'accounting';
  /** Null for a state that the driver does not know; `reason` then quotes it. */
  state: JobState | null;
  reason: string | null;
  exitCode: number | null;
  signal: number | null;
  /** The attempt was cut short by the cluster, which may yet requeue the job. */
  interruption: 'node' | 'preempted' | 'requeued' | null;
  /** Null where the source does not count requeues. */
  restarts: number | null;
  /** Set where a requeue is not counted and keeps the submit time, so that only the start tells attempts apart. */
  isDatedByStart?: true;
  queuedAt: number | null;
  startedAt: number | null;
  endedAt: number | null;
  elapsedSeconds: number | null;
  hosts: string | null;
  /** The id the scheduler gives an array task for itself. */
  taskId: string | null;
  /** A further id that a log's name may hold: Slurm's SLUID. */
  uniqueId?: string;
  /** Once it has started: one entry, or one for each component. Where a driver leaves it out, the row's description tells. */
  held?: Held[];
  /** Something that went wrong without changing the state, such as a failed stage-out. */
  warning: string | null;
}

/** Paths that may hold the scheduler's own placeholders. `stderr` is null when it shares the file. */
export interface LogPatterns {
  stdout: string;
  stderr: string | null;
  /** The files arrive only when the job has ended. */
  arriveLate?: boolean;
}

/** What is true of a whole submission. */
export interface Description {
  name: string;
  queue: string | null;
  account: string | null;
  workdir: string | null;
  /** In all. */
  cpus: number | null;
  /** Per node. */
  memoryMb: number | null;
  gpus: number | null;
  limitSeconds: number | null;
  throttle: number | null;
  logs: LogPatterns | null;
}

export interface SchedulerRow {
  schedulerId: string;
  token: string | null;
  /** Null unless the row is part of an array. */
  indexes: Ranges | null;
  status: SchedulerStatus;
  /** Null where the scheduler knows no more than we told it. */
  description: Description | null;
  /** The command line that submitted it, where accounting keeps that. */
  command?: string;
}

/** What our wrapper wrote about one attempt. */
export interface Report {
  restarts: number;
  host: string;
  startedAt: number;
  end: {
    at: number;
    exitCode: number | null;
    signal: number | null;
    /**
     * `guard`: its run-time limit stopped it. `signal`: it was told to terminate. `parent`: one had not succeeded.
     * Of a job in parts, `limit`: it made way for the time limit, and `spare`: it was started after its last part.
     */
    stoppedBy: 'guard' | 'signal' | 'parent' | 'limit' | 'spare' | null;
  } | null;
}

/** An ending that the scheduler wrote into the job's log. */
export interface LogEnding {
  state: 'succeeded' | 'timed_out' | 'out_of_memory' | 'cancelled' | 'failed';
  reason: string;
}

export type SubmitOutcome =
  | { kind: 'accepted'; schedulerId: string; server: string | null }
  | { kind: 'refused'; failure: Failure }
  /** The site's limit on queued jobs: the same job can go in later. */
  | { kind: 'over-limit'; reason: string }
  /** No job was made, or it was withdrawn before it could run, as a parent has just left the queue; the next poll tells how it ended. */
  | { kind: 'parent-gone'; reason: string }
  /** The job may or may not exist. `transient` is a known fault of communication. */
  | { kind: 'unclear'; reason: string; transient: boolean };

/** Goes on the job, so that it can be found when the scheduler's reply is lost. */
export function tokenOf(key: string, submissionNumber: number): string {
  return `${key}-${submissionNumber}`;
}

export function parseToken(token: string): { key: string; number: number } | null {
  const match = /^([0-9a-f]{16})-(\d+)$/.exec(token);
  return match?.[1] ? { key: match[1], number: Number(match[2]) } : null;
}
