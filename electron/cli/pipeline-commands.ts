import type { Command } from 'commander';
import type { Api } from '../../shared/api/contract.ts';
import type { FailureCause, FailureExplanation } from '../../shared/api/diagnosis.ts';
import { formatMegabytes } from '../../shared/format/size.ts';
import { plural } from '../../shared/format/words.ts';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { isFailure, isFinal } from '../../shared/model/job.ts';
import {
  adviceAfterCancel,
  countIn,
  describeAdvice,
  describeProgress,
  type FailedSample,
  type Pipeline,
  type PipelineDetails,
  sizeOf,
  titleOf,
} from '../../shared/model/pipeline.ts';
import { formatShare } from '../../shared/model/usage.ts';
import {
  durationCell,
  type JsonOption,
  print,
  printTroubles,
  table,
  timeCell,
  withProgress,
} from './output.ts';
import { withEngine } from './engine-client.ts';
import { briefOf } from './list-command.ts';

/** Each costs a look at its logs. */
const FAILURES_EXPLAINED = 5;

type ExplainedFailure = FailedSample & { causes: FailureCause[] | null };

const WAITING = 'Waiting for the queue to be listed…';

function noteOf({ isGuess, isGrouped, reason }: Pipeline): string {
  return [isGuess && 'A guess', !isGrouped && 'Ungrouped', reason].filter(Boolean).join('. ');
}

function list(options: JsonOption & { cluster?: string; cached?: boolean; all?: boolean }): Promise<void> {
  const { cluster, cached, all } = options;
  return withEngine(async (api) => {
    const clusters = await (cached
      ? api.listClusters({ cluster })
      : withProgress(api.refresh({ cluster }), WAITING));
    const pipelines = (await api.listPipelines({ cluster })).filter(({ isGrouped }) => isGrouped || all);
    printTroubles(clusters.filter(({ host }) => host));
    print(options, { pipelines, clusters: clusters.map(briefOf) }, () =>
      pipelines.length === 0
        ? 'No run of Snakemake, Nextflow, submitit, Hydra or Dask was found in the last week.'
        : table([
            ['ID', 'CLUSTER', 'PIPELINE', 'STARTED', 'STATE', 'PROGRESS', 'FOLDER', 'NOTE'],
            ...pipelines.map((one) => [
              one.id,
              one.cluster,
              titleOf(one),
              timeCell(one.submittedAt),
              one.state,
              describeProgress(one),
              one.folder ?? '-',
              noteOf(one),
            ]),
          ]),
    );
  });
}

async function afterPoll(api: Api, id: string): Promise<PipelineDetails> {
  const { cluster } = await api.showPipeline({ id });
  printTroubles(await withProgress(api.refresh({ cluster }), WAITING));
  await api.listPipelines({ cluster });
  return api.showPipeline({ id });
}

function stepTable({ steps }: Pipeline): string {
  return table([
    ['STEP', 'DONE', 'LIVE', 'FAILED', 'RETRIES', 'MEAN', 'LONGEST', 'CPU USE', 'PEAK MEMORY'],
    ...steps.map((step) => [
      step.isLocal ? `${step.name} (local)` : step.name,
      `${step.counts.succeeded ?? 0}/${sizeOf(step)}`,
      String(countIn(step.counts, (state) => !isFinal(state))),
      String(countIn(step.counts, isFailure)),
      String(step.retries),
      durationCell(step.meanSeconds),
      durationCell(step.longestSeconds),
      step.cpuEfficiency === null ? '-' : formatShare(step.cpuEfficiency),
      step.peakMemoryMb === null ? '-' : formatMegabytes(step.peakMemoryMb),
    ]),
  ]);
}

function failureLines({ jobId, step, sample, state, reason, causes }: ExplainedFailure): string[] {
  const next = jobId ? `See \`jobdeck why ${jobId}\` and \`jobdeck logs ${jobId}\`.` : 'See the run’s log.';
  return [
    `Failed: ${[step, sample].filter(Boolean).join(' ')} (${reason ?? state}). ${next}`,
    ...(causes ?? []).flatMap(({ title, tasks, lines, advice, isGuess }) => [
      ...(tasks ? [`  Tasks ${tasks}: ${title}`] : []),
      ...lines.map((line) => `  | ${line.replaceAll('\t', '    ')}`),
      ...(advice ? [`  ${isGuess ? 'A guess: ' : ''}${advice}`] : []),
    ]),
  ];
}

function describe(pipeline: PipelineDetails, failures: ExplainedFailure[]): string {
  const { id, cluster, state, reason, folder, head, log, isGuess, isGrouped, unseenJobs, steps, live } =
    pipeline;
  const facts = [
    ['Progress', describeProgress(pipeline)],
    ['Folder', folder],
    ['Log', log],
    ['Head job', head && `${head.id}${head.isGuess ? ' (a guess)' : ''}`],
    [
      'Grouping',
      isGrouped ? isGuess && `A guess, which \`jobdeck pipelines ungroup ${id}\` undoes` : 'Undone',
    ],
    ['Guessed live jobs', live.guessed.join(' ')],
    ['Not counted', unseenJobs > 0 && `${plural(unseenJobs, 'job')} of which Jobdeck has no record`],
  ].filter((row): row is string[] => Boolean(row[1]));
  const advice = pipeline.advice.flatMap((one) => {
    const changes = describeAdvice(
      steps.find(({ name }) => name === one.step)!,
      one,
    );
    return changes.length > 0 ? `For ${one.step}, ask for ${changes.join(', and ')}.` : [];
  });
  return [
    `${id} ${titleOf(pipeline)} (${clusterLabel(cluster)}): ${state}${reason ? ` - ${reason}` : ''}\n${table(facts)}`,
    stepTable(pipeline),
    advice.join('\n'),
    failures.flatMap(failureLines).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function show(id: string, options: JsonOption): Promise<void> {
  return withEngine(async (api) => {
    const pipeline = await afterPoll(api, id);
    const explain = ({ jobId, localId }: FailedSample): Promise<FailureExplanation> =>
      jobId ? api.whyFailed({ id: jobId }) : api.whyLocalRuleFailed({ id, localId: localId! });
    const failures = await Promise.all(
      pipeline.failures.map(async (failure, position) => {
        const why = position < FAILURES_EXPLAINED ? explain(failure) : null;
        // The run is worth showing while its cluster cannot be reached.
        return { ...failure, causes: (await why?.catch(() => null))?.causes ?? null };
      }),
    );
    print(options, { ...pipeline, failures }, () => describe(pipeline, failures));
  });
}

function cancel(id: string, options: JsonOption & { guessed?: boolean }): Promise<void> {
  return withEngine(async (api) => {
    const { live, state } = await afterPoll(api, id);
    const guessed = options.guessed ? live.guessed : [];
    const pipeline = await api.cancelPipeline({ id, guessed });
    const count = live.known.length + guessed.length;
    print(options, pipeline, () =>
      count === 0 && isFinal(state)
        ? `${id} has already ended: ${state}.`
        : [
            `${plural(count, 'job')} of ${id} ${count === 1 ? 'is' : 'are'} being cancelled.`,
            guessed.length < live.guessed.length &&
              `Left alone, as only guessed to belong to it: ${live.guessed.join(' ')}. Add --guessed to cancel those too.`,
            adviceAfterCancel(pipeline),
          ]
            .filter(Boolean)
            .join('\n'),
    );
  });
}

const grouping = (isGrouped: boolean) => (id: string, options: JsonOption) =>
  withEngine(async (api) =>
    print(options, await api.groupPipeline({ id, isGrouped }), () =>
      isGrouped
        ? `The jobs of ${id} are one pipeline again.`
        : `The jobs of ${id} now stand apart. \`jobdeck pipelines regroup ${id}\` joins them again.`,
    ),
  );

export function addPipelineCommands(program: Command): void {
  const group = program
    .command('pipelines')
    .description('follow runs of Snakemake, Nextflow, submitit, Hydra and Dask');
  const command = (usage: string, description: string, isDefault = false): Command =>
    group.command(usage, { isDefault }).description(description).option('--json', 'print JSON');
  command('list', 'list live pipelines and those of the last week, after a fresh poll', true)
    .option('--cluster <name>', 'only this cluster')
    .option('--all', 'include those that you have ungrouped')
    .option('--cached', 'print what is known now, without waiting for a poll')
    .action(list);
  command('show <pipeline>', 'show its steps, advice for each, and its failed samples').action(show);
  command('cancel <pipeline>', 'cancel its head job and its jobs')
    .option('--guessed', 'also cancel the jobs that are only guessed to belong to it')
    .action(cancel);
  command('ungroup <pipeline>', 'treat its jobs as unrelated').action(grouping(false));
  command('regroup <pipeline>', 'undo ungroup').action(grouping(true));
}
