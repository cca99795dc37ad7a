// Finds and reads the jobdeck.yaml above a script.
import { isUtf8 } from 'node:buffer';
import { stat } from 'node:fs/promises';
import nativePath, { posix } from 'node:path';
import { commandLine, complaint, withoutComments } from '../../shared/format/shell.ts';
import { formatBytes } from '../../shared/format/size.ts';
import { type JobdeckError, problem } from '../../shared/model/failure.ts';
import { PROJECT_FILE, type ProjectDefaults } from '../../shared/model/project.ts';
import { type ClusterContext, remotePath } from '../jobs/cluster-context.ts';
import { readUserFile } from '../store/user-files.ts';
import { computerPath, statHere } from '../transfer/listing.ts';
import { readSource } from '../yaml/source.ts';
import { resourcesIn } from '../yaml/values.ts';
import nearestFile from './nearest-file.sh?raw';
import { PROJECT_FORMAT } from './project-schema.ts';

const MAX_BYTES = 64 * 1024;
const STICKY = 0o1000;

interface Found {
  path: string;
  bytes: Buffer;
}

async function findHere(folder: string): Promise<Found | null> {
  const path = nativePath.join(folder, PROJECT_FILE);
  if ((await statHere(path))?.kind !== 'file')
    return nativePath.dirname(folder) === folder ? null : findHere(nativePath.dirname(folder));
  // One that a stranger left in a folder such as /tmp is not the project's.
  if ((await stat(folder)).mode & STICKY && (await stat(path)).uid !== process.getuid?.()) return null;
  return { path, bytes: await readUserFile(path, MAX_BYTES, 'project') };
}

async function findOn({ link }: ClusterContext, folder: string): Promise<Found | null> {
  const output = await link.run({
    purpose: `Look for a ${PROJECT_FILE}`,
    script: withoutComments(nearestFile) + commandLine(['jd_nearest', folder, PROJECT_FILE, MAX_BYTES + 1]),
  });
  const end = output.bytes.indexOf(0);
  if (end < 0) return null;
  const path = output.bytes.subarray(0, end).toString() + PROJECT_FILE;
  if (output.status !== 0) throw faulty(`${path} could not be read: ${complaint({ ...output, stdout: '' })}`);
  return { path, bytes: output.bytes.subarray(end + 1) };
}

function faulty(message: string): JobdeckError {
  return problem('invalid', message, 'Correct the file. On the command line, --no-project does without it.');
}

/** `folder` is on this computer, unless a cluster is given. Null where there is no such file in or above it. */
export async function readProjectDefaults(
  cluster: ClusterContext | null,
  folder: string,
): Promise<ProjectDefaults | null> {
  const found = await (cluster
    ? findOn(cluster, remotePath(cluster, folder))
    : findHere(computerPath(folder)));
  if (!found) return null;
  const { path, bytes } = found;
  if (bytes.length > MAX_BYTES)
    throw faulty(`${path} is larger than the limit of ${formatBytes(MAX_BYTES)}.`);
  if (!isUtf8(bytes) || bytes.includes(0)) throw faulty(`${path} is not UTF-8 text. Save it as UTF-8.`);
  const { file, problems } = readSource(
    new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n'),
    PROJECT_FORMAT,
  );
  if (!file)
    throw faulty(problems.map(({ line, message }) => `${path}, line ${line}: ${message}`).join('\n'));
  if (file.links.length > 0 && !file.code)
    throw faulty(`${path} has links, but no code for them to be part of. Add “code: .”.`);

  const paths = cluster ? posix : nativePath;
  const fromFile = (given: string): string =>
    given.startsWith('~')
      ? cluster
        ? remotePath(cluster, given)
        : computerPath(given)
      : paths.resolve(paths.dirname(path), given);
  return {
    path,
    // One that lies on a cluster is for that cluster, whatever others call it.
    cluster: cluster?.record.name ?? file.cluster ?? undefined,
    code: file.code
      ? { side: cluster ? 'cluster' : 'computer', folder: fromFile(file.code), links: file.links }
      : undefined,
    workdir: file.folder ?? undefined,
    modules: file.modules ?? [],
    resources: resourcesIn(file.resources ?? {}),
  };
}
