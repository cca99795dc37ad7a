// Reads the ends of failed tasks' logs.
import { posix } from 'node:path';
import { type LogPart, WRITTEN_LATER } from '../../shared/api/logs.ts';
import { commandLine, withoutComments } from '../../shared/format/shell.ts';
import { type ClusterContext, logPath } from '../jobs/cluster-context.ts';
import { type Part, publicId } from '../jobs/summary.ts';
import { LATER_WRITES_FUNCTION, laterWritesTo } from '../logs/later-writes.ts';
import { explainAbsence, readLog } from '../logs/log-reader.ts';
import { sinceLastPart } from '../logs/new-part.ts';
import type { JobRecord } from '../store/records.ts';
import { ruleLogIn } from './log-clues.ts';
import functions from './log-ends.sh?raw';
import { type LogStarts, logStartsOf } from './log-starts.ts';

export const MAX_LOGS_READ = 500;
const LONE_TAIL_BYTES = 32 * 1024;
const TASK_TAIL_BYTES = 4096;

const RULE_LOG_OVERWRITTEN =
  'That file was overwritten after this failure, as by a later run, so its lines are not shown.';

export interface LogEnd {
  text: string;
  /** Why the text tells nothing about this task, if so. */
  doubt: string | null;
}

/** Errors come last, where they have a file of their own, so that they weigh most. */
const streamsOf = ({ submission }: Part): ('stdout' | 'stderr')[] =>
  submission.description.logs?.stderr ? ['stdout', 'stderr'] : ['stdout'];

/** What went wrong in an earlier part is not why this one failed. The line between them also shows in a kept copy. */
const joined = (ends: string[]): string => ends.map(sinceLastPart).join('\n');

function withNextStep(
  job: JobRecord,
  { submission, indexes }: Part,
  absence: string,
  path: string | null,
): string {
  return job.own || submission.logSource === 'terminal' || path === '/dev/null'
    ? absence
    : `${absence} If you know where it is, name it ${indexes ? '' : 'in the Log tab, or '}with \`jobdeck logs ${publicId(job)} --file PATH\`.`;
}

/** Offsets mean nothing in a copy of a log's end, or in a file that has shrunk. */
function textFrom(offset: number, { base64, start, size, origin }: LogPart): string {
  const skipped = origin === 'kept' || offset > size ? 0 : Math.max(0, offset - start);
  return Buffer.from(base64, 'base64').subarray(skipped).toString();
}

async function loneEnd(
  cluster: ClusterContext,
  job: JobRecord,
  part: Part,
  starts: LogStarts,
): Promise<LogEnd> {
  const streams = streamsOf(part);
  const chunks = await Promise.all(
    streams.map((stream) => readLog(cluster, job, { stream, offset: -LONE_TAIL_BYTES })),
  );
  const text = joined(chunks.map((chunk, at) => textFrom(starts[streams[at]!], chunk)));
  if (chunks.some(({ origin }) => origin === 'later')) return { text, doubt: WRITTEN_LATER };
  const { notice, path } = chunks[0]!;
  const isAbsent = chunks.every((chunk) => chunk.notice !== null);
  return { text, doubt: isAbsent ? withNextStep(job, part, notice!, path) : null };
}

/** Each list holds the arguments of one call. */
async function endsOf(
  cluster: ClusterContext,
  call: 'jd_ends' | 'jd_rule_end',
  lists: string[][],
): Promise<{ state: string; text: string }[]> {
  if (lists.every((words) => words.length === 0)) return [];
  const { stdout } = await cluster.link.run({
    purpose: 'Read the ends of failed tasks’ logs',
    script: [
      LATER_WRITES_FUNCTION,
      withoutComments(functions),
      ...lists.map((words) => commandLine([call, TASK_TAIL_BYTES, ...words])),
    ].join('\n'),
    maxBytes: 8 * MAX_LOGS_READ * TASK_TAIL_BYTES,
  });
  return stdout.split('\0').map((printed) => {
    const [, state = '', text = ''] = /^(\w+)\n(.*)$/s.exec(printed) ?? [];
    return { state, text: joined(text.split('\x1e')) };
  });
}

/** One for each part. */
export async function logEndsOf(cluster: ClusterContext, job: JobRecord, parts: Part[]): Promise<LogEnd[]> {
  const starts = await logStartsOf(cluster, job, parts);
  if (parts[0] && !parts[0].indexes) return [await loneEnd(cluster, job, parts[0], starts[0]!)];
  const laterFrom = laterWritesTo(cluster, job);
  const logs = parts.map((part, position) =>
    streamsOf(part).flatMap((stream) => {
      const path = logPath(cluster, part.submission, part.task!, stream);
      return path === null ? [] : { path, start: starts[position]![stream] };
    }),
  );
  const ends = await endsOf(
    cluster,
    'jd_ends',
    parts.map((part, position) =>
      logs[position]!.flatMap(({ path, start }) => [path, laterFrom(part, path), `${start}`]),
    ),
  );
  return parts.map((part, position) => {
    const { state, text } = ends[position] ?? { state: 'missing', text: '' };
    const path = logs[position]![0]?.path ?? null;
    if (state === 'missing')
      return { text, doubt: withNextStep(job, part, explainAbsence(job, part, path), path) };
    return { text, doubt: state === 'later' ? WRITTEN_LATER : null };
  });
}

/** Each list is empty, or holds a rule's log, the second from which a change to it is suspect, and the file that reports the failure. */
export async function readRuleLogs(cluster: ClusterContext, lists: string[][]): Promise<LogEnd[]> {
  return (await endsOf(cluster, 'jd_rule_end', lists)).map(({ state, text }) =>
    state === 'later' ? { text: '', doubt: RULE_LOG_OVERWRITTEN } : { text, doubt: null },
  );
}

/** For each part, the end of the log of the Snakemake rule that failed in it. */
export function ruleLogEndsOf(
  cluster: ClusterContext,
  job: JobRecord,
  parts: Part[],
  texts: string[],
): Promise<LogEnd[]> {
  const laterFrom = laterWritesTo(cluster, job);
  const lists = parts.map((part, position) => {
    const [log, { workdir }] = [ruleLogIn(texts[position]!), part.submission.description];
    if (!log || !workdir) return [];
    const path = posix.resolve(workdir, log);
    return [path, laterFrom(part, path), logPath(cluster, part.submission, part.task!, 'stderr') ?? ''];
  });
  return readRuleLogs(cluster, lists);
}
