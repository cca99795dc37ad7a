import type { Command } from 'commander';
import { formatDuration } from '../../shared/format/duration.ts';
import { someOf } from '../../shared/format/words.ts';
import { type CodeSnapshot, describeAmount, describeCommit } from '../../shared/model/code.ts';
import {
  describeAttempt,
  isOneChain,
  type JobDetails,
  totalLabel,
  totalWith,
} from '../../shared/model/job.ts';
import { MEASUREMENT_NAMES, MEASUREMENTS } from '../../shared/model/measurements.ts';
import { withEngine } from './engine-client.ts';
import { describeJob, type JsonOption, print, table } from './output.ts';

function codeFacts({ versions }: JobDetails): [string, string][] {
  const describe = (snapshot: CodeSnapshot | null): string =>
    snapshot
      ? `${describeCommit(snapshot)} (${describeAmount(snapshot)}, snapshot ${snapshot.hash.slice(0, 8)})`
      : 'an earlier script';
  const earlier = versions
    .slice(0, -1)
    .map(({ name, snapshot }): [string, string] => [`Code ${name}`, describe(snapshot)]);
  const latest = versions.at(-1)?.snapshot;
  if (!latest) return earlier;
  const changes = latest.uncommitted.map(({ path, status }) => `${path} (${status})`);
  return [
    ['Code', describe(latest)],
    ...(latest.dirty ? [['Uncommitted', someOf(changes, latest.uncommittedCount)] as [string, string]] : []),
    ...earlier,
  ];
}

function describeDetails(job: JobDetails): string {
  const run = isOneChain(job) ? 'Part' : job.continuation ? 'Run' : 'Attempt';
  const duration = (seconds: number | null): string | null =>
    seconds === null ? null : formatDuration(seconds);
  const facts: [string, string | number | null][] = [
    ['Submitted', job.submittedAt],
    ['Started', job.startedAt],
    ['Ended', job.endedAt],
    ['Used', duration(job.elapsedSeconds)],
    [totalLabel(job), duration(totalWith(job, job.elapsedSeconds))],
    ['Limit', duration(job.limitSeconds)],
    ['Exit code', job.exitCode],
    ...MEASUREMENT_NAMES.map((name): [string, string | null] => [
      MEASUREMENTS[name].label,
      job[name] === null ? null : MEASUREMENTS[name].format(job[name]),
    ]),
    ['Hosts', job.hosts],
    ...codeFacts(job),
    job.continuation ? ['Parts', describeAttempt(job)] : ['Attempts', job.attempts],
    ...job.earlierAttempts.map(({ number, outcome, elapsedSeconds }): [string, string] => [
      `${run} ${number}`,
      [outcome, duration(elapsedSeconds)].filter(Boolean).join(', after '),
    ]),
    [
      'Tasks',
      job.taskCounts &&
        Object.entries(job.taskCounts)
          .map(([state, count]) => `${count} ${state}`)
          .join(', '),
    ],
    ['Tags', job.tags.join(' ') || null],
    ['Note', job.note],
    ['Working folder', job.workdir],
    ['Job folder', job.folder],
    ['Results', job.results === null ? null : JSON.stringify(job.results)],
    ...[...job.alerts.map(({ message }) => message), ...job.warnings].map((warning): [string, string] => [
      'Warning',
      warning,
    ]),
  ];
  return `${describeJob(job)}\n${table(facts.flatMap(([label, value]) => (value === null ? [] : [[label, String(value)]])))}`;
}

function show(id: string, options: JsonOption): Promise<void> {
  return withEngine(async (api) => {
    const job = await api.showJob({ id });
    print(options, job, () => describeDetails(job));
  });
}

export function addShowCommand(program: Command): void {
  program
    .command('show <id>')
    .description('show a job with its request and results')
    .option('--json', 'print JSON')
    .action(show);
}
