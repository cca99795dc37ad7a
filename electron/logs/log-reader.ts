import { problem } from '../../shared/model/failure.ts';
import { isFinal } from '../../shared/model/job.ts';
import { type LogPart, type LogSource, MAX_CHUNK_BYTES } from '../../shared/api/logs.ts';
import { intersect } from '../../shared/format/ranges.ts';
import { commandLine, shellFunction, withoutComments } from '../../shared/format/shell.ts';
import type { RawOutput } from '../connection/remote-shell.ts';
import type { JobRecord } from '../store/records.ts';
import { keptLogPath, logContext, logPath, type ClusterContext, targetOf } from '../jobs/cluster-context.ts';
import { chooseRun, hasBegun } from '../jobs/runs.ts';
import { type Part, publicId } from '../jobs/summary.ts';
import { earlierRuns } from '../jobs/details.ts';
import { hasOwnName, LATER_WRITES_FUNCTION, laterWritesTo } from './later-writes.ts';
import { locateLogs } from './locate-logs.ts';
import functions from './log-reader.sh?raw';

function chooseAttempt(job: JobRecord, number: number): Part {
  const part = earlierRuns(job)[number - 1]?.part;
  if (part) return part;
  throw problem(
    'not-found',
    `Job ${publicId(job)} has no earlier attempt ${number}.`,
    `\`jobdeck show ${publicId(job)}\` lists them.`,
  );
}

function earlierLogOf(job: JobRecord, { indexes }: Part): string {
  const earlier = earlierRuns(job).findLast(
    ({ attempt, part }) =>
      attempt.startedAt && (!indexes || intersect(indexes, part.indexes ?? []).length > 0),
  );
  return earlier
    ? ` The log of the run before is in the Details tab, and \`jobdeck logs ${publicId(job)} --attempt ${earlier.attempt.number}\` prints it.`
    : '';
}

export function explainAbsence(job: JobRecord, part: Part, path: string | null): string {
  const { status, submission } = part;
  if (!hasBegun(part))
    return `${isFinal(status.state) ? 'It never started, so it has no log.' : 'It has not started yet.'}${earlierLogOf(job, part)}`;
  if (submission.logSource === 'terminal')
    return 'It ran interactively, so its output went to the terminal and there is no log.';
  if (path === null) return 'The scheduler does not say where its log is.';
  if (path === '/dev/null') return 'Its output was sent to /dev/null, so there is no log.';
  if (!isFinal(status.state)) return `Its log ${path} has not appeared yet.`;
  if (job.own && path.startsWith(`${job.own.folder}/`))
    return `There is no log at ${path}. It was in the job folder, which may have expired or been cleared.`;
  const causes = job.own
    ? 'It may have been moved, or written to a folder that only the node sees.'
    : 'It may have been moved, or the script named another file.';
  return `There is no log at ${path}. ${causes}`;
}

interface Request {
  purpose: string;
  /** Runs after log-reader.sh has set `$file` and `$size`. */
  script: string;
  timeoutSeconds?: number;
}

type Found = Omit<LogPart, 'base64' | 'start' | 'end'> & { output: RawOutput | null };

/** Runs a request on one file, be it a job's log or any other. */
export type Opener = (request: Request) => Promise<Found>;

async function withKnownLog(
  cluster: ClusterContext,
  job: JobRecord,
  source: Omit<LogSource, 'id'>,
  request: Request,
): Promise<Found> {
  const isEarlier = source.attempt !== undefined;
  const part =
    source.attempt === undefined ? chooseRun(job, source.task).part : chooseAttempt(job, source.attempt);
  const { submission, task, status } = part;
  const stream = submission.description.logs?.stderr ? source.stream : 'stdout';
  const path = task && logPath(cluster, submission, task, stream);
  const absent = { path, origin: 'file', size: 0, ended: isFinal(status.state), output: null } as const;
  // Until the job starts, a file of a fixed name is an earlier job's.
  const isShared = path !== null && !hasOwnName(job, part, path);
  if (!path || (isShared && !hasBegun(part))) return { ...absent, notice: explainAbsence(job, part, path) };

  if (isEarlier) {
    const latest = chooseRun(job, part.indexes?.[0]?.[0]).part;
    if (
      latest.task &&
      latest.status.startedAt !== null &&
      logPath(cluster, latest.submission, latest.task, stream) === path
    )
      return {
        ...absent,
        ended: true,
        notice: `This attempt has no log of its own, as the latest one also wrote to ${path}.`,
      };
  }

  const kept = job.own && job.finished && !part.indexes && !isEarlier ? keptLogPath(job, stream) : path;
  const peek =
    task &&
    (!job.own || job.own.request.staging || submission.description.logs?.arriveLate) &&
    status.state === 'running'
      ? cluster.scheduler.peekLog?.(
          targetOf(cluster, submission.server),
          logContext(cluster, submission, task),
          stream,
        )
      : undefined;
  const output = await cluster.link.run({
    ...request,
    schedulerCalls: peek ? 1 : 0,
    script: [
      withoutComments(functions),
      LATER_WRITES_FUNCTION,
      commandLine(['jd_locate', path, kept, ...(isShared ? ['shared-name'] : [])]),
      commandLine(['jd_mark_later', laterWritesTo(cluster, job)(part, path)]),
      ...(peek ? [shellFunction('jd_peek', [peek]), 'jd_ask_scheduler'] : []),
      'jd_open',
      request.script,
    ].join('\n'),
  });
  const [[origin, size], bytes] = splitHeader(output.bytes);
  if (origin === 'closed') return { ...absent, notice: `You may not read ${path}.` };
  const found = { ...absent, origin: (origin || 'file') as LogPart['origin'] };
  if (!size) return { ...found, notice: explainAbsence(job, part, path) };
  return {
    ...found,
    path: origin === 'kept' ? kept : path,
    notice: null,
    size: Number(size),
    output: { ...output, bytes },
  };
}

/** Finds a job's log, wherever it is by now, and runs a script on it. */
export async function withLog(
  cluster: ClusterContext,
  job: JobRecord,
  source: Omit<LogSource, 'id'>,
  request: Request,
): Promise<Found> {
  const found = await withKnownLog(cluster, job, source, request);
  const located = found.output ? job : await locateLogs(cluster, job);
  return located === job ? found : withKnownLog(cluster, located, source, request);
}

/** Nothing tells when a file that is no job's log has ended. */
export async function withPlainFile(
  link: Pick<ClusterContext['link'], 'run'>,
  path: string,
  request: Request,
): Promise<Found> {
  const output = await link.run({
    ...request,
    script: [
      withoutComments(functions),
      commandLine(['jd_locate', path, path]),
      'jd_open',
      request.script,
    ].join('\n'),
  });
  const [[origin, size], bytes] = splitHeader(output.bytes);
  const file = { path, origin: 'file', ended: false } as const;
  if (size) return { ...file, notice: null, size: Number(size), output: { ...output, bytes } };
  const notice =
    origin === 'closed' ? `You may not read ${path}.` : `${path} is not there, or is not a plain file.`;
  return { ...file, notice, size: 0, output: null };
}

/** The words of the first line, and what follows it. */
function splitHeader(bytes: Buffer): [string[], Buffer] {
  const end = bytes.indexOf('\n');
  return [bytes.toString('latin1', 0, Math.max(0, end)).split(' '), bytes.subarray(end + 1)];
}

/** Reads at most one chunk, from `offset`, or from that far before the end if it is negative. */
export async function readPart(
  open: Opener,
  purpose: string,
  offset: number,
  bytes: number,
): Promise<LogPart> {
  const { output, ...log } = await open({ purpose, script: commandLine(['jd_read', offset, bytes]) });
  const [[first], content] = splitHeader(output?.bytes ?? Buffer.alloc(0));
  const start = Number(first);
  const end = start + content.length;
  return { ...log, base64: content.toString('base64'), start, end, size: Math.max(log.size, end) };
}

export function readLog(
  cluster: ClusterContext,
  job: JobRecord,
  { offset, bytes = MAX_CHUNK_BYTES, ...source }: Omit<LogSource, 'id'> & { offset: number; bytes?: number },
): Promise<LogPart> {
  return readPart((request) => withLog(cluster, job, source, request), 'Read a log', offset, bytes);
}
