// What is stored of a job: facts only, from which its state is derived. Records are immutable.
// Times are epoch milliseconds, on our clock unless they come from the cluster.
import type { HostFacts } from '../../shared/model/cluster.ts';
import type { ClusterSettings } from '../../shared/model/cluster-settings.ts';
import type {
  Description,
  Held,
  LogEnding,
  Report,
  SchedulerStatus,
} from '../../shared/model/scheduler-status.ts';
import type { CodeSnapshot } from '../../shared/model/code.ts';
import type { Failure } from '../../shared/model/failure.ts';
import type { Json } from '../../shared/model/job.ts';
import type { Measurements } from '../../shared/model/measurements.ts';
import type { UsageAlert } from '../../shared/model/usage.ts';
import type { Webhook } from '../../shared/model/webhook.ts';
import type { Ranges } from '../../shared/format/ranges.ts';
import type { JobRequest, Resources } from '../../shared/model/request.ts';

export interface AttemptRecord {
  startedAt: number;
  endedAt: number | null;
  hosts: string | null;
  outcome: string;
  /** As the scheduler told them, where it did. Records of releases 1 and 2 lack both. */
  elapsedSeconds?: number;
  held?: Held[];
}

/** A plain job's only task, one task of an array, or a group of waiting tasks. */
export interface TaskRecord {
  indexes: Ranges | null;
  /** The scheduler's latest status. These keys are stored, so they keep their names. */
  sighting: SchedulerStatus | null;
  /** Our wrapper's latest event. */
  report: Report | null;
  logVerdict: LogEnding | null;
  changedAt: number;
  runningSince: number | null;
  /** Its record and log have been looked at since it ended. */
  inspected: boolean;
  /** The sighting is an interruption that no requeue followed. */
  interruptionStands: boolean;
  /** Set once a good listing has left it out. */
  missing: { since: number; searches: number; concluded: boolean } | null;
  earlierAttempts: AttemptRecord[];
  /** What our wrapper recorded of the attempts before `report`, oldest first. */
  earlierReports?: Report[];
  /** What our sampler measured, once the attempt has ended. */
  sampled?: Measurements;
}

export type SubmissionPhase =
  | 'waiting'
  | 'blocked'
  | 'sending'
  | 'unconfirmed'
  | 'accepted'
  | 'refused'
  /** Proven unable to run the script; a later submission takes its place. */
  | 'abandoned'
  /** Cancelled before it was submitted. */
  | 'withdrawn'
  /** Unconfirmed, and the user gave up on it. */
  | 'lost';

/** One go at handing a job, or some of its tasks, to the scheduler. */
export interface SubmissionRecord {
  number: number;
  /** Null for a job submitted outside Jobdeck. */
  token: string | null;
  /** Of an outside job that carries one, as when another data folder has submitted it. */
  foreignToken?: string;
  phase: SubmissionPhase;
  reason: string | null;
  refusal: Failure | null;
  schedulerId: string | null;
  server: string | null;
  /** Retries and reruns before this one. */
  retries: number;
  resources: Resources;
  /** The job's tasks that it runs. Null outside arrays, and for an outside array, whose tasks are learnt as they show. */
  indexes: Ranges | null;
  /** The scheduler's numbers for `indexes`, in the same order. Null where a plain job runs the one task. */
  schedulerIndexes: Ranges | null;
  /** Tasks that did not fit in, and that the next submission takes once this one is accepted. */
  rest: Ranges;
  /** Set once the site's limit on queued jobs has refused a larger chunk of the array. */
  maxTasks?: number;
  description: Description;
  /** Set where an outside job's logs are known from elsewhere than the scheduler. `terminal`: it has none. */
  logSource?: 'script' | 'user' | 'terminal';
  /** The logs that a pipeline's tool names, by task, or `-` outside arrays. These are paths, and no patterns. */
  toolLogs?: Record<string, string>;
  /** The script of an outside job, where accounting's command line ends in one. Some tools are known only by it. */
  scriptPath?: string;
  sent: { at: number; command: string; wrapper: string } | null;
  /** On the cluster's clock: a record of this id submitted earlier belongs to an older job. */
  notBefore: number | null;
  /** Set once the kept reply has been read and has not settled the matter. */
  doubt: { transient: boolean; searches: number; needsDecision: boolean } | null;
  tasks: TaskRecord[];
}

/** Our wish to end a job. It is stored, so that it survives a restart or a lost link. */
export interface StopRecord {
  state: 'cancelled' | 'failed' | 'skipped';
  reason: string;
  at: number;
  sentAt: number | null;
}

/** Where a job's code lies on the cluster. */
export interface CodePlace {
  /** The project's folder, and whether it may be made. */
  project: string;
  create: boolean;
  /** Of the job's own folder. */
  name: string;
}

export interface JobRecord {
  id: number;
  cluster: string;
  createdAt: number;
  /** Null for a job submitted outside Jobdeck. */
  own: {
    key: string;
    folder: string;
    request: JobRequest;
    /** Of the command that submitted it on this computer. It may hold secrets, so it is no part of the request. */
    callerEnvironment?: Record<string, string>;
    code?: { snapshot: CodeSnapshot; place: CodePlace };
    /** What reruns with the current code have replaced, oldest first. */
    earlier?: { script: string; snapshot?: CodeSnapshot }[];
  } | null;
  /** Never empty. */
  submissions: SubmissionRecord[];
  stop: StopRecord | null;
  /** The same wish for some of an array's tasks. */
  taskStop: (StopRecord & { indexes: Ranges }) | null;
  /** Set once the files of an ended job have been checked and its temporary ones removed. */
  finished: {
    warnings: string[];
    /** Set once fetching its outputs has been tried. */
    fetchWarnings?: string[];
  } | null;
  /** Its inputs have reached the cluster. */
  uploaded?: true;
  /** What each input was like then, by its path on this computer. Jobs of release 1 lack it. */
  inputMarks?: Record<string, string | null>;
  /** Set while a rerun has yet to upload these inputs again. */
  staleInputs?: string[];
  /** The checksum of each file that fetching its outputs has written, by its path on this computer. */
  fetchedFiles?: Record<string, string>;
  /** `placed`: its snapshot is in its folder. `shared`: it has ended, and its unchanged files take no space of their own. */
  codeState?: 'placed' | 'shared';
  codeWarnings?: string[];
  results: Json;
  /** As of the last look at its samples, while it runs. */
  alerts?: UsageAlert[];
  /** Set once a session has been ready in this attempt. `server` is set once it has been connected to. */
  session?: { attempt: number; server?: { node: string; port: number; localPort?: number } };
  dismissed: boolean;
  tags?: string[];
  note?: string;
  /** The row stays, so that the scheduler's records do not bring the job back. */
  deletion: 'requested' | 'done' | null;
}

export interface WebhookRecord extends Webhook {
  /** A secret, which no client is shown. */
  address: string;
  /** Since when the cluster has had an address. What happened earlier is no news. */
  since: number;
}

export interface ClusterRecord {
  name: string;
  /** Names this cluster's folder and inbox, apart from those of other clusters and data folders. */
  key: string;
  scheduler: string;
  settings: ClusterSettings;
  host: HostFacts | null;
  /** Its last login needed a person, so none is started without one. */
  needsPerson: boolean;
  checkedAt: number | null;
  /** On the cluster's clock: accounting has been read up to here. */
  accountedUntil: number | null;
  /** From here to there, polls have read it without a gap. Records of releases 1 and 2 lack it. */
  accountedSince?: number;
  /** Earlier values of `settings.jobsFolder`, under which job folders may still lie. */
  formerJobsFolders?: string[];
  /** Each project's name below `~/jobdeck`, by its folder on this computer. Records of release 1 lack it. */
  projectNames?: Record<string, string>;
  /** Null while a removed address has yet to be taken off the cluster. */
  webhook?: WebhookRecord | null;
}
