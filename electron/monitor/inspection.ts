// Reads the exit records and log endings of jobs that failed or went missing, many in one command.
import { posix } from 'node:path';
import { soleIndex } from '../../shared/format/ranges.ts';
import { commandLine, withoutComments } from '../../shared/format/shell.ts';
import type { JobRecord, SubmissionRecord, TaskRecord } from '../store/records.ts';
import { type FolderWork, hungIn, unlessHung } from '../queries/hung-folders.ts';
import { observed, type Tracked } from '../jobs/repository.ts';
import { PRINT_CLOCK, wrapperUpdates } from './wrapper-events.ts';
import {
  logContext,
  logPath,
  type ClusterContext,
  submissionDirectory,
  trackedIn,
  recordFile,
} from '../jobs/cluster-context.ts';
import { lacksAttemptTimes } from '../jobs/earlier-attempts.ts';
import { awaitsOutcome, hasEnded, summarize } from '../jobs/summary.ts';
import { hasFinalState } from '../jobs/task-facts.ts';
import { awaitsInspection } from '../jobs/task-status.ts';
import functions from './inspection.sh?raw';

const TASKS_PER_COMMAND = 500;

type Target = Tracked & { task: TaskRecord; directory: string | null };

/** A script that outlives the killing of its step ends with an ordinary exit code. */
function mayBeMemoryKill({ token, description }: SubmissionRecord, { sighting }: TaskRecord): boolean {
  const isOverLimit = (sighting?.peakMemoryMb ?? 0) > (description.memoryMb ?? Infinity);
  return sighting?.signal === 9 || (token === null && isOverLimit);
}

function commandsFor(
  cluster: ClusterContext,
  { submission, task, directory }: Target,
  position: number,
): FolderWork {
  const index = soleIndex(task.indexes);
  if (task.indexes && index === null)
    return { label: position, folders: [], lines: directory ? [commandLine(['jd_records', directory])] : [] };
  // Without cgroups, only the log tells a memory kill from any other SIGKILL.
  const needsLog =
    cluster.scheduler.endingInLog && (!hasFinalState(task) || mayBeMemoryKill(submission, task));
  const log = needsLog
    ? logPath(cluster, submission, task, cluster.scheduler.endingStream ?? 'stderr')
    : null;
  return {
    label: position,
    folders: log ? [posix.dirname(log)] : [],
    lines: [
      ...(directory ? [commandLine(['jd_record', recordFile(directory, index)])] : []),
      ...(log ? [commandLine(['jd_log', position, log])] : []),
    ],
  };
}

async function inspectBatch(cluster: ClusterContext, targets: Target[]): Promise<void> {
  const { stdout } = await cluster.link.run({
    purpose: 'Read exit records',
    script: [
      PRINT_CLOCK,
      withoutComments(functions),
      ...unlessHung(targets.map((target, position) => commandsFor(cluster, target, position))),
      'true',
    ].join('\n'),
    timeoutSeconds: 60,
    maxBytes: 64 * 1024 * 1024,
  });
  const tails = new Map(
    Array.from(stdout.matchAll(/^log (\d+) (\S+)$/gm), ([, position, tail = '']) => [
      targets[Number(position)],
      Buffer.from(tail, 'base64').toString(),
    ]),
  );
  const hung = hungIn(stdout);
  // An outside job has its outcome anyway, so its log gets only one try.
  const read = targets.filter(({ job }, position) => !job.own || !hung.has(String(position)));
  const inspections = [...Map.groupBy(read, ({ submission }) => submission).values()].map((group) => {
    const tasks = group.map((target) => {
      const taskId = target.task.sighting?.taskId ?? target.submission.schedulerId ?? '';
      const { index } = logContext(cluster, target.submission, target.task);
      return {
        indexes: target.task.indexes,
        logVerdict: cluster.scheduler.endingInLog?.(tails.get(target) ?? '', taskId, index) ?? null,
      };
    });
    return observed(group[0]!, { kind: 'inspected', tasks });
  });
  // Records first: an inspection ends the job, and whether to retry it is decided then.
  cluster.repository.record([...wrapperUpdates(cluster, stdout), ...inspections]);
}

const isUnreadKill = (submission: SubmissionRecord, task: TaskRecord): boolean =>
  !task.inspected &&
  task.sighting?.state === 'failed' &&
  mayBeMemoryKill(submission, task) &&
  hasFinalState(task);

const hasUnreadParts = (task: TaskRecord): boolean =>
  !task.inspected && hasFinalState(task) && lacksAttemptTimes(task);

/** Its outcome stands, but its files can add to it: why an outside job was killed, or when the parts of ours ran. */
const hasMoreToTell = ({ own }: JobRecord, submission: SubmissionRecord, task: TaskRecord): boolean =>
  own ? submission.resources.maxParts !== undefined && hasUnreadParts(task) : isUnreadKill(submission, task);

const hasUnreadFiles = (job: JobRecord): boolean =>
  !job.deletion &&
  job.submissions.some((submission) => submission.tasks.some((task) => hasMoreToTell(job, submission, task)));

async function inspectEndedTasks(cluster: ClusterContext): Promise<void> {
  const targets = trackedIn(cluster.repository.where(cluster.record.name, hasUnreadFiles))
    .filter(({ job }) => job.own !== null || cluster.scheduler.endingInLog !== undefined)
    .flatMap(({ job, submission }) => {
      const directory = job.own && submissionDirectory(job.own.folder, submission);
      return submission.tasks
        .filter((task) => hasMoreToTell(job, submission, task))
        .map((task) => ({ job, submission, task, directory }));
    })
    .slice(0, TASKS_PER_COMMAND);
  if (targets.length > 0) await inspectBatch(cluster, targets);
}

export type IsDue = (task: TaskRecord, submission: SubmissionRecord) => boolean;

export async function inspectFiles(cluster: ClusterContext, isDue: IsDue): Promise<void> {
  const isOpen = (job: JobRecord): boolean =>
    !hasEnded(job) || (!job.deletion && summarize(job).state === 'unknown');
  const targets = trackedIn(
    cluster.repository.where(cluster.record.name, awaitsOutcome).filter(isOpen),
  ).flatMap(({ job, submission }) => {
    if (!job.own) return [];
    const directory = submissionDirectory(job.own.folder, submission);
    return submission.tasks
      .filter((task) => awaitsInspection(task, true) || isDue(task, submission))
      .map((task) => ({ job, submission, task, directory }));
  });
  for (let start = 0; start < targets.length; start += TASKS_PER_COMMAND)
    await inspectBatch(cluster, targets.slice(start, start + TASKS_PER_COMMAND));
  await inspectEndedTasks(cluster);
}
