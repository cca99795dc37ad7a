import { z } from 'zod';
import type { Cluster, SchedulerInfo } from '../model/cluster.ts';
import type { Failure } from '../model/failure.ts';
import type { Job } from '../model/job.ts';
import type { Pipeline } from '../model/pipeline.ts';
import { returns } from './call.ts';
import { activityContract } from './activity.ts';
import { allocationContract } from './allocations.ts';
import { clusterContract } from './clusters.ts';
import { codeContract } from './code.ts';
import { dashboardContract } from './dashboard.ts';
import { diagnosisContract } from './diagnosis.ts';
import { diskContract } from './disk.ts';
import { fileActionContract } from './file-actions.ts';
import { fileContract } from './files.ts';
import { formContract } from './form.ts';
import { jobContract } from './jobs.ts';
import { logContract } from './logs.ts';
import { metricsContract } from './metrics.ts';
import { type UserState, notificationContract } from './notifications.ts';
import { pipelineContract } from './pipelines.ts';
import { placesContract } from './places.ts';
import { portContract } from './ports.ts';
import { reportContract } from './reports.ts';
import { sessionContract } from './sessions.ts';
import { shellContract } from './shells.ts';
import { submitContract } from './submit.ts';
import { supportContract } from './support.ts';
import { taskContract } from './tasks.ts';
import { webhookContract } from './webhooks.ts';
import { workflowContract } from './workflows.ts';
import type { Ask } from './prompt.ts';

export interface Snapshot {
  clusters: Cluster[];
  jobs: Job[];
  pipelines: Pipeline[];
  schedulers: SchedulerInfo[];
  desk: UserState;
}

export interface Changes {
  /** The whole list, when more of a cluster changed than `checks` can tell. */
  clusters?: Cluster[];
  /** By name, what every poll changes. */
  checks?: Record<string, Pick<Cluster, 'checkedAt' | 'checking'>>;
  jobs?: Job[];
  removedJobIds?: string[];
  pipelines?: Pipeline[];
  removedPipelineIds?: string[];
  desk?: UserState;
}

/** Every call that the engine answers, for every client. A new call starts as one line in its subject's file. */
export const contract = {
  /** Returns everything once, but of many jobs only the newest; `changed` events bring the rest, and what changes. */
  watch: returns<Snapshot>()({}),
  ...activityContract,
  ...allocationContract,
  ...clusterContract,
  ...codeContract,
  ...dashboardContract,
  ...diagnosisContract,
  ...diskContract,
  ...fileContract,
  ...fileActionContract,
  ...formContract,
  ...jobContract,
  ...logContract,
  ...metricsContract,
  ...notificationContract,
  ...pipelineContract,
  ...placesContract,
  ...portContract,
  ...reportContract,
  ...sessionContract,
  ...shellContract,
  ...submitContract,
  ...supportContract,
  ...taskContract,
  ...webhookContract,
  ...workflowContract,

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
