import { z } from 'zod';
import type { Failure } from './failure.ts';
import type { JobChange } from './job.ts';
import {
  guardsSchema,
  type Staging,
  type ResourceField,
  shellLines,
  singleLine,
  wholeNumber,
} from './request.ts';
import type { Webhook } from './webhook.ts';

export const LOCAL_CLUSTER = 'local';

export const clusterNameSchema = z
  .string()
  .trim()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N} ._-]{0,39}$/u, 'must be 1 to 40 letters, digits, spaces, dots or dashes');

export const SSH_TRANSPORTS = ['auto', 'builtin', 'openssh'] as const;

export const sshTargetSchema = z.strictObject({
  kind: z.literal('ssh'),
  host: z
    .string()
    .trim()
    .regex(/^[\w:][\w.:%-]*$/, 'must be a host name or SSH alias alone, such as login.example.edu'),
  user: z
    .string()
    .trim()
    .regex(/^[\p{L}\p{N}_][\p{L}\p{N}_.@+\\-]*$/u, 'must be a login name, without spaces')
    .optional(),
  port: wholeNumber(1, 65_535).optional(),
  identityFile: singleLine.optional(),
  sshConfigFile: singleLine.optional(),
  /** `auto` is the built-in client, unless the host needs what only OpenSSH has. */
  transport: z.enum(SSH_TRANSPORTS).default('auto'),
  /** False where even a login without prompts rings a phone. */
  reconnect: z.boolean().default(true),
});

export const DEFAULT_KEEP_DAYS = 90;

/** Stored as it is, so fields may be added, with a default, but never changed. */
export const clusterSettingsSchema = z.strictObject({
  connection: z.discriminatedUnion('kind', [sshTargetSchema, z.strictObject({ kind: z.literal('local') })]),
  /** Runs once in the remote shell, such as `module load slurm`. */
  setup: singleLine.optional(),
  /** Null polls only when the user asks. */
  pollSeconds: wholeNumber(5, 86_400).nullable().default(60),
  /** The most jobs of ours in the queue at once; without a scheduler, the number of slots. */
  maxActiveJobs: wholeNumber(1, 1_000_000).optional(),
  /** How late accounting or the shared file system may show a job's last words. */
  lagSeconds: wholeNumber(0, 3600).default(60),
  /** Holds the job folders; the compute nodes must see it. */
  jobsFolder: singleLine.default('~/.jobdeck'),
  keepTemporaryFiles: z.boolean().default(false),
  /** Whether jobs record their CPU, memory and GPUs. */
  sampleUsage: z.boolean().default(true),
  /** How long an ended job keeps its folder; 0 is for ever. Absent until the user of an older cluster has chosen. */
  keepDays: wholeNumber(0, 36_500).optional(),
  guards: guardsSchema.default({}),
  /** Shell lines that each job runs before and after its script. */
  prologue: shellLines.optional(),
  epilogue: shellLines.optional(),
  /** Values for the driver's `traits`. */
  traits: z.record(z.string(), singleLine).default({}),
});

export type SshTarget = z.output<typeof sshTargetSchema>;
export type SshTransport = (typeof SSH_TRANSPORTS)[number];
export type ClusterSettings = z.output<typeof clusterSettingsSchema>;
export type ClusterSettingsInput = z.input<typeof clusterSettingsSchema>;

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
