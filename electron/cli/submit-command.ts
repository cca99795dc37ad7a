import { createReadStream, existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { type Command, InvalidArgumentError } from 'commander';
import { LOCAL_CLUSTER } from '../../shared/cluster.ts';
import type { Api } from '../../shared/contract.ts';
import { JobdeckError, messageOf, problem, toFailure } from '../../shared/failure.ts';
import {
  type JobRequestInput,
  MAX_SCRIPT_BYTES,
  randomKey,
  RETRY_CAUSES,
  type RetryCause,
} from '../../shared/request.ts';
import { decodeScript } from '../../shared/script-text.ts';
import { printTroubles } from './cluster-commands.ts';
import { withEngine } from './engine-client.ts';
import { type FileOptions, filesFrom, submitWithInputs, withFileOptions } from './job-file-options.ts';
import {
  countOption,
  durationOption,
  factorOption,
  type GuardOptions,
  guardsFrom,
  sizeOption,
  withGuardOptions,
} from './option-values.ts';
import { describeJob, type JsonOption, print, printNotice } from './output.ts';

interface SubmitOptions extends JsonOption, FileOptions, GuardOptions {
  cluster: string;
  onCluster?: boolean;
  name?: string;
  workdir?: string;
  createWorkdir?: boolean;
  queue?: string;
  account?: string;
  time?: number;
  cpus?: number;
  memory?: number;
  gpus?: number;
  output?: string[];
  retries?: number;
  retryOn?: RetryCause[];
  retryTimeFactor?: number;
  retryMemoryFactor?: number;
  dryRun?: boolean;
}

function causesOption(text: string): RetryCause[] {
  const causes = text.split(',').map((word) => RETRY_CAUSES.find((cause) => cause === word.trim()));
  if (causes.every((cause) => cause !== undefined)) return causes;
  throw new InvalidArgumentError(`Choose among ${RETRY_CAUSES.join(', ')}.`);
}

type Script = Pick<JobRequestInput, 'script' | 'source'>;

export async function readHere(path: string, folder: string): Promise<Script> {
  const bytes = await buffer(createReadStream(path, { end: MAX_SCRIPT_BYTES })).catch((error: unknown) => {
    throw problem(
      'invalid',
      `${path} could not be read: ${messageOf(error)}`,
      'Name a script file that you may read.',
    );
  });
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

function retryFrom({
  retries,
  retryOn,
  retryTimeFactor,
  retryMemoryFactor,
}: SubmitOptions): JobRequestInput['retry'] {
  if (retries)
    return {
      times: retries,
      on: retryOn ?? [...RETRY_CAUSES],
      timeFactor: retryTimeFactor,
      memoryFactor: retryMemoryFactor,
    };
  if (retryOn ?? retryTimeFactor ?? retryMemoryFactor)
    throw problem('invalid', 'The retry options do nothing without a number of retries.', 'Add --retries N.');
  return undefined;
}

function submit(path: string, args: string[], options: SubmitOptions): Promise<void> {
  return withEngine(async (api) => {
    const { cluster, name, workdir, createWorkdir, queue, account, time, cpus, memory, gpus } = options;
    const request: JobRequestInput = {
      ...(await readScript(api, path, options)),
      fileName: basename(path),
      args,
      name,
      workdir,
      createWorkdir,
      resources: { queue, account, walltimeSeconds: time, cpus, memoryMb: memory, gpus },
      outputs: options.output,
      files: filesFrom(options),
      guards: guardsFrom(options),
      retry: retryFrom(options),
    };
    const input = { cluster, key: randomKey(), request };
    if (options.dryRun) {
      const preview = await api.preview(input);
      preview.notes.forEach(printNotice);
      return print(options, preview, () =>
        `--- command\n${preview.command}\n\n--- script\n${preview.script}\n--- wrapper\n${preview.wrapper}`.replaceAll(
          '\t',
          '    ',
        ),
      );
    }
    const { job, refusal, notes } = await submitWithInputs(api, input);
    notes.forEach(printNotice);
    if (job.state === 'waiting') printTroubles(await api.listClusters({ cluster }));
    if (options.json || !refusal) print(options, job, () => describeJob(job));
    if (refusal) throw new JobdeckError(refusal);
  });
}

export function addSubmitCommand(program: Command): void {
  const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];
  withGuardOptions(
    withFileOptions(program.command('submit <script> [arguments...]'))
      .description(
        'submit a script from this computer or from the cluster; put -- before arguments that start with a dash',
      )
      .option('--cluster <name>', 'where to run it', LOCAL_CLUSTER)
      .option('--on-cluster', 'read the script from the cluster, even if this computer has the same path')
      .option('--name <name>', 'job name (default: the script’s)')
      .option('--workdir <folder>', 'working folder on the cluster')
      .option('--create-workdir', 'create the working folder if it is missing')
      .option('--queue <name>', 'queue or partition')
      .option('--account <name>', 'account to charge')
      .option('--time <time>', 'walltime, such as 90m, 2h30 or 1-12:00:00', durationOption)
      .option('--cpus <count>', 'CPUs per task; without a scheduler, slots', countOption)
      .option('--memory <size>', 'memory per node, such as 4G', sizeOption)
      .option('--gpus <count>', 'GPUs per node', countOption)
      .option('--output <path>', 'a file or folder the job should leave (repeatable)', repeated),
  )
    .option('--retries <count>', 'submit it again after a failure, this often', countOption)
    .option(
      '--retry-on <causes>',
      `only for these, joined by commas: ${RETRY_CAUSES.join(', ')}`,
      causesOption,
    )
    .option('--retry-time-factor <factor>', 'multiply the walltime after a time-out', factorOption)
    .option('--retry-memory-factor <factor>', 'multiply the memory after running out of it', factorOption)
    .option('--dry-run', 'print what would be submitted, and submit nothing')
    .option('--json', 'print JSON')
    .action(submit);
}
