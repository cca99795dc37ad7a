import type { ClusterSettings } from './cluster-settings.ts';
import type { Failure } from './failure.ts';
import type { JobChange } from './job.ts';
import type { ResourceField, Staging } from './request.ts';
import type { Webhook } from './webhook.ts';

export const LOCAL_CLUSTER = 'local';
/** A user’s refresh asks a scheduler at most this often. */
export const REFRESH_GAP_SECONDS = 10;

/** `clear` lets a job that the scheduler has put in an error state try again. */
export const JOB_ACTIONS = ['hold', 'release', 'suspend', 'resume', 'requeue', 'clear'] as const;
export type JobAction = (typeof JOB_ACTIONS)[number];

export type OwnOption = 'log' | 'array' | 'gres';

/** What the UI may offer for a scheduler. */
export interface SchedulerInfo {
  kind: string;
  /** Shared by the dialects of one scheduler; asking for it finds whichever is installed. */
  family: string;
  label: string;
  /** The resources it can express, in its own words. */
  fields: Partial<Record<ResourceField, string>>;
  /** How its own options say what no resource field does, with `@` for the value. */
  ownOptions: Partial<Record<OwnOption, string>>;
  actions: JobAction[];
  /** What can be changed of a job in the queue. */
  changes: (keyof JobChange)[];
  /** What starts a script once for each task of an MPI job. */
  mpiLauncher: string | null;
  /** It can copy files to and from nodes that do not share the login node's disk. */
  staging: (keyof Staging)[];
  /** What its directive lines start with. */
  directivePrefix: string | null;
  /** Facts about the site that cannot always be detected, and that the user may set. */
  traits: { key: string; label: string; hint: string }[];
  /** False where Jobdeck itself hands out slots, and polling bothers nobody. */
  hasQueue: boolean;
  /** It takes an account's name in any case, and keeps it in lower case. */
  lowersAccounts?: boolean;
}

/** An account's name as the scheduler keeps it. */
export function accountOn({ lowersAccounts }: Pick<SchedulerInfo, 'lowersAccounts'>, name: string): string {
  return lowersAccounts ? name.toLowerCase() : name;
}

/** Learnt at each login, and kept so that jobs can be prepared while offline. */
export interface HostFacts {
  /** What the login node calls itself. Records of release 1 lack it. */
  name?: string;
  home: string;
  user: string;
  cpus: number;
  schedulerVersion: string;
  traits: Record<string, string>;
}

export type LinkState = 'connected' | 'connecting' | 'offline' | 'signed-out';

export interface Cluster {
  name: string;
  settings: ClusterSettings;
  scheduler: SchedulerInfo;
  host: HostFacts | null;
  link: LinkState;
  /** Null unless it has an address for alerts. */
  webhook: Webhook | null;
  /** A password or passphrase for it is kept in the keychain. */
  hasSecrets: boolean;
  /** Its jobs show their last known state, as of `checkedAt`. */
  stale: boolean;
  error: Failure | null;
  /** The site's other servers that have jobs of ours, and whether each answered the last poll. */
  otherServers: Record<string, boolean>;
  checkedAt: string | null;
  checking: boolean;
  warnings: string[];
}

/** One server's outage leaves the jobs of another up to date. */
export function isStale({ stale, link, otherServers }: Cluster, server: string | null): boolean {
  const hasAnswered = server === null ? undefined : otherServers[server];
  return hasAnswered === undefined ? stale : !hasAnswered || link !== 'connected';
}

export function clusterLabel(name: string): string {
  return name === LOCAL_CLUSTER ? 'This computer' : name;
}
