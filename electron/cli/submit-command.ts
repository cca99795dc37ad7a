import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import type { Command } from 'commander';
import { LOCAL_CLUSTER } from '../../shared/cluster.ts';
import type { Api, Submitted } from '../../shared/contract.ts';
import { JobdeckError, toFailure } from '../../shared/failure.ts';
import { type JobRequestInput, MAX_SCRIPT_BYTES, randomKey } from '../../shared/request.ts';
import { decodeScript } from '../../shared/script-text.ts';
import { printTroubles } from './cluster-commands.ts';
import { withEngine } from './engine-client.ts';
import { type FileOptions, filesFrom, submitWithInputs, withFileOptions } from './job-file-options.ts';
import { type GuardOptions, guardsFrom, repeatedOption, withGuardOptions } from './option-values.ts';
import { describeJob, type JsonOption, print, printNotice } from './output.ts';
import {
  resourcesFrom,
  retryFrom,
  type RetryOptions,
  type SurroundingOptions,
  surroundingsFrom,
  sweepFrom,
  type SweepOptions,
  withResourceOptions,
  withRetryOptions,
  withSurroundingOptions,
  withSweepOptions,
} from './request-options.ts';
import { readUserFile } from '../store/user-files.ts';

interface SubmitOptions
  extends JsonOption, FileOptions, GuardOptions, RetryOptions, SurroundingOptions, SweepOptions {
  cluster: string;
  onCluster?: boolean;
  name?: string;
  workdir?: string;
  createWorkdir?: boolean;
  dryRun?: boolean;
}

type Script = Pick<JobRequestInput, 'script' | 'source'>;

export async function readHere(path: string, folder: string): Promise<Script> {
  const bytes = await readUserFile(path, MAX_SCRIPT_BYTES, 'script');
  return { script: decodeScript(bytes, path), source: { side: 'computer', folder } };
}

/** A file on this computer if there is one, else on the cluster. */
export async function readScript(
  api: Api,
  path: string,
  { cluster, onCluster }: Pick<SubmitOptions, 'cluster' | 'onCluster'>,
): Promise<Script> {
  const isLocal = (await api.listClusters({ cluster }))[0]?.settings.connection.kind === 'local';
  if (isLocal || (!onCluster && existsSync(path)))
    return readHere(path, isLocal ? process.cwd() : dirname(resolve(path)));
  const { script, folder } = await api.readClusterScript({ cluster, path }).catch((error: unknown) => {
    if (onCluster) throw error;
    const failure = toFailure(error);
    throw new JobdeckError({ ...failure, message: `${path} is not on this computer. ${failure.message}` });
  });
  return { script, source: { side: 'cluster', folder } };
}

/** Throws if the job was refused. */
export async function printSubmitted(
  api: Api,
  options: JsonOption,
  { job, refusal, notes }: Submitted,
): Promise<void> {
  notes.forEach(printNotice);
  if (job.state === 'waiting') printTroubles(await api.listClusters({ cluster: job.cluster }));
  if (options.json || !refusal) print(options, job, () => describeJob(job));
  if (refusal) throw new JobdeckError(refusal);
}

async function submit(path: string, args: string[], options: SubmitOptions): Promise<void> {
  const { cluster, name, workdir, createWorkdir } = options;
  const asked = {
    fileName: basename(path),
    args,
    name,
    workdir,
    createWorkdir,
    resources: resourcesFrom(options),
    outputs: options.output,
    files: filesFrom(options),
    guards: guardsFrom(options),
    retry: retryFrom(options),
    sweep: await sweepFrom(options),
    ...surroundingsFrom(options),
  };
  return withEngine(async (api) => {
    const input = {
      cluster,
      key: randomKey(),
      request: { ...(await readScript(api, path, options)), ...asked },
    };
    if (!options.dryRun) return printSubmitted(api, options, await submitWithInputs(api, input));
    const preview = await api.preview(input);
    preview.notes.forEach(printNotice);
    const text = `--- command\n${preview.command}\n\n--- script\n${preview.script}\n--- wrapper\n${preview.wrapper}`;
    print(options, preview, () => text.replaceAll('\t', '    '));
  });
}

export function addSubmitCommand(program: Command): void {
  const command = program
    .command('submit <script> [arguments...]')
    .description(
      'submit a script from this computer or from the cluster; put -- before arguments that start with a dash',
    )
    .option('--cluster <name>', 'where to run it', LOCAL_CLUSTER)
    .option('--on-cluster', 'read the script from the cluster, even if this computer has the same path')
    .option('--name <name>', 'job name (default: the script’s)')
    .option('--workdir <folder>', 'working folder on the cluster')
    .option('--create-workdir', 'create the working folder if it is missing')
    .option('--dry-run', 'print what would be submitted, and submit nothing')
    .option('--json', 'print JSON')
    .action(submit);
  withResourceOptions(command.optionsGroup('Resources:'));
  withSweepOptions(command.optionsGroup('Sweeps:'));
  withSurroundingOptions(command.optionsGroup('Around the script:'));
  withFileOptions(
    command
      .optionsGroup('Files:')
      .option('--output <path>', 'a file or folder the job should leave (repeatable)', repeatedOption),
  );
  withRetryOptions(withGuardOptions(command.optionsGroup('Guards and retries:')));
}
