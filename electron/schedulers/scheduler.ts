import type { ClusterChoices, SchedulerInfo } from '../../shared/cluster.ts';
import type {
  Description,
  LogPatterns,
  LogVerdict,
  SchedulerRow,
  SubmitOutcome,
} from '../../shared/evidence.ts';
import type { Ranges } from '../../shared/ranges.ts';
import type { JobRequest, Resources } from '../../shared/request.ts';
import type { Command, Output, Query } from '../../shared/shell.ts';

export interface Listing {
  rows: SchedulerRow[];
  /** Lines that were not understood. They are shown to the user, and the jobs they name are not taken for gone. */
  unreadable: string[];
}

/** How to reach one submission. */
export interface Handle {
  schedulerId: string | null;
  /** Null for submissions made outside Jobdeck, as is `directory`. */
  token: string | null;
  directory: string | null;
}

export interface PlanInput {
  /** With the script as it will be submitted. */
  request: JobRequest;
  resources: Resources;
  token: string;
  /** The job's folder, and this submission's directory inside it. */
  folder: string;
  directory: string;
  /** Where the submit command runs. */
  workdir: string;
  wrapperPath: string;
  /** Set when only these tasks of an array are to run again. */
  indexes: Ranges | null;
}

export interface SubmitPlan {
  argv: string[];
  /** Variables from the user's profile that would derail the submit command. */
  unset: string[];
  /** Directives for the top of the wrapper. */
  header: string[];
  /** Shell expressions by which the running wrapper learns who it is. */
  identity: { id: string; task: string; restarts: string };
  /** More files for the submission's directory, by name. */
  files: Record<string, string>;
  /** What the user should know before submitting. */
  notes: string[];
  description: Description & { workdir: string };
  indexes: Ranges | null;
  /** Another of the site's servers, where the script names one. */
  server: string | null;
  /** Scheduler ids that must have succeeded. */
  parents: string[];
  /** Jobs that share this share the site's submit limits. */
  limitGroup: string;
}

export interface LogContext {
  schedulerId: string;
  taskId: string | null;
  index: number | null;
  name: string;
  user: string;
  hosts: string | null;
}

export type AccountingSelection = { endedSince: number } | { ids: string[] };

/**
 * A driver builds commands and reads replies; it does no I/O.
 * `server` is null for the one that the login node talks to by default.
 */
export interface Scheduler {
  info: SchedulerInfo;
  /** Gives the version, or null where this scheduler is not installed. */
  probe(): Query<string | null>;
  /** All of the user's jobs in one command. Null when there can be none to ask about. */
  listQueue(server: string | null, live: Handle[]): Query<Listing> | null;
  /** Absent where there is no such thing; the query gives null where the site has switched it off. */
  accounting?(selection: AccountingSelection, server: string | null, version: string): Query<Listing | null>;
  /** Throws for a request that it cannot express. */
  plan(input: PlanInput): SubmitPlan;
  /** The driver's own files in a submission's directory that can go once the job has ended. */
  temporaryFiles: string[];
  readSubmitReply(reply: Output): SubmitOutcome;
  cancel(server: string | null, jobs: Handle[]): Command;
  hold?(server: string | null, jobs: Handle[], held: boolean): Command;
  expandLogPattern(pattern: LogPatterns['stdout'], context: LogContext): string;
  verdictInLog?(tail: string, taskId: string): LogVerdict | null;
  choices?(): Query<ClusterChoices>;
}
