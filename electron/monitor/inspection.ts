// Reads the exit records and log endings of our jobs that failed or went missing, all in one command.
import { soleIndex } from '../../shared/ranges.ts';
import { commandLine } from '../../shared/shell.ts';
import type { JobRecord, SubmissionRecord, TaskRecord } from '../store/records.ts';
import { observed, type Tracked } from './ledger.ts';
import { PRINT_CLOCK, reportEntries } from './reports.ts';
import { logContext, logPath, type Site, submissionDirectory, trackedIn } from './site.ts';
import { awaitsOutcome, hasEnded, summarize } from './summary.ts';
import { hasVerdict } from './task-facts.ts';
import { awaitsInspection } from './task-status.ts';

const TASKS_PER_COMMAND = 500;

const FUNCTIONS = `${PRINT_CLOCK}
jd_record() { [ ! -r "$1" ] || while read -r line; do echo "$line"; done <"$1"; }
jd_records() { find "$1" -name 'record.*' -exec cat {} +; }
jd_log() { [ ! -f "$2" ] || echo "log $1 $(tail -c 4096 "$2" | base64 | tr -d '\\n')"; }`;

type Target = Tracked & { task: TaskRecord; directory: string };

function commandsFor(site: Site, { submission, task, directory }: Target, position: number): string[] {
  const index = soleIndex(task.indexes);
  if (task.indexes && index === null) return [commandLine(['jd_records', directory])];
  // Without cgroups, only the log tells a memory kill from any other SIGKILL.
  const needsLog = site.scheduler.verdictInLog && (!hasVerdict(task) || task.sighting?.signal === 9);
  const log = needsLog ? logPath(site, submission, task, site.scheduler.verdictStream ?? 'stderr') : null;
  return [
    commandLine(['jd_record', `${directory}/record.${index ?? '-'}`]),
    ...(log ? [commandLine(['jd_log', position, log])] : []),
  ];
}

async function inspectBatch(site: Site, targets: Target[]): Promise<void> {
  const { stdout } = await site.link.run({
    purpose: 'Read exit records',
    script: [
      FUNCTIONS,
      ...targets.flatMap((target, position) => commandsFor(site, target, position)),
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
  const inspections = [...Map.groupBy(targets, ({ submission }) => submission).values()].map((group) => {
    const tasks = group.map((target) => {
      const taskId = target.task.sighting?.taskId ?? target.submission.schedulerId ?? '';
      const { index } = logContext(site, target.submission, target.task);
      return {
        indexes: target.task.indexes,
        logVerdict: site.scheduler.verdictInLog?.(tails.get(target) ?? '', taskId, index) ?? null,
      };
    });
    return observed(group[0]!, { kind: 'inspected', tasks });
  });
  // Records first: an inspection ends the job, and whether to retry it is decided then.
  site.ledger.record([...reportEntries(site, stdout), ...inspections]);
}

export type IsDue = (task: TaskRecord, submission: SubmissionRecord) => boolean;

export async function inspectFiles(site: Site, isDue: IsDue): Promise<void> {
  const isOpen = (job: JobRecord): boolean =>
    !hasEnded(job) || (!job.deletion && summarize(job).state === 'unknown');
  const targets = trackedIn(site.ledger.where(site.record.name, awaitsOutcome).filter(isOpen)).flatMap(
    ({ job, submission }) => {
      if (!job.own) return [];
      const directory = submissionDirectory(job.own.folder, submission);
      return submission.tasks
        .filter((task) => awaitsInspection(task, true) || isDue(task, submission))
        .map((task) => ({ job, submission, task, directory }));
    },
  );
  for (let start = 0; start < targets.length; start += TASKS_PER_COMMAND)
    await inspectBatch(site, targets.slice(start, start + TASKS_PER_COMMAND));
}
