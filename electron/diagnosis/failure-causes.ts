// Why a job or its tasks failed: the finding, what the logs add to it, and what a rerun should change.
import type { FailureCause, FailureExplanation } from '../../shared/api/diagnosis.ts';
import { type ClusterChoices, NO_CHOICES } from '../../shared/model/capacity.ts';
import { toFailure } from '../../shared/model/failure.ts';
import { describeSize, isFailure } from '../../shared/model/job.ts';
import { countOf, formatRanges, soleIndex, unionOf } from '../../shared/format/ranges.ts';
import type { JobRecord, TaskRecord } from '../store/records.ts';
import { type Clue, clueIn, lastLines, MORE_MEMORY, MORE_TIME } from './log-clues.ts';
import { logEndsOf, MAX_LOGS_READ, ruleLogEndsOf } from './log-ends.ts';
import { locateLogs } from '../logs/locate-logs.ts';
import { partsFor, remedyFor } from './remedy.ts';
import { isSnakemakeHead, UNLOCK } from './snakemake-log.ts';
import { hasPassed } from '../jobs/clock.ts';
import { logContext, type ClusterContext } from '../jobs/cluster-context.ts';
import { continuationOf, lastSubmission, type Part, partsOf } from '../jobs/summary.ts';

type Finding = Clue & { isGuess: boolean; cannotContinue?: true };

const findings = new WeakMap<TaskRecord, Finding & Pick<FailureCause, 'ending'>>();
/** An ended task's record no longer changes, so a running sweep's logs are read once each. */
const settled = new WeakSet<TaskRecord>();

function timeAdvice(part: Part): string {
  const last = continuationOf([part], part.submission);
  if (!last) return MORE_TIME;
  if (last.part < last.maxParts) return 'It had parts left, but was not continued. Its log may say why.';
  const advice = `Part ${last.maxParts} was the last that it could use. Give it more parts or more time.`;
  const madeWay = part.task?.report?.end?.stoppedBy === 'limit';
  return madeWay && part.submission.resources.warnSeconds
    ? `${advice} A script that completes its work after the warning must say so, with \`touch "$JOBDECK_DONE"\`.`
    : advice;
}

function findingOf(cluster: ClusterContext, part: Part, tail: string, ruleLog = ''): Finding {
  const { status, task, submission } = part;
  const finding = (title: string, advice: string, needs?: Clue['needs']): Finding => ({
    title,
    advice,
    needs,
    isGuess: false,
    lines: (needs && clueIn(tail, needs)?.lines) ?? lastLines(tail),
  });
  const reason = status.reason ?? 'Failed';
  if (!task) return finding(reason, 'It was never submitted to the scheduler.');
  if (task.report?.end?.stoppedBy === 'guard')
    return finding(reason, 'Raise its run-time limit, if the job needs longer.');
  if (status.state === 'timed_out' && isSnakemakeHead(tail))
    return {
      ...finding('Out of time', `${UNLOCK} Then rerun it with more time.`, 'time'),
      cannotContinue: true,
    };
  if (status.state === 'timed_out') return finding('Out of time', timeAdvice(part), 'time');
  if (status.state === 'out_of_memory') return finding('Out of memory', MORE_MEMORY, 'memory');
  if (task.sighting?.interruption)
    return finding(reason, 'This was the cluster’s doing. Run it again as it is.');
  if (status.startedAt === null) {
    const size = describeSize(submission.description);
    const where = submission.description.queue ? ` in ${submission.description.queue}` : '';
    return finding(
      reason,
      size && `It asked for ${size}${where}. Compare that with what the cluster’s nodes have.`,
    );
  }
  const { taskId, schedulerId, index } = logContext(cluster, submission, task);
  // The scheduler's own line about this very job is no guess.
  if (cluster.scheduler.endingInLog?.(tail, taskId ?? schedulerId, index)?.state === 'out_of_memory')
    return finding('Out of memory', MORE_MEMORY, 'memory');
  const clue = clueIn(tail, undefined, ruleLog);
  if (clue) return { ...clue, isGuess: true };
  if (status.signal === 9 || status.exitCode === 137)
    return { ...finding('Killed, perhaps for using too much memory', MORE_MEMORY, 'memory'), isGuess: true };
  return finding(reason, tail.trim() ? 'No known cause shows in the log, which ends as below.' : '');
}

/** Returns why some logs stay unread, if so. */
async function readLogs(cluster: ClusterContext, job: JobRecord, failed: Part[]): Promise<string | null> {
  const unread = failed.filter(({ task, status }) => task && status.startedAt !== null && !settled.has(task));
  const batch = unread.slice(0, MAX_LOGS_READ);
  if (!batch[0]) return null;
  try {
    const ends = await logEndsOf(cluster, job, batch);
    const tails = ends.map(({ text, doubt }) => (doubt ? '' : text));
    const ruleLogs = await ruleLogEndsOf(cluster, job, batch, tails);
    batch.forEach((part, position) => {
      const { text, doubt } = ends[position]!;
      // A log that is not there may yet show on a slow file system.
      const isSettled = hasPassed(cluster.record.settings.lagSeconds * 1000, part.task!.changedAt);
      const finding = findingOf(cluster, part, tails[position]!, ruleLogs[position]?.text);
      findings.set(part.task!, {
        ...finding,
        advice: [finding.advice, doubt, ruleLogs[position]?.doubt].filter(Boolean).join(' '),
        ending: lastLines(text),
      });
      if (isSettled || text.trim()) settled.add(part.task!);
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
  cluster: ClusterContext,
  known: JobRecord,
  askChoices: () => Promise<ClusterChoices>,
): Promise<FailureExplanation> {
  // Accounting may not know that the script sent its output or its errors elsewhere.
  const isFromAccounting = lastSubmission(known).tasks.every(
    ({ sighting }) => sighting?.source === 'accounting',
  );
  const job = isFromAccounting ? await locateLogs(cluster, known) : known;
  const failed = partsOf(job).filter(({ status }) => isFailure(status.state));
  const notice = await readLogs(cluster, job, failed);
  const found = failed.map((part) => ({
    part,
    ...((part.task && findings.get(part.task)) ?? { ...findingOf(cluster, part, ''), ending: [] }),
  }));
  const choices = found.some(({ needs }) => needs) ? await askChoices() : NO_CHOICES;
  const causes = Array.from(
    Map.groupBy(found, ({ title, isGuess }) => `${isGuess} ${title}`).values(),
    (group): FailureCause => {
      const { part, needs, cannotContinue, ...example } =
        group.find(({ lines }) => lines.length > 0) ?? group[0]!;
      const parts = group.map((member) => member.part);
      const indexes = part.indexes && unionOf(parts.flatMap((member) => member.indexes ?? []));
      return {
        ...example,
        exampleTask: soleIndex(part.indexes),
        tasks: indexes && formatRanges(indexes),
        count: indexes ? countOf(indexes) : 1,
        maxParts: cannotContinue ? null : partsFor(parts, job, cluster.scheduler.info),
        ...remedyFor(needs, parts, cluster.scheduler.info, choices),
      };
    },
  );
  return { causes: causes.toSorted((a, b) => b.count - a.count), notice };
}
