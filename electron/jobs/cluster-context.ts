import { posix } from 'node:path';
import type { HostFacts } from '../../shared/model/cluster.ts';
import type { Link } from '../connection/link.ts';
import type { Handle, LogContext, Scheduler, Target } from '../schedulers/scheduler.ts';
import type { ClusterRecord, JobRecord, SubmissionRecord, TaskRecord } from '../store/records.ts';
import { soleIndex } from '../../shared/format/ranges.ts';
import type { JobRequest } from '../../shared/model/request.ts';
import type { JobRepository, Tracked } from './repository.ts';
import { schedulerNumbers } from './numbering.ts';

/** What the parts that work on one cluster share. */
export interface ClusterContext {
  readonly record: ClusterRecord;
  /** Throws until the cluster has been reached once. */
  readonly host: HostFacts;
  readonly scheduler: Scheduler;
  readonly link: Pick<Link, 'run' | 'query'>;
  readonly repository: JobRepository;
  update(change: Partial<ClusterRecord>): void;
  /** Shows a warning on the cluster, or with null clears the one on that topic. */
  warn(topic: string, message: string | null): void;
}

/** A cluster that is asked only while it is connected. */
export type AskedCluster = ClusterContext & { readonly link: Pick<Link, 'state'> };

export function targetOf({ host, record }: ClusterContext, server: string | null): Target {
  const traits = { ...host.traits, ...record.settings.traits };
  return { server, user: host.user, version: host.schedulerVersion, traits };
}

/** The limits on a job's run time and output. The stored key is `guards`. */
export function limitsOf(cluster: ClusterContext, request: JobRequest): JobRequest['guards'] {
  return { ...cluster.record.settings.guards, ...request.guards };
}

/** Relative paths and `~` start at the user's home on the cluster. */
export function remotePath({ host }: Pick<ClusterContext, 'host'>, path: string): string {
  return posix.resolve(host.home, path.replace(/^~(?=\/|$)/, '.'));
}

export function rootFolder(cluster: ClusterContext): string {
  return posix.join(remotePath(cluster, cluster.record.settings.jobsFolder), cluster.record.key);
}

/** The present one first. */
export function rootFolders(cluster: ClusterContext): string[] {
  const { key, formerJobsFolders = [] } = cluster.record;
  const former = formerJobsFolders.map((folder) => posix.join(remotePath(cluster, folder), key));
  return [...new Set([rootFolder(cluster), ...former])];
}

export function jobFolders(cluster: ClusterContext, root = rootFolder(cluster)): string {
  return posix.join(root, 'jobs');
}

export function inboxFolder(cluster: ClusterContext): string {
  return posix.join(rootFolder(cluster), 'inbox');
}

/** The tokens that reached the scheduler's submit command. */
export function sentList(cluster: ClusterContext): string {
  return posix.join(rootFolder(cluster), 'sent');
}

/** Making this directory is the claim on a submission. */
export function submissionDirectory(folder: string, { number }: Pick<SubmissionRecord, 'number'>): string {
  return posix.join(folder, `submission-${number}`);
}

/** The file that a task's wrapper appends to. `task` is null outside an array. */
export function recordFile(directory: string, task: number | null): string {
  return `${directory}/record.${task ?? '-'}`;
}

export function handleOf({ job, submission }: Tracked): Handle {
  const { schedulerId, token } = submission;
  return { schedulerId, token, directory: job.own && submissionDirectory(job.own.folder, submission) };
}

export function trackedIn(jobs: JobRecord[]): Tracked[] {
  return jobs.flatMap((job) => job.submissions.map((submission) => ({ job, submission })));
}

export function logContext(
  cluster: ClusterContext,
  submission: SubmissionRecord,
  task: TaskRecord,
): LogContext {
  return {
    schedulerId: submission.schedulerId ?? '',
    taskId: task.sighting?.taskId ?? null,
    index: soleIndex(schedulerNumbers(submission, task.indexes)),
    name: submission.description.name,
    user: cluster.host.user,
    hosts: task.sighting?.hosts ?? task.report?.host ?? null,
    hostName: task.report?.host,
    version: cluster.host.schedulerVersion,
    restarts: Math.max(task.sighting?.restarts ?? task.earlierAttempts.length, task.report?.restarts ?? 0),
    uniqueId: task.sighting?.uniqueId,
  };
}

/** The user's word comes before the tool's. */
export function toolLogOf({ toolLogs, logSource }: SubmissionRecord, task: TaskRecord | null): string | null {
  return (logSource !== 'user' && task && toolLogs?.[soleIndex(task.indexes) ?? '-']) || null;
}

export function logPath(
  cluster: ClusterContext,
  submission: SubmissionRecord,
  task: TaskRecord,
  stream: 'stdout' | 'stderr',
): string | null {
  const named = toolLogOf(submission, task);
  if (named) return named;
  const { schedulerId, description } = submission;
  const pattern = description.logs && (description.logs[stream] ?? description.logs.stdout);
  if (!pattern || !schedulerId) return null;
  const path = cluster.scheduler.expandLogPattern(pattern, logContext(cluster, submission, task));
  return posix.resolve(description.workdir ?? cluster.host.home, path);
}

/** The copy made when the job ended, read once the original has gone or been written over. */
export function keptLogPath({ own }: JobRecord, stream: 'stdout' | 'stderr'): string {
  return `${own?.folder}/${stream}.log`;
}
