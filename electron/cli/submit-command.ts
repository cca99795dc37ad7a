import type { Command } from 'commander';
import pTimeout from 'p-timeout';
import type { Api } from '../../shared/api/contract.ts';
import { type Submitted, WAIT_FOR_LIMITS_MS } from '../../shared/api/submit.ts';
import type { Cost } from '../../shared/model/allocation.ts';
import { costText, remainderText } from '../../shared/model/allocation-words.ts';
import type { Cluster } from '../../shared/model/cluster.ts';
import { type CodePreview, describeAmount, describeCommit } from '../../shared/model/code.ts';
import { JobdeckError, problem } from '../../shared/model/failure.ts';
import { ignoredNotes } from '../../shared/model/ignored-paths.ts';
import {
  type JobRequestInput,
  randomKey,
  requestSchema,
  type Resources,
} from '../../shared/model/request.ts';
import type { Problem } from '../../shared/model/script-check.ts';
import { plural } from '../../shared/format/words.ts';
import { TOO_LATE } from '../schedulers/ignored-lines.ts';
import {
  describeJob,
  type JsonOption,
  print,
  printNotice,
  printTroubles,
  timeCell,
  withProgress,
} from './output.ts';
import { withEngine } from './engine-client.ts';
import {
  afterUploads,
  type FileOptions,
  filesFrom,
  outputsFrom,
  withFileOptions,
} from './job-file-options.ts';
import { type GuardOptions, guardsFrom, withGuardOptions } from './option-values.ts';
import {
  resourcesFrom,
  retryFrom,
  type RetryOptions,
  type SurroundingOptions,
  surroundingsFrom,
  sweepFrom,
  type SweepOptions,
  withDestination,
  withResourceOptions,
  withRetryOptions,
  withSurroundingOptions,
  withSweepOptions,
} from './request-options.ts';
import { projectHere, type ProjectOptions, withProject, withProjectOptions } from './project-options.ts';
import { scriptToSubmit } from './script-source.ts';
import { type SlurmSpellings, withSlurmSpellings, withSpelled } from './slurm-spellings.ts';

const WAIT_FOR_COST_MS = 20_000;

export interface SubmitOptions
  extends
    JsonOption,
    FileOptions,
    GuardOptions,
    RetryOptions,
    SlurmSpellings,
    ProjectOptions,
    SurroundingOptions,
    SweepOptions {
  name?: string;
  workdir?: string;
  createWorkdir?: boolean;
  dryRun?: boolean;
  force?: boolean;
}

export function callerEnvironment(): Record<string, string> {
  return Object.fromEntries(Object.entries(process.env).map(([name, value = '']) => [name, value]));
}

export function describeProblem(path: string, { line, severity, message }: Problem): string {
  return `${path}${line ? `:${line}` : ''}: ${severity}: ${message}`;
}

/** Runs the form's checks. Prints the warnings about the script's lines, and throws for errors. */
export async function checkFirst(
  api: Api,
  path: string,
  input: Parameters<Api['preview']>[0],
): Promise<void> {
  const { cluster, request } = input;
  // Without the queues' limits the job still goes, or waits for the connection, and the scheduler judges it.
  await pTimeout(
    api.clusterChoices({ cluster }).catch(() => {}),
    { milliseconds: WAIT_FOR_LIMITS_MS, message: false },
  );
  const { problems } = await api.checkRequest({
    ...input,
    request: { ...request, sweep: undefined },
    // Somebody waits for a session, and should not wait in vain.
    askCluster: request.session !== undefined,
  });
  const errors = problems.filter(({ severity }) => severity === 'error');
  if (errors.length > 0) {
    // What cannot be submitted at all is refused in its own words, with no offer to force it.
    await api.preview(input);
    throw problem(
      'invalid',
      errors.map((error) => describeProblem(path, error)).join('\n'),
      'Correct that, or add --force to submit it anyway.',
    );
  }
  // The submission's own notes name the directives that come too late.
  for (const found of problems)
    if (found.severity === 'warning' && found.line && !found.message.includes(TOO_LATE))
      printNotice(describeProblem(path, found));
}

/** Throws if the job was refused. */
export async function printSubmitted(
  api: Api,
  options: JsonOption,
  { job, refusal, notes }: Submitted,
): Promise<void> {
  notes.forEach(printNotice);
  const unsent = job.taskCounts?.waiting;
  if (job.state === 'waiting') printTroubles(await api.listClusters({ cluster: job.cluster }));
  if (!options.json && (job.state === 'waiting' || unsent))
    printNotice(
      `${unsent && job.schedulerId ? `${plural(unsent, 'task')} of it ${unsent === 1 ? 'has' : 'have'}` : 'It has'} not been submitted yet, and will be only while Jobdeck is running.`,
    );
  if (options.json || !refusal) print(options, job, () => describeJob(job));
  if (refusal) throw new JobdeckError(refusal);
}

function someLines({ paths, files }: CodePreview): string {
  return [
    ...paths,
    ...(files > paths.length ? [`And ${plural(files - paths.length, 'more file')}.`] : []),
  ].join('\n');
}

type Asked = Omit<JobRequestInput, 'script'> & { resources: Resources };

/** What the options say by themselves. They are read before the engine is started. */
export async function askedFor(options: SubmitOptions): Promise<Asked> {
  const { workdir, createWorkdir } = options;
  return {
    workdir,
    createWorkdir,
    resources: resourcesFrom(options),
    outputs: outputsFrom(options),
    files: filesFrom(options),
    guards: guardsFrom(options),
    retry: retryFrom(options),
    sweep: await sweepFrom(options),
    ...surroundingsFrom(options),
  };
}

export async function requestFrom(
  api: Api,
  words: string[],
  options: SubmitOptions,
  asked: Asked,
): Promise<{ target: Cluster; request: JobRequestInput }> {
  const project = await projectHere(api, words[0], options);
  const { cluster } = project;
  const [target] = await api.listClusters({ cluster });
  const resources = withSpelled(await withDestination(api, cluster, asked.resources), options, target!);
  const script = await scriptToSubmit(api, words, { ...options, cluster });
  const request = await withProject(
    api,
    project,
    { ...script, ...asked, name: options.name ?? script.name, resources },
    options,
  );
  return { target: target!, request };
}

export async function send(
  api: Api,
  words: string[],
  input: Parameters<Api['preview']>[0],
  options: SubmitOptions,
): Promise<void> {
  const { fileName, code } = input.request;
  if (!options.force) await checkFirst(api, fileName ? words[0]! : 'script', input);
  const sending = api.submit({ ...input, callerEnvironment: callerEnvironment() });
  const submitted = await (code ? withProgress(sending, 'Sending the project…') : sending);
  return printSubmitted(api, options, await afterUploads(api, submitted));
}

/** A dry run does not wait long for a cluster that is out of reach. */
function costOf(api: Api, input: Parameters<Api['preview']>[0]): Promise<Cost | null> {
  return pTimeout(api.jobCost({ ...input, freshness: 'now' }), {
    milliseconds: WAIT_FOR_COST_MS,
    fallback: () => api.jobCost({ ...input, freshness: 'known' }),
  });
}

function costLines(cost: Cost): string {
  const left = remainderText(cost);
  const age =
    cost.draws[0]?.allocation.period === null ? ` That was read at ${timeCell(cost.checkedAt)}.` : '';
  return [costText(cost), ...cost.notes, ...(left ? [left + age] : [])].join('\n');
}

async function submit(words: string[], options: SubmitOptions): Promise<void> {
  const asked = await askedFor(options);
  return withEngine(async (api) => {
    const { target, request } = await requestFrom(api, words, options, asked);
    const cluster = target.name;
    const input = { cluster, key: randomKey(), request };
    if (!options.dryRun) return send(api, words, input, options);
    const preview = await api.preview(input);
    const code = request.code && (await api.previewCode({ cluster, code: request.code }));
    const cost = await costOf(api, input);
    [
      ...preview.notes,
      ...(code ? [...code.notes, ...ignoredNotes(requestSchema.parse(request), code)] : []),
      ...(cost?.warnings ?? []).map((warning) => `warning: ${warning}`),
    ].forEach(printNotice);
    const sent = code
      ? `--- code: ${describeAmount(code)}, ${describeCommit(code)}\n${someLines(code)}\n\n`
      : '';
    const text = `${sent}--- command\n${preview.command}\n\n--- script\n${preview.script}\n--- wrapper\n${preview.wrapper}${cost ? `\n--- cost\n${costLines(cost)}` : ''}`;
    print(options, { ...preview, code: code ?? null, cost }, () => text.replaceAll('\t', '    '));
  });
}

/** All that says what the job is. */
export function withRequestOptions(command: Command): void {
  command
    .usage('[options] [SCRIPT [ARGUMENT...] | -- COMMAND...]')
    .option(
      '--on-cluster',
      'read the script and --code from the cluster, even if this computer has the same path',
    )
    .option('--name <name>', 'job name (default: the script’s)')
    .option(
      '--workdir <folder>',
      'working folder on the cluster; with --code, the job’s own is made below it',
    )
    .option('--create-workdir', 'create the working folder if it is missing')
    .option('--json', 'print JSON');
  withProjectOptions(command.optionsGroup('The project:'));
  withResourceOptions(command.optionsGroup('Resources:'));
  withSweepOptions(command.optionsGroup('Sweeps:'));
  withSurroundingOptions(command.optionsGroup('Around the script:'));
  withFileOptions(command.optionsGroup('Files:'));
  withRetryOptions(withGuardOptions(command.optionsGroup('Limits and retries:')));
  withSlurmSpellings(command.optionsGroup('As for sbatch:'));
}

export function addSubmitCommand(program: Command): void {
  const command = program
    .command('submit [words...]')
    .description(
      'submit a script from this computer, the cluster or standard input, or a command; put -- before words that start with a dash',
    )
    .option('--cluster <name>', 'where to run it (default: that of jobdeck.yaml, or else local)')
    .option('--force', 'submit it even if the checks find an error')
    .option('--dry-run', 'print what would be submitted and the most that it can cost, and submit nothing')
    .action(submit);
  withRequestOptions(command);
}
