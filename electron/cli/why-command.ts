import type { Command } from 'commander';
import {
  describeFix,
  excerptsOf,
  type FailureCause,
  type WaitExplanation,
} from '../../shared/api/diagnosis.ts';
import { hasFailures, hasWaiting, type Job } from '../../shared/model/job.ts';
import { plural } from '../../shared/format/words.ts';
import { withEngine } from './engine-client.ts';
import { describeJob, type JsonOption, print } from './output.ts';

function waitLines(job: Job, { reason, estimatedStartAt, findings, parents }: WaitExplanation): string[] {
  return [
    ...(reason && reason !== job.reason ? [`Its waiting tasks: ${reason}`] : []),
    ...parents.map(({ id, name, state }) => `It needs ${id} ${name}, which is ${state}.`),
    ...findings,
    ...(estimatedStartAt
      ? [`The scheduler expects a start at ${new Date(estimatedStartAt).toLocaleString()}.`]
      : []),
  ];
}

function causeLines(id: string, cause: FailureCause): string[] {
  const { title, isGuess, advice, tasks, count, fix, maxParts } = cause;
  return [
    `\n${title}${isGuess ? ' (a guess)' : ''}${tasks ? `: ${plural(count, 'task')}, ${tasks}` : ''}`,
    [advice, fix && `Try ${describeFix(fix)}.`].filter(Boolean).join(' '),
    maxParts
      ? `If it resumes from checkpoints: jobdeck rerun ${id}${tasks ? ` --only ${tasks}` : ''} --continue ${maxParts}`
      : '',
    ...excerptsOf(cause).flatMap(({ label, lines }) => [
      `${label}:`,
      ...lines.map((line) => `  | ${line.replaceAll('\t', '    ')}`),
    ]),
  ].filter(Boolean);
}

function why(id: string, options: JsonOption): Promise<void> {
  return withEngine(async (api) => {
    await api.refresh({ cluster: (await api.showJob({ id })).cluster });
    const job = await api.showJob({ id });
    const waiting = hasWaiting(job) ? await api.whyWaiting({ id }) : null;
    const failed = hasFailures(job) ? await api.whyFailed({ id }) : null;
    print(options, { id, state: job.state, reason: job.reason, waiting, failed }, () =>
      [
        describeJob(job),
        ...(waiting ? waitLines(job, waiting) : []),
        ...(failed?.causes.flatMap((cause) => causeLines(job.id, cause)) ?? []),
        failed?.notice,
      ]
        .filter(Boolean)
        .join('\n'),
    );
  });
}

export function addWhyCommand(program: Command): void {
  program
    .command('why <id>')
    .description('say why a job is waiting, or why it failed')
    .option('--json', 'print JSON')
    .action(why);
}
