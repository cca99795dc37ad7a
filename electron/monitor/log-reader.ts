import { problem } from '../../shared/failure.ts';
import { isFinal } from '../../shared/job.ts';
import { type LogPart, type LogSource, MAX_CHUNK_BYTES } from '../../shared/logs.ts';
import { formatRanges, includesIndex, unionOf } from '../../shared/ranges.ts';
import { quote } from '../../shared/shell.ts';
import type { RawOutput } from '../connection/remote-shell.ts';
import type { JobRecord } from '../store/records.ts';
import { logContext, logPath, type Site, targetOf } from './site.ts';
import { type Part, partsOf, publicId } from './summary.ts';

/** The copy made when the job ended, read once the original has gone or been written over. */
export function keptLogPath({ own }: JobRecord, stream: LogSource['stream']): string {
  return `${own?.folder}/${stream}.log`;
}

function choosePart(job: JobRecord, index: number | undefined): Part {
  const parts = partsOf(job);
  const all = unionOf(parts.flatMap(({ indexes }) => indexes ?? []));
  const chosen = index ?? (parts.find(({ status }) => status.startedAt !== null)?.indexes ?? all)[0]?.[0];
  if (chosen === undefined) return parts[0]!;
  const part = parts.find(({ indexes }) => indexes && includesIndex(indexes, chosen));
  if (part) return { ...part, task: part.task && { ...part.task, indexes: [[chosen, chosen]] } };
  throw problem(
    'not-found',
    `Job ${publicId(job)} has no task ${chosen}.`,
    all.length > 0
      ? `Its tasks are ${formatRanges(all).slice(0, 200)}.`
      : 'It is not an array; leave the task out.',
  );
}

function explainAbsence(job: JobRecord, { status }: Part, path: string | null): string {
  if (status.startedAt === null)
    return isFinal(status.state) ? 'It never started, so it has no log.' : 'It has not started yet.';
  if (!isFinal(status.state)) return `Its log ${path} has not appeared yet.`;
  const causes = job.own
    ? 'It may have been moved, or written to a folder that only the node sees.'
    : 'It may have been moved, or the script named another file.';
  return `There is no log at ${path}. ${causes}`;
}

interface Request {
  purpose: string;
  /** Runs with `$file` and `$size` set. */
  script: string;
  timeoutSeconds?: number;
}

/** Finds a job's log, wherever it is by now, and runs a script on it. */
export async function withLog(
  site: Site,
  job: JobRecord,
  source: Omit<LogSource, 'id'>,
  request: Request,
): Promise<Omit<LogPart, 'base64' | 'start' | 'end'> & { output: RawOutput | null }> {
  const part = choosePart(job, source.task);
  const { submission, task, status } = part;
  const stream = submission.description.logs?.stderr ? source.stream : 'stdout';
  const path = task && logPath(site, submission, task, stream);
  const absent = { path, origin: 'file', size: 0, ended: isFinal(status.state), output: null } as const;
  // Until the job starts, a file of a fixed name is an earlier job's.
  const hasOwnName = [submission.schedulerId, task?.sighting?.taskId, job.own?.key].some(
    (id) => id && path && new RegExp(`(?<!\\d)0*${id}(?!\\d)`).test(path),
  );
  if (!path || (!hasOwnName && status.startedAt === null))
    return { ...absent, notice: explainAbsence(job, part, path) };

  const kept = job.own && job.finished && !part.indexes ? keptLogPath(job, stream) : path;
  const peek =
    task &&
    (!job.own || job.own.request.staging || submission.description.logs?.arriveLate) &&
    status.state === 'running'
      ? site.scheduler.peekLog?.(
          targetOf(site, submission.server),
          logContext(site, submission, task),
          stream,
        )
      : undefined;
  const output = await site.link.run({
    ...request,
    schedulerCalls: peek ? 1 : 0,
    script: [
      `file=${quote(path)} origin=file`,
      `kept=${quote(kept)}`,
      '[ -e "$file" ] || file=$kept origin=kept',
      // And once it has ended, a later job may write over that file.
      ...(hasOwnName ? [] : ['[ ! -f "$kept" ] || [ ! "$file" -nt "$kept" ] || file=$kept origin=kept']),
      ...(peek
        ? [
            `[ -s "$file" ] || { origin=scheduler file=$(mktemp) && trap 'rm -f "$file"' EXIT && { ${peek}\n} >"$file"; } || { echo scheduler; exit; }`,
          ]
        : []),
      '[ -f "$file" ] || exit 0',
      '[ -r "$file" ] || { echo closed; exit; }',
      'size=$(($(wc -c <"$file")))',
      'echo "$origin $size"',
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

/** The words of the first line, and what follows it. */
function splitHeader(bytes: Buffer): [string[], Buffer] {
  const end = bytes.indexOf('\n');
  return [bytes.toString('latin1', 0, Math.max(0, end)).split(' '), bytes.subarray(end + 1)];
}

/** Reads at most one chunk, from `offset`, or from that far before the end if it is negative. */
export async function readLog(
  site: Site,
  job: JobRecord,
  { offset, bytes = MAX_CHUNK_BYTES, ...source }: Omit<LogSource, 'id'> & { offset: number; bytes?: number },
): Promise<LogPart> {
  const { output, ...log } = await withLog(site, job, source, {
    purpose: 'Read a log',
    script: [
      `start=${offset}`,
      '[ $start -ge 0 ] || start=$((size + start))',
      '[ $start -ge 0 ] && [ $start -le $size ] || start=0',
      'echo $start',
      `tail -c +$((start + 1)) "$file" | head -c ${bytes}`,
    ].join('\n'),
  });
  const [[first], content] = splitHeader(output?.bytes ?? Buffer.alloc(0));
  const start = Number(first);
  const end = start + content.length;
  return { ...log, base64: content.toString('base64'), start, end, size: Math.max(log.size, end) };
}
