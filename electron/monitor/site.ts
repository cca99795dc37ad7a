import { posix } from 'node:path';
import type { HostFacts } from '../../shared/cluster.ts';
import type { Link } from '../connection/link.ts';
import type { Handle, LogContext, Scheduler, Target } from '../schedulers/scheduler.ts';
import type { ClusterRecord, JobRecord, SubmissionRecord, TaskRecord } from '../store/records.ts';
import { soleIndex } from '../../shared/ranges.ts';
import type { Ledger, Tracked } from './ledger.ts';
import { schedulerNumbers } from './numbering.ts';

/** What the parts that work on one cluster share. */
export interface Site {
  readonly record: ClusterRecord;
  /** Throws until the cluster has been reached once. */
  readonly host: HostFacts;
  readonly scheduler: Scheduler;
  readonly link: Pick<Link, 'run' | 'query'>;
  readonly ledger: Ledger;
  update(change: Partial<ClusterRecord>): void;
  /** Shows a warning on the cluster, or with null clears the one on that topic. */
  warn(topic: string, message: string | null): void;
}

export function targetOf({ host, record }: Site, server: string | null): Target {
  const traits = { ...host.traits, ...record.settings.traits };
  return { server, user: host.user, version: host.schedulerVersion, traits };
}

/** Relative paths and `~` start at the user's home on the cluster. */
export function remotePath({ host }: Pick<Site, 'host'>, path: string): string {
  return posix.resolve(host.home, path.replace(/^~(?=\/|$)/, '.'));
}

export function rootFolder(site: Site): string {
  return posix.join(remotePath(site, site.record.settings.jobsFolder), site.record.key);
}

export function inboxFolder(site: Site): string {
  return posix.join(rootFolder(site), 'inbox');
}

/** Making this directory is the claim on a submission. */
export function submissionDirectory(folder: string, { number }: Pick<SubmissionRecord, 'number'>): string {
  return posix.join(folder, `submission-${number}`);
}

export function handleOf({ job, submission }: Tracked): Handle {
  const { schedulerId, token } = submission;
  return { schedulerId, token, directory: job.own && submissionDirectory(job.own.folder, submission) };
}

export function trackedIn(jobs: JobRecord[]): Tracked[] {
  return jobs.flatMap((job) => job.submissions.map((submission) => ({ job, submission })));
}

export function logContext(site: Site, submission: SubmissionRecord, task: TaskRecord): LogContext {
  return {
    schedulerId: submission.schedulerId ?? '',
    taskId: task.sighting?.taskId ?? null,
    index: soleIndex(schedulerNumbers(submission, task.indexes)),
    name: submission.description.name,
    user: site.host.user,
    hosts: task.sighting?.hosts ?? task.report?.host ?? null,
  };
}

export function logPath(
  site: Site,
  submission: SubmissionRecord,
  task: TaskRecord,
  stream: 'stdout' | 'stderr',
): string | null {
  const { schedulerId, description } = submission;
  const pattern = description.logs && (description.logs[stream] ?? description.logs.stdout);
  if (!pattern || !schedulerId) return null;
  const path = site.scheduler.expandLogPattern(pattern, logContext(site, submission, task));
  return posix.resolve(description.workdir ?? site.host.home, path);
}
