// Why a job or its tasks failed: the verdict, what the logs add to it, and what a rerun should change.
import type { FailureCause, FailureExplanation } from '../../shared/answers.ts';
import { type ClusterChoices, NO_CHOICES } from '../../shared/capacity.ts';
import { toFailure } from '../../shared/failure.ts';
import { isFailure } from '../../shared/job.ts';
import { countOf, formatRanges, soleIndex, unionOf } from '../../shared/ranges.ts';
import { commandLine } from '../../shared/shell.ts';
import type { JobRecord, TaskRecord } from '../store/records.ts';
import { type Clue, clueIn, lastLines, MORE_MEMORY, MORE_TIME } from './log-clues.ts';
import { readLog } from './log-reader.ts';
import { remedyFor } from './remedy.ts';
import { logPath, type Site } from './site.ts';
import { type Part, partsOf } from './summary.ts';

const LONE_TAIL_BYTES = 32 * 1024;
const TASK_TAIL_BYTES = 4096;
const MAX_LOGS_READ = 500;

type Finding = Clue & { isGuess: boolean };

/** An ended task's record no longer changes, so a running sweep's logs are read once each. */
const findings = new WeakMap<TaskRecord, Finding>();

function findingOf({ status, task }: Part, tail: string): Finding {
  const verdict = (title: string, advice: string, needs?: Clue['needs']): Finding => ({
    title,
    advice,
    needs,
    isGuess: false,
    lines: (needs && clueIn(tail, needs)?.lines) ?? lastLines(tail),
  });
  const reason = status.reason ?? 'Failed';
  if (!task) return verdict(reason, 'It was never handed to the scheduler.');
  if (task.report?.end?.stoppedBy === 'guard')
    return verdict(reason, 'Raise the guard, if the job needs longer.');
  if (status.state === 'timed_out') return verdict('Out of time', MORE_TIME, 'time');
  if (status.state === 'out_of_memory') return verdict('Out of memory', MORE_MEMORY, 'memory');
  if (task.sighting?.interruption)
    return verdict(reason, 'This was the cluster’s doing. Run it again as it is.');
  const clue = clueIn(tail);
  if (clue) return { ...clue, isGuess: true };
  if (status.signal === 9 || status.exitCode === 137)
    return { ...verdict('Killed, perhaps for using too much memory', MORE_MEMORY, 'memory'), isGuess: true };
  return verdict(reason, tail.trim() ? 'No known cause shows in the log, which ends as below.' : '');
}

/** Errors come last, where they have a file of their own, so that they weigh most. */
const streamsOf = ({ submission }: Part): ('stdout' | 'stderr')[] =>
  submission.description.logs?.stderr ? ['stdout', 'stderr'] : ['stdout'];

async function loneTail(site: Site, job: JobRecord, part: Part): Promise<string> {
  const chunks = await Promise.all(
    streamsOf(part).map((stream) => readLog(site, job, { stream, offset: -LONE_TAIL_BYTES })),
  );
  return chunks.map(({ base64 }) => Buffer.from(base64, 'base64').toString()).join('\n');
}

async function taskTails(site: Site, parts: Part[]): Promise<string[]> {
  const paths = parts.map((part) =>
    streamsOf(part).flatMap((stream) => logPath(site, part.submission, part.task!, stream) ?? []),
  );
  const { stdout } = await site.link.run({
    purpose: 'Read the ends of failed tasks’ logs',
    script: [
      `ends() { for file; do [ ! -f "$file" ] || tail -c ${TASK_TAIL_BYTES} "$file" | tr -d '\\0'; echo; done; printf '\\0'; }`,
      ...paths.map((files) => commandLine(['ends', ...files])),
    ].join('\n'),
    maxBytes: 8 * MAX_LOGS_READ * TASK_TAIL_BYTES,
  });
  return stdout.split('\0');
}

/** Returns why some logs stay unread, if so. */
async function readLogs(site: Site, job: JobRecord, failed: Part[]): Promise<string | null> {
  const unread = failed.filter(
    ({ task, status }) => task && status.startedAt !== null && !findings.has(task),
  );
  const batch = unread.slice(0, MAX_LOGS_READ);
  if (!batch[0]) return null;
  try {
    const tails = batch[0].indexes ? await taskTails(site, batch) : [await loneTail(site, job, batch[0])];
    batch.forEach((part, position) => {
      // A log that is not there may yet show on a slow file system.
      const isSettled = Date.now() - part.task!.changedAt > site.record.settings.lagSeconds * 1000;
      const tail = tails[position] ?? '';
      if (isSettled || tail.trim()) findings.set(part.task!, findingOf(part, tail));
    });
  } catch (error) {
    return `The logs could not be read. ${toFailure(error).message}`;
  }
  const left = unread.length - batch.length;
  return left > 0
    ? `The logs of ${left.toLocaleString('en')} more tasks were not read yet; they are counted by their exit status.`
    : null;
}

export async function explainFailure(
  site: Site,
  job: JobRecord,
  askChoices: () => Promise<ClusterChoices>,
): Promise<FailureExplanation> {
  const failed = partsOf(job).filter(({ status }) => isFailure(status.state));
  const notice = await readLogs(site, job, failed);
  const found = failed.map((part) => ({
    part,
    ...((part.task && findings.get(part.task)) ?? findingOf(part, '')),
  }));
  const choices = found.some(({ needs }) => needs) ? await askChoices() : NO_CHOICES;
  const causes = Array.from(
    Map.groupBy(found, ({ title, isGuess }) => `${isGuess} ${title}`).values(),
    (group): FailureCause => {
      const { part, needs, ...example } = group.find(({ lines }) => lines.length > 0) ?? group[0]!;
      const parts = group.map((member) => member.part);
      const indexes = part.indexes && unionOf(parts.flatMap((member) => member.indexes ?? []));
      return {
        ...example,
        exampleTask: soleIndex(part.indexes),
        tasks: indexes && formatRanges(indexes),
        count: indexes ? countOf(indexes) : 1,
        ...remedyFor(needs, parts, site.scheduler.info, choices),
      };
    },
  );
  return { causes: causes.toSorted((a, b) => b.count - a.count), notice };
}
