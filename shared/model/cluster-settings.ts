// What the user sets for a cluster.
import { z } from 'zod';
import { guardsSchema, shellLines, singleLine, wholeNumber } from './request.ts';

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
