import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { Readable } from 'node:stream';
import { MAX_EDITED_BYTES, type TextFile } from '../../shared/api/file-actions.ts';
import { formatBytes } from '../../shared/format/size.ts';
import { type JobdeckError, problem } from '../../shared/model/failure.ts';
import { randomKey } from '../../shared/model/request.ts';
import { ClusterSide } from '../transfer/cluster-side.ts';
import { remoteScript } from '../transfer/remote-stat.ts';
import { fileTrouble } from '../transfer/side.ts';
import { calling, type Disk, REFUSED } from './disk.ts';
import functions from './editing.sh?raw';
import { readStart } from './reading.ts';

const FUNCTIONS = remoteScript([]) + functions;

const versionOf = (bytes: Buffer): string => createHash('sha256').update(bytes).digest('hex');

function tooLarge(what: string, size: number, nextStep: string): JobdeckError {
  const limit = formatBytes(MAX_EDITED_BYTES);
  return problem(
    'invalid',
    `${what} has ${formatBytes(size)}, and Jobdeck edits at most ${limit}.`,
    nextStep,
  );
}

export async function readText(disk: Disk, path: string): Promise<TextFile> {
  const { bytes, size } = await readStart(disk, path, MAX_EDITED_BYTES);
  if (size > MAX_EDITED_BYTES) throw tooLarge(path, size, 'Download it, or edit it in a terminal.');
  if (!isUtf8(bytes) || bytes.includes(0))
    throw problem(
      'invalid',
      `${path} is not UTF-8 text, so editing it here would damage it.`,
      'Download it, or convert it with `iconv` first.',
    );
  return { path, text: bytes.toString(), version: versionOf(bytes) };
}

function conflict(path: string, replaces: string): JobdeckError {
  return problem(
    'refused',
    `${path} ${replaces === 'nothing' ? 'is there already' : 'was changed or removed after it was read'}, so nothing was saved.`,
    'Read it again and give its version with `--replaces`, or add `--overwrite`.',
    'replaces',
  );
}

/** The file is never half written: the text is checked under another name, and then takes the file's. */
export async function saveText(
  disk: Disk,
  path: string,
  text: string,
  replaces: string,
): Promise<Omit<TextFile, 'text'>> {
  const bytes = Buffer.from(text);
  if (bytes.length > MAX_EDITED_BYTES)
    throw tooLarge('The text', bytes.length, 'Shorten it, or upload it as a file.');
  const version = versionOf(bytes);
  const partialName = `.jobdeck-${randomKey()}.part`;
  const begun = await disk.run({
    purpose: 'Start saving a file',
    script: calling(FUNCTIONS, 'jd_begin_save', path, partialName),
  });
  if (begun.status === REFUSED.missing) throw disk.missing(`folder for ${path}`);
  if (begun.status === REFUSED.closed)
    throw problem(
      'refused',
      `${path} on ${disk.place} is not a file that you may write.`,
      'Check its permissions, or keep your text in another file.',
    );
  // Not normalised, as `..` after a link to a folder means something else than it seems to.
  const partial = `${posix.dirname(begun.stdout || path)}/${partialName}`;
  const side = new ClusterSide(disk.link, disk.place, new AbortController().signal);
  try {
    const target = disk.checked(begun).stdout;
    await side.write([{ path: partial, size: 0, mode: 0 }], Readable.from([[{ at: 0, data: bytes }]]));
    const ended = await disk.run({
      purpose: 'Save a file',
      script: calling(FUNCTIONS, 'jd_end_save', partial, target, version, replaces),
    });
    if (ended.status === REFUSED.changed) throw conflict(path, replaces);
    if (ended.status === REFUSED.damaged)
      throw fileTrouble(disk.place, `the text did not arrive whole, so ${path} is unchanged.`);
    disk.checked(ended);
    return { path, version };
  } catch (error) {
    await side.remove([partial]).catch(() => {});
    throw error;
  } finally {
    side.close();
  }
}
