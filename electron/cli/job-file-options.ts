// The part of `jobdeck submit` that moves files.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { Api } from '../../shared/api/contract.ts';
import type { Submitted } from '../../shared/api/submit.ts';
import { SENDING_CODE_REASON } from '../../shared/model/code.ts';
import { problem } from '../../shared/model/failure.ts';
import { inputFrom, isUnderWay, type JobFiles, UPLOADING_REASON } from '../../shared/model/files.ts';
import { repeatedOption } from './option-values.ts';
import { printNotice } from './output.ts';
import { followTransfer } from './transfer-progress.ts';

export interface FileOptions {
  input?: string[];
  expect?: string[];
  output?: string[];
  fetchTo?: string;
  overwrite?: boolean;
}

export function withFileOptions(command: Command): Command {
  return command
    .option(
      '--expect <path>',
      'a file or folder the job should leave; it may hold * and $COLUMN (repeatable)',
      repeatedOption,
    )
    .option('--output <path>', 'the earlier name of --expect; for the log, see --log', repeatedOption)
    .option(
      '--input <path>',
      'a file or folder of this computer to upload to the working folder first (repeatable)',
      repeatedOption,
    )
    .option('--fetch-to <folder>', 'download the declared outputs to this folder when the job ends')
    .option('--overwrite', 'let inputs and fetched outputs replace files that differ');
}

/** For sbatch, --output is the log. */
export function outputsFrom({ expect = [], output = [] }: FileOptions): string[] {
  for (const path of output.filter((given) => /%|\.(out|log)$|^\/dev\/null$/.test(given)))
    printNotice(
      `--output ${path} declares a file that the job should leave, as --expect does. If you mean the log, use --log.`,
    );
  return [...expect, ...output];
}

export function filesFrom({
  input = [],
  expect,
  output,
  fetchTo,
  overwrite = false,
}: FileOptions): JobFiles | undefined {
  const missing = input.find((path) => !existsSync(path));
  if (missing !== undefined)
    throw problem('not-found', `The input “${missing}” is not on this computer.`, 'Check the path.');
  if (fetchTo !== undefined && !expect && !output)
    throw problem('invalid', 'There is nothing to fetch.', 'Name what the job leaves with --expect PATH.');
  if (input.length === 0 && fetchTo === undefined) return undefined;
  return {
    inputs: input.map((path) => inputFrom(resolve(path), process.cwd())),
    fetchTo: fetchTo === undefined ? undefined : resolve(fetchTo),
    overwrite,
  };
}

/** Sees a job's code and inputs up, and returns it as it is then. Interrupting it leaves the upload to the engine. */
export async function afterUploads(api: Api, submitted: Submitted): Promise<Submitted> {
  const { id, reason } = submitted.job;
  if (reason !== UPLOADING_REASON && reason !== SENDING_CODE_REASON) return submitted;
  const transfer = (await api.listTransfers({ job: id })).find(isUnderWay);
  if (transfer) await followTransfer(api, transfer);
  const later = await api.awaitSubmission({ id });
  return afterUploads(api, { ...later, notes: [...new Set([...submitted.notes, ...later.notes])] });
}
