// Where a command's script comes from: a file here or on the cluster, standard input, or the words of a command.
import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import type { Api } from '../../shared/api/contract.ts';
import { commandLine } from '../../shared/format/shell.ts';
import { JobdeckError, problem, toFailure } from '../../shared/model/failure.ts';
import { type JobRequestInput, MAX_SCRIPT_BYTES } from '../../shared/model/request.ts';
import { decodeScript, refuseLargeScript } from '../../shared/model/script-text.ts';
import { readUserFile } from '../store/user-files.ts';

export interface SourceOptions {
  cluster: string;
  onCluster?: boolean;
}

type Script = Pick<JobRequestInput, 'script' | 'source'>;

export async function readHere(path: string, folder: string): Promise<Script> {
  const file = resolve(path);
  const bytes = await readUserFile(path, MAX_SCRIPT_BYTES, 'script');
  return {
    script: decodeScript(bytes, path),
    source: { side: 'computer', folder, ...(dirname(file) !== folder && { file }) },
  };
}

/** A file on this computer if there is one, else on the cluster. */
export async function readScript(
  api: Api,
  path: string,
  { cluster, onCluster }: SourceOptions,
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

const here = (): Script['source'] => ({ side: 'computer', folder: process.cwd() });

async function readStandardInput(): Promise<Script> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin.isTTY ? [] : (process.stdin as AsyncIterable<Buffer>)) {
    chunks.push(chunk);
    refuseLargeScript((bytes += chunk.length));
  }
  if (bytes === 0)
    throw problem(
      'invalid',
      'There is nothing to submit.',
      'Name a script, pipe one in, or give a command after --, as in `jobdeck submit -- python train.py`.',
    );
  return { script: decodeScript(Buffer.concat(chunks), 'Standard input'), source: here() };
}

/** `words` are the script and its arguments. If all of them follow `--`, and the first names no script, they are a command. */
export async function scriptToSubmit(
  api: Api,
  words: string[],
  options: SourceOptions,
): Promise<Script & Pick<JobRequestInput, 'args' | 'fileName' | 'name'>> {
  const [path = '-', ...args] = words;
  if (path === '-') return { ...(await readStandardInput()), args };
  try {
    return { ...(await readScript(api, path, options)), args, fileName: basename(path) };
  } catch (error) {
    const dashes = process.argv.indexOf('--');
    const isCommand = dashes >= 0 && process.argv.length - dashes - 1 === words.length;
    const { code, field } = toFailure(error);
    // A file that is no text may be a program, which the shell runs only by its path.
    const isNoScript = field === 'script' ? path.includes('/') : code === 'invalid' || code === 'not-found';
    if (!isCommand || !isNoScript) throw error;
    return { script: `#!/bin/bash\n${commandLine(words)}\n`, source: here(), name: basename(path) };
  }
}
