// Finds the logs of a job from a terminal where the scheduler has not named them.
import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { commandLine } from '../../shared/format/shell.ts';
import { problem } from '../../shared/model/failure.ts';
import type { LogPatterns } from '../../shared/model/scheduler-status.ts';
import { type ClusterContext, logContext, logPath, remotePath } from '../jobs/cluster-context.ts';
import { paced } from '../jobs/pace.ts';
import { observed } from '../jobs/repository.ts';
import type { Observation } from '../jobs/submission-facts.ts';
import { lastSubmission, partsOf, publicId } from '../jobs/summary.ts';
import { askCommand, findScriptFile } from '../jobs/terminal-command.ts';
import type { JobRecord, SubmissionRecord } from '../store/records.ts';

const RETRY_MS = 60_000;

/** A log that is missing is looked for every few seconds, and the scheduler must not be asked each time. */
const searches = new WeakMap<SubmissionRecord, Promise<Observation | null>>();

function isNamedAfterJob(
  cluster: ClusterContext,
  submission: SubmissionRecord,
  { stdout }: LogPatterns,
): boolean {
  const context = logContext(cluster, submission, submission.tasks[0]!);
  const nameFor = (id: string): string =>
    cluster.scheduler.expandLogPattern(stdout, { ...context, schedulerId: id, taskId: id });
  return nameFor('1') !== nameFor('2');
}

async function search(cluster: ClusterContext, submission: SubmissionRecord): Promise<Observation | null> {
  const line = await askCommand(cluster, submission);
  if (!line) return null;
  const file = await findScriptFile(cluster, submission, line, null);
  const context = { script: null, foundPath: file?.namedAs, indexes: null, throttle: null };
  const command = cluster.scheduler.readCommand?.(line, context);
  if (!command) return null;
  const told = submission.description.logs;
  const logs = command.logsWith(file?.text ?? '', told);
  if (!logs) return command.isInteractive ? { kind: 'located', logs, source: 'terminal' } : null;
  // A script that was edited since may name the log of a later job.
  if (isDeepStrictEqual(logs, told) || (file?.isNewer && !isNamedAfterJob(cluster, submission, logs)))
    return null;
  return { kind: 'located', logs, source: 'script' };
}

/** Returns the same record if nothing new was learnt. */
export async function locateLogs(cluster: ClusterContext, job: JobRecord): Promise<JobRecord> {
  const submission = lastSubmission(job);
  if (job.own || submission.logSource || !submission.tasks.some(({ sighting }) => sighting?.startedAt))
    return job;
  // While accounting is down, the log is looked for where the scheduler said.
  const searching =
    searches.get(submission) ??
    search(cluster, submission).catch(() => {
      setTimeout(() => searches.delete(submission), paced(cluster.record, RETRY_MS)).unref();
      return null;
    });
  searches.set(submission, searching);
  const observation = await searching;
  if (!observation) return job;
  cluster.repository.record([observed({ job, submission }, observation)]);
  return cluster.repository.get(job.id) ?? job;
}

/** Takes the user's word for where the log is, once there is such a file. */
export async function setLog(cluster: ClusterContext, job: JobRecord, path: string): Promise<void> {
  if (job.own)
    throw problem(
      'invalid',
      `Job ${publicId(job)} was submitted through Jobdeck, which knows where its log is.`,
      'Open other files under Files, or download them.',
    );
  const submission = lastSubmission(job);
  const logs = {
    stdout: path.startsWith('~') ? remotePath(cluster, path) : posix.normalize(path),
    stderr: null,
  };
  const task = partsOf(job).find(
    (part) => part.submission === submission && part.status.startedAt !== null,
  )?.task;
  if (!task)
    throw problem(
      'invalid',
      `Job ${publicId(job)} has not started, so it has no log.`,
      'Name its log once it has.',
    );
  const file =
    logPath(cluster, { ...submission, description: { ...submission.description, logs } }, task, 'stdout') ??
    path;
  const { status } = await cluster.link.run({
    purpose: 'Look for a log',
    script: commandLine(['test', '-f', file]),
  });
  if (status !== 0)
    throw problem(
      'not-found',
      `There is no file ${file} on ${cluster.record.name}.`,
      'Check the path. A relative one starts at the job’s working folder.',
      'path',
    );
  cluster.repository.record([observed({ job, submission }, { kind: 'located', logs, source: 'user' })]);
}
