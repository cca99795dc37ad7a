import type { Command } from 'commander';
import {
  describeFix,
  excerptsOf,
  type FailureCause,
  type WaitExplanation,
} from '../../shared/api/diagnosis.ts';
import type { Api } from '../../shared/api/contract.ts';
import { formatClock } from '../../shared/format/duration.ts';
import { commandLine } from '../../shared/format/shell.ts';
import { toFailure } from '../../shared/model/failure.ts';
import { awaitsRoom, offerLabel, type Offers } from '../../shared/model/places.ts';
import { hasFailures, hasWaiting, type Job } from '../../shared/model/job.ts';
import { quote } from '../../shared/format/shell.ts';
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

function offerLines(id: string, { offers, notes }: Offers): string[] {
  return [
    ...notes,
    ...offers.flatMap((offer) => {
      const { queue, walltimeSeconds } = offer.change;
      const options = [
        ...(queue ? ['--queue', queue] : []),
        ...(walltimeSeconds ? ['--time', formatClock(walltimeSeconds)] : []),
      ];
      return [
        `${offerLabel(offer)}: ${[...offer.grounds, ...offer.risks].join(' ')}`,
        `  ${commandLine(['jobdeck', 'change', id, ...options, '--if-waiting'])}`,
      ];
    }),
  ];
}

/** The reasons are worth having even if the other queues cannot be asked about. */
async function explainWait(api: Api, job: Job): Promise<WaitExplanation> {
  const explanation = await api.whyWaiting({ id: job.id });
  if (!awaitsRoom(job)) return explanation;
  const sooner = await api.findSoonerStarts({ id: job.id }).catch((error: unknown) => ({
    notes: [...explanation.notes, `Other queues were not compared. ${toFailure(error).message}`],
  }));
  return { ...explanation, ...sooner };
}

function causeLines({ id, cluster, continuation }: Job, cause: FailureCause): string[] {
  const { title, isGuess, advice, tasks, count, fix, maxParts, isAboutDisk } = cause;
  return [
    `\n${title}${isGuess ? ' (a guess)' : ''}${tasks ? `: ${plural(count, 'task')}, ${tasks}` : ''}`,
    [advice, fix && `Try ${describeFix(fix)}.`].filter(Boolean).join(' '),
    maxParts
      ? `${continuation ? 'To go on with the same walltime' : 'If it resumes from checkpoints'}: jobdeck rerun ${id}${tasks ? ` --only ${tasks}` : ''} --continue ${maxParts}`
      : '',
    isAboutDisk ? `To see your quotas: jobdeck disk --cluster ${quote(cluster)}` : '',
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
    const waiting = hasWaiting(job) ? await explainWait(api, job) : null;
    const failed = hasFailures(job) ? await api.whyFailed({ id }) : null;
    print(options, { id, state: job.state, reason: job.reason, waiting, failed }, () =>
      [
        describeJob(job),
        ...(waiting ? [...waitLines(job, waiting), ...offerLines(job.id, waiting)] : []),
        ...(failed?.causes.flatMap((cause) => causeLines(job, cause)) ?? []),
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
    .description('say why a job is waiting and what would start it sooner, or why it failed')
    .option('--json', 'print JSON')
    .action(why);
}
