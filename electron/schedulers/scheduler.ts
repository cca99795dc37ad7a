import type { Amounts, GroupUse, Limit } from '../../shared/model/allocation.ts';
import type { Capacity, ClusterChoices, OtherJob } from '../../shared/model/capacity.ts';
import type { JobAction, SchedulerInfo } from '../../shared/model/cluster.ts';
import type {
  Description,
  LogEnding,
  LogPatterns,
  SchedulerRow,
  SubmitOutcome,
} from '../../shared/model/scheduler-status.ts';
import type { Failure } from '../../shared/model/failure.ts';
import type { JobChange, WaitDetails } from '../../shared/model/job.ts';
import type { Ranges } from '../../shared/format/ranges.ts';
import type { JobRequest, Resources } from '../../shared/model/request.ts';
import type { ScriptReading } from '../../shared/model/script-reading.ts';
import type { UsageSample } from '../../shared/model/usage.ts';
import type { Command, Output, Query } from '../../shared/format/shell.ts';

export interface Listing {
  rows: SchedulerRow[];
  /** Lines that were not understood. They are shown to the user, and the jobs they name are not taken for gone. */
  unreadable: string[];
}

/** What a probe learns at each login. */
export interface Installation {
  version: string;
  /** The driver's own facts about the site, such as whether it keeps history. The user's settings override them. */
  traits: Record<string, string>;
}

/** The user and the server that a command is for. */
export interface Target extends Installation {
  user: string;
  /** Null for the one that the login node talks to by default. */
  server: string | null;
}

/** How to reach one submission. */
export interface Handle {
  schedulerId: string | null;
  /** Null for submissions made outside Jobdeck, as is `directory`. */
  token: string | null;
  directory: string | null;
  /** Set when only these tasks of an array are meant, by the scheduler's numbers. */
  indexes?: Ranges;
}

/** A submission of ours that was live at the last poll, on the same server. */
export interface Parent {
  schedulerId: string;
  needs: 'succeeded' | 'ended';
  /** Null unless it is an array. */
  taskCount: number | null;
  directory: string;
}

export interface PlanInput {
  /** With the script as it will be submitted. */
  request: JobRequest;
  /** Only those that `info.fields` lists. */
  resources: Resources;
  target: Target;
  token: string;
  /** The job's folder, and this submission's directory inside it. */
  folder: string;
  directory: string;
  /** The user's, on the cluster. */
  home: string;
  /** Where the submit command runs. */
  workdir: string;
  wrapperPath: string;
  /** Jobdeck's copy of the script, which the wrapper runs. */
  scriptPath: string;
  /** The user's own file, if the script was read from one on the cluster. */
  originalPath: string | null;
  /** Replaces the script's own array, if it has one. It may hold a single task. */
  array: { indexes: Ranges; throttle: number | null } | null;
  after: Parent[];
}

/** How the wrapper gets the scheduler to start a job's next part. */
export type Continuation =
  /** The scheduler kills a job at its limit, so the wrapper stops the script before, and exits with this code. */
  | { exitCode: number }
  /** Shell text that defines what submission/parts.sh calls. */
  | { functions: string };

export interface SubmitPlan {
  argv: string[];
  /** A file for the submit command's standard input. */
  stdin?: string;
  /** Variables from the user's profile that would derail the submit command. */
  unset: string[];
  /** The scheduler always runs a copy of the wrapper, which therefore need not be executable. */
  copiesWrapper?: true;
  /** Directives for the top of the wrapper. */
  header: string[];
  /** Shell lines that the wrapper runs first, such as changing folder or opening the log. */
  prelude?: string[];
  /** The words before the script's interpreter, as shell text: an MPI or container launcher. */
  launcher?: string;
  /** Replaces the script's #! line, where a directive names the interpreter. */
  interpreter?: string;
  /** Shell expressions by which the running wrapper learns who it is. `task` is `-` outside an array. With `restarts` empty it counts its own starts. */
  identity: { id: string; task: string; restarts: string };
  /** A variable that all processes of a job or task inherit, with a value that no other on the node has. */
  jobVariable: string;
  /** Set where the resources have `maxParts`. */
  continuation?: Continuation;
  /** The node may not see the login node's disk, though the request asks for no staging. */
  isUnshared?: boolean;
  /** More files for the submission's directory, by name. */
  files: Record<string, string>;
  /** Scripts for the front of the job's PATH, by name. */
  programs?: Record<string, string>;
  /** What the user should know before submitting. */
  notes: string[];
  /** The same, where the job may go wrong, so that the checks show it too. */
  warnings?: string[];
  description: Description & { workdir: string };
  /** The scheduler's numbers for its tasks; null unless it is an array. */
  indexes: Ranges | null;
  /** Another of the site's servers, where the request names one. */
  server: string | null;
  /** Scheduler ids that the script's own directives need to have succeeded. */
  parents: string[];
  /** Jobs with the same value count against the same limit on queued jobs. */
  limitGroup: string;
}

/** What the scheduler says of a job that is checked but not submitted. */
export interface DryRun {
  refusal: Failure | null;
  estimatedStartAt: number | null;
  /** What the dry run has not tried. */
  caveat?: string;
}

/** A job that would go to a queue. Its CPUs and GPUs are totals, and its memory is per node. */
export interface Applicant extends Pick<Description, 'queue' | 'account' | 'memoryMb' | 'limitSeconds'> {
  qos: string | null;
  cpus: number;
  gpus: number;
}

export interface Ruling {
  /** Why it would never start, in sentences. */
  obstacles: string[];
  /** A limit that keeps it waiting at present, however much is free. */
  hold: string | null;
  /** A time limit besides the queue's own. */
  maxSeconds: number | null;
  isPreemptible: boolean;
}

/** What a queue gives a job that does not say. Null where the job says, and Infinity for all that there is. */
export interface Defaults {
  seconds: number | null;
  /** Over all of its nodes. */
  memoryMb: number | null;
}

/** The site's rules that neither `choices` nor the dry run tells of. */
export interface QueueRules {
  /** Why some of them are not known, as a sentence. */
  gap: string | null;
  rule(job: Applicant): Ruling;
  defaults(job: Applicant, input: PlanInput): Defaults | null;
  /** What a job of this account gets if it names none. */
  usualQos(account: string | null): string | undefined;
}

export interface LogContext {
  schedulerId: string;
  taskId: string | null;
  index: number | null;
  name: string;
  user: string;
  hosts: string | null;
  /** What the job's first node calls itself, where the job has told. The scheduler may know it by another name. */
  hostName?: string;
  /** The scheduler's version. Without it, only the placeholders that every version has are filled in. */
  version?: string;
  restarts?: number;
  uniqueId?: string;
}

/** What the command line of a job from a terminal asked for. */
export interface SubmitCommand {
  /** It ran in the terminal, and so has no script. */
  isInteractive: boolean;
  /** What may name the script, the likeliest first. Absolute, or relative to the job's working folder. */
  scriptPaths: string[];
  /** Where the script itself stood on the command line. */
  script: string | null;
  args: string[];
  resources: Resources;
  /** What is lost or unsure, in sentences. */
  notes: string[];
  /** Corrects the logs that accounting told of by this script's directives. Null if it has no log. */
  logsWith(script: string, told: LogPatterns | null): LogPatterns | null;
}

export interface CommandContext {
  /** The job's script, where it is known. */
  script: string | null;
  /** The first of `scriptPaths` at which there is a script. */
  foundPath?: string;
  /** Of an array: the tasks to ask for, in place of its own. */
  indexes: Ranges | null;
  throttle: number | null;
}

export interface ArrayRules {
  /** Where an array that Jobdeck numbers itself begins. */
  firstIndex: number;
  /** False if it takes only one unbroken range, in which case it is always given one from `firstIndex`. */
  takesLists: boolean;
  /** Where a list of indexes must be shorter than most schedulers take. */
  maxListedSpans?: number;
  /** Holds the task's index in a running job. */
  taskVariable: string;
  /** The highest index that the site allows. */
  maxIndex(site: Installation): number;
}

/** What a request lays over its script's directives. */
export type Given = Pick<JobRequest, 'resources' | 'mpi'>;

export interface UsageQuestion {
  schedulerId: string;
  /** The scheduler's number for the task, and the id that it gives the task for itself. */
  index: number | null;
  taskId: string | null;
  isRunning: boolean;
}

/** What is left out was not measured. */
export interface UsageReading extends Pick<UsageSample, 'memoryMb' | 'gpus'> {
  /** Null for all of the job's nodes together. */
  host: string | null;
  /** Since the job started. */
  cpuSeconds: number | null;
}

export interface UsageReport {
  /** The program that measured it, such as `sstat`. */
  source: string;
  readings: UsageReading[];
}

/** A running job or task, and what to run inside it. */
export interface Entry extends Pick<LogContext, 'schedulerId' | 'taskId' | 'index'> {
  token: string | null;
  /** Its first node. */
  host: string;
  isTerminal: boolean;
  /** Lines of bash. The first changes to the job's working folder. */
  goToFolder: string;
  script: string;
}

export interface Entrance extends Pick<Command, 'script' | 'schedulerCalls'> {
  /** How the place differs from the job's own. */
  note?: string;
  /** The next step if it fails. */
  remedy: string;
}

/** What one run of a job is charged. */
export interface Charge {
  /** By resource, for each hour. Null where that is not known; `notes` says why. */
  held: Amounts | null;
  /** Its time limit, or the one that it would get. */
  seconds: number | null;
  /** Multiplies its charge, and what must be left for it to start. */
  factor: number;
  checkedFactor: number;
  /** False where the scheduler may charge more; `notes` says why. */
  isCeiling: boolean;
  /** Those that it is known to be charged to, as the scheduler writes them. */
  accounts: string[];
  /** The limits that could stop it. */
  limitIds: string[];
  notes: string[];
}

/** The user's limits on hours, and the site's prices. */
export interface AllocationReply {
  limits: Limit[];
  accounts: string[];
  /** What could not be read, in sentences. */
  notes: string[];
  /** A part of the scheduler did not answer, so it is worth asking again soon. */
  isPartial: boolean;
  /** JSON that is stored if the answer is whole, and that fills the holes of later answers. */
  kept: unknown;
  charge: (input: PlanInput) => Charge;
  groupUse: (account: string) => Query<GroupUse>;
}

/** Of the last whole reply. */
export interface KeptAllocationReply extends Pick<AllocationReply, 'kept'> {
  at: number;
}

export type AccountingSelection = { endedSince: number; endedBefore?: number } | { ids: string[] };

/**
 * A driver builds commands and reads replies; it does no I/O. An absent member is something the scheduler lacks.
 * docs/adding-a-scheduler.md says which file holds each member.
 */
export interface Scheduler {
  info: SchedulerInfo;
  /** Null where this scheduler, in this dialect, is not installed. It must work while the daemons are down. */
  probe(): Query<Installation | null>;

  /** All of the user's jobs in one command. Null when there can be none to ask about. */
  listQueue(target: Target, live: Handle[]): Query<Listing> | null;
  /** The query gives null where the site has switched history off, and throws `spanTooLong` where it limits the span. */
  accounting?(target: Target, selection: AccountingSelection): Query<Listing | null>;

  /** Cuts either reply into parts of whole jobs that can be parsed apart. A job stays in the same part from poll to poll. */
  splitListing?(stdout: string): string[];

  /** Throws for a request that it cannot express. */
  plan(input: PlanInput): SubmitPlan;
  /** Where the scheduler takes only some names, and may list a job without its token: what `plan` makes of a name. */
  listedName?: (name: string) => string;
  arrays?: ArrayRules;
  /** `loose` if a child may start after a parent that failed; the wrapper then checks the parents' records. */
  dependencies?: 'strict' | 'loose';
  /** The driver's own files in a submission's directory that can go once the job has ended. */
  temporaryFiles: string[];
  readSubmitReply(reply: Output): SubmitOutcome;
  /** Creates no job and leaves no file. */
  dryRun?(input: PlanInput): Query<DryRun>;
  /** Null for a script with none of this scheduler's directives. With `given`, the fields that it leaves open are as they would be beside it. */
  readScript?(script: string, given?: Given): ScriptReading | null;
  /** It rounds a walltime up. */
  countsWholeMinutes?: true;
  /** Null for text that is no destination of this scheduler. */
  readDestination?(text: string): Resources | null;

  /** Exits with 0 if the scheduler was reached, also where some of the jobs had ended. */
  cancel(target: Target, jobs: Handle[]): Command;
  /** What the reply to a cancel says became of the jobs, where no later query will tell. */
  readCancelReply?(reply: Output): SchedulerRow[];
  /** For `info.actions`. Exits with 0 only if it was done. */
  control?(target: Target, action: JobAction, jobs: Handle[]): Command;
  /** For `info.changes`. Exits with 0 only if it was done. */
  change?(target: Target, job: Handle, change: JobChange): Command;

  expandLogPattern(pattern: string, context: LogContext): string;
  /** A shell command that prints the log of a running job whose file is delivered only at the end. */
  peekLog?(target: Target, context: LogContext, stream: 'stdout' | 'stderr'): string;
  endingInLog?(tail: string, taskId: string, index: number | null): LogEnding | null;
  /** The log in which the scheduler writes how a job ended, if not standard error. */
  endingStream?: 'stdout';
  /**
   * The body of a shell function, run in a job that has been told to stop.
   * It prints `timed_out`, `cancelled`, `interrupted` or `requeued`, or nothing if it cannot be sure.
   */
  whyStopped?: string;
  /** Null where the scheduler no longer has it. */
  fetchScript?(target: Target, job: Handle): Query<string | null>;
  /** Reads a row's `command`. An empty one is a command that is not known. */
  readCommand?(command: string, context: CommandContext): SubmitCommand;
  whyWaiting?(target: Target, job: Handle): Query<WaitDetails>;
  /** What the scheduler has measured of one job or task. Null where it has no more than its rows have told. */
  usage?(target: Target, run: UsageQuestion): Query<UsageReport> | null;

  /** A script for the login node that runs the entry's on the job's node, with the same streams and status. */
  enter(target: Target, entry: Entry): Entrance;

  choices?(target: Target): Query<ClusterChoices>;
  capacity?(target: Target): Query<Capacity>;
  queueRules?(target: Target): Query<QueueRules>;
  allocations?(target: Target, earlier?: KeptAllocationReply): Query<AllocationReply>;
  /** Other users' live jobs; in every queue where `queue` is null. */
  listOthers?(target: Target, queue: string | null): Query<OtherJob[]>;
}
