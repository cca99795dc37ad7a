import { problem } from '../../shared/failure.ts';
import { isFinal, type LogChunk } from '../../shared/job.ts';
import { formatRanges, includesIndex, unionOf } from '../../shared/ranges.ts';
import { quote } from '../../shared/shell.ts';
import type { JobRecord } from '../store/records.ts';
import { logContext, logPath, type Site, targetOf } from './site.ts';
import { type Part, partsOf, publicId } from './summary.ts';

const CHUNK_BYTES = 512 * 1024;

type Stream = 'stdout' | 'stderr';

/** The copy made when the job ended, read once the original has gone or been written over. */
export function keptLogPath({ own }: JobRecord, stream: Stream): string {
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

/** Reads at most one chunk, from `offset`, or from that far before the end if it is negative. */
export async function readLog(
  site: Site,
  job: JobRecord,
  options: { task?: number; stream: Stream; offset: number },
): Promise<LogChunk> {
  const part = choosePart(job, options.task);
  const { submission, task, status } = part;
  const stream = submission.description.logs?.stderr ? options.stream : 'stdout';
  const path = task && logPath(site, submission, task, stream);
  const empty = { path, base64: '', start: 0, end: 0, size: 0, ended: isFinal(status.state) };
  // Until the job starts, a file of a fixed name is an earlier job's.
  const hasOwnName = [submission.schedulerId, task?.sighting?.taskId, job.own?.key].some(
    (id) => id && path && new RegExp(`(?<!\\d)0*${id}(?!\\d)`).test(path),
  );
  if (!path || (!hasOwnName && status.startedAt === null))
    return { ...empty, notice: explainAbsence(job, part, path) };

  const kept = job.own && job.finished && !part.indexes ? keptLogPath(job, stream) : path;
  const peek =
    task && (!job.own || job.own.request.staging) && status.state === 'running'
      ? site.scheduler.peekLog?.(
          targetOf(site, submission.server),
          logContext(site, submission, task),
          stream,
        )
      : undefined;
  const { bytes } = await site.link.run({
    purpose: 'Read a log',
    schedulerCalls: peek ? 1 : 0,
    script: [
      `file=${quote(path)} which=original`,
      `kept=${quote(kept)}`,
      '[ -e "$file" ] || file=$kept which=kept',
      // And once it has ended, a later job may write over that file.
      ...(hasOwnName ? [] : ['[ ! -f "$kept" ] || [ ! "$file" -nt "$kept" ] || file=$kept which=kept']),
      ...(peek
        ? [
            `[ -s "$file" ] || { file=$(mktemp) && trap 'rm -f "$file"' EXIT && { ${peek}\n} >"$file"; } || exit 0`,
          ]
        : []),
      '[ -f "$file" ] || exit 0',
      '[ -r "$file" ] || { echo closed; exit; }',
      `size=$(($(wc -c <"$file"))) start=${options.offset}`,
      '[ $start -ge 0 ] || start=$((size + start))',
      '[ $start -ge 0 ] && [ $start -le $size ] || start=0',
      'echo "$which $start $size"',
      `tail -c +$((start + 1)) "$file" | head -c ${CHUNK_BYTES}`,
    ].join('\n'),
  });
  const headerEnd = bytes.indexOf('\n');
  const [which, start, size] = bytes.toString('latin1', 0, Math.max(0, headerEnd)).split(' ');
  if (which === 'closed') return { ...empty, notice: `You may not read ${path}.` };
  if (!which) return { ...empty, notice: explainAbsence(job, part, path) };
  const content = bytes.subarray(headerEnd + 1);
  const end = Number(start) + content.length;
  return {
    ...empty,
    path: which === 'kept' ? kept : path,
    notice: null,
    base64: content.toString('base64'),
    start: Number(start),
    end,
    size: Math.max(Number(size), end),
  };
}
