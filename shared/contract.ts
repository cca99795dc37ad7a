import { z } from 'zod';
import type { Activity } from './activity.ts';
import { answerContract } from './answers.ts';
import { cluster, id, returns, submission } from './call.ts';
import type { Capacity, ClusterChoices } from './capacity.ts';
import {
  type Cluster,
  clusterNameSchema,
  clusterSettingsSchema,
  JOB_ACTIONS,
  type SchedulerInfo,
  sshTargetSchema,
} from './cluster.ts';
import type { ConnectionCheck } from './connection-check.ts';
import { type Desk, deskContract } from './desk.ts';
import { dashboardContract } from './dashboard.ts';
import type { Failure } from './failure.ts';
import { fileContract } from './file-contract.ts';
import { formContract } from './form-calls.ts';
import type { Job, JobDetails } from './job.ts';
import { logContract } from './logs.ts';
import type { JobPorts, OpenPort } from './ports.ts';
import type { Ask } from './prompt.ts';
import { resourcesSchema, singleLine, type SubmissionPreview, wholeNumber } from './request.ts';
import { supportContract } from './support-contract.ts';
import { taskContract } from './tasks.ts';
import { workflowContract } from './workflow-contract.ts';

export interface Snapshot {
  clusters: Cluster[];
  jobs: Job[];
  schedulers: SchedulerInfo[];
  desk: Desk;
}

export interface Changes {
  /** The whole list, when more of a cluster changed than `checks` can tell. */
  clusters?: Cluster[];
  /** By name, what every poll changes. */
  checks?: Record<string, Pick<Cluster, 'checkedAt' | 'checking'>>;
  jobs?: Job[];
  removedJobIds?: string[];
  desk?: Desk;
}

export interface Submitted {
  job: Job;
  refusal: Failure | null;
  notes: string[];
}

const ids = z.array(id).min(1);
const port = wholeNumber(1, 65_535);

/** Every call the engine answers, through every door. A new call starts as one line here. */
export const contract = {
  /** Returns everything once, but of many jobs only the newest; `changed` events bring the rest, and what changes. */
  watch: returns<Snapshot>()({}),

  listClusters: returns<Cluster[]>()({ cluster: cluster.optional() }),
  /** Signs in and finds the scheduler first: a cluster that does not work is not saved. */
  addCluster: returns<Cluster>()({
    name: clusterNameSchema,
    settings: clusterSettingsSchema,
    scheduler: z.string().optional(),
  }),
  updateCluster: returns<Cluster>()({ cluster, settings: clusterSettingsSchema }),
  /** Forgets the cluster and its jobs; nothing on the cluster is touched. */
  removeCluster: returns<null>()({ cluster }),
  /** Connects, prompting if need be. */
  signIn: returns<null>()({ cluster }),
  /** Signs in if needed, and returns after a poll newer than the call. */
  refresh: returns<Cluster[]>()({ cluster: cluster.optional() }),
  /** Walks from reaching the host to writing in its folder. A failed step is part of the answer. */
  checkCluster: returns<ConnectionCheck>()({ cluster }),
  forgetSecrets: returns<null>()({ cluster }),
  sshAliases: returns<string[]>()({ sshConfigFile: singleLine.optional() }),
  /** Where the SSH configuration leads, in words. Nothing is contacted. */
  describeSshHost: returns<string>()({ connection: sshTargetSchema }),
  clusterChoices: returns<ClusterChoices>()({ cluster }),
  /** Asks the scheduler, unless it was asked in the last half minute. */
  clusterCapacity: returns<Capacity>()({ cluster }),
  readClusterScript: returns<{ script: string; folder: string }>()({ cluster, path: singleLine }),

  ...workflowContract,

  ...formContract,
  preview: returns<SubmissionPreview>()(submission),
  /** Returns once the job is handed over, refused, or has a reason to wait. */
  submit: returns<Submitted>()(submission),
  /** Runs an ended job again as a new attempt, with `resources` replacing what it asked for. */
  rerun: returns<Submitted>()({
    id,
    failedOnly: z.boolean().default(false),
    /** Only these, such as `4,10-20`. */
    tasks: z.string().optional(),
    resources: resourcesSchema.default({}),
  }),

  /** Live jobs and those that ended in the last day. */
  listJobs: returns<Job[]>()({ cluster: cluster.optional() }),
  showJob: returns<JobDetails>()({ id }),
  waitForJob: returns<Job>()({ id }),
  ...logContract,
  cancelJobs: returns<Job[]>()({ ids }),
  /** `tasks` is a list such as `4,10-20`. */
  cancelTasks: returns<Job>()({ id, tasks: z.string() }),
  controlJobs: returns<null>()({ ids, action: z.enum(JOB_ACTIONS) }),
  changeJob: returns<null>()({
    id,
    walltimeSeconds: resourcesSchema.shape.walltimeSeconds,
    memoryMb: resourcesSchema.shape.memoryMb,
    throttle: wholeNumber(1, 1_000_000).optional(),
  }),
  /** Makes one job of several that were submitted from a terminal. */
  followJobs: returns<Job>()({
    cluster,
    schedulerIds: z
      .array(z.string().regex(/^\d[\w.[\]-]*$/, 'must be job ids such as 101,102'))
      .min(1)
      .max(1000),
  }),
  dismissJobs: returns<null>()({ ids, dismissed: z.boolean() }),
  deleteJobs: returns<null>()({ ids }),
  /** For a job with `needsDecision`. */
  decideUnconfirmed: returns<Job>()({ id, sendAgain: z.boolean() }),

  ...dashboardContract,
  ...fileContract,
  ...deskContract,
  ...supportContract,

  ...taskContract,
  ...answerContract,

  listPorts: returns<JobPorts>()({ id }),
  /** Open until the job ends or this client goes. */
  openPort: returns<OpenPort & { host: string }>()({ id, port, localPort: port.optional() }),
  closePort: returns<null>()({ id, port }),

  activity: returns<Activity>()({ cluster: cluster.optional(), schedulerOnly: z.boolean().default(false) }),
  activityCommand: returns<string>()({ entry: z.int() }),

  /** Stops a background engine. `handOver` tells its clients that another engine follows. */
  quit: returns<null>()({ handOver: z.boolean().default(false) }),
};

type Contract = typeof contract;
export type CallName = keyof Contract;
export type CallValue<Name extends CallName> = Required<Contract[Name]>['value'];

/** What clients call. A failure is thrown as a `JobdeckError`. */
export type Api = {
  [Name in CallName]: (input: z.input<Contract[Name]['input']>) => Promise<CallValue<Name>>;
};

/** What the engine implements, with the input already validated. */
export type Handlers = {
  [Name in CallName]: (
    input: z.output<Contract[Name]['input']>,
  ) => CallValue<Name> | Promise<CallValue<Name>>;
};

/** What the engine calls on a client. Prompts go only to the client whose action needs them. */
export interface ClientFunctions {
  changed: (changes: Changes) => void;
  ask: Ask;
}

/** A two-way line for text messages: Electron IPC or a WebSocket. */
export interface Channel {
  send(message: string): void;
  onMessage(listener: (message: string) => void): void;
  onClose(listener: () => void): void;
}

export function describeIssue(error: z.ZodError): Failure {
  const issue = error.issues[0];
  const field = issue?.path.findLast((part) => typeof part === 'string');
  const words = field?.replace(/(Seconds|Mb)$/, '').replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  const joint = issue?.message.startsWith('must') ? ' ' : ' is not valid: ';
  return {
    code: 'invalid',
    message: `The ${words ?? 'input'}${joint}${issue?.message}.`,
    nextStep: 'Correct it and try again.',
    ...(field && { field }),
  };
}
