// Makes, renames, deletes and measures. Every path is absolute and normalised.
import { posix } from 'node:path';
import type { FolderSize } from '../../shared/api/file-actions.ts';
import { complaint } from '../../shared/format/shell.ts';
import { type JobdeckError, problem, toFailure } from '../../shared/model/failure.ts';
import { isAtOrBelow } from '../../shared/model/files.ts';
import { adviceOnMissing, calling, type Disk, REFUSED } from './disk.ts';
import functions from './folders.sh?raw';

const SLOW_MINUTES = 10;
const timeoutSeconds = SLOW_MINUTES * 60;

function taken(disk: Disk, path: string): JobdeckError {
  return problem('refused', `${path} is already there on ${disk.place}.`, 'Choose another name.', 'path');
}

function explainTimeout(what: string, nextStep: string): (error: unknown) => never {
  return (error) => {
    if (toFailure(error).code !== 'timeout') throw error;
    throw problem('timeout', `${what} was stopped after ${SLOW_MINUTES} minutes.`, nextStep);
  };
}

export async function makeFolder(disk: Disk, path: string): Promise<void> {
  const output = await disk.run({
    purpose: 'Make a folder',
    script: calling(functions, 'jd_make_folder', path),
  });
  if (output.status === REFUSED.taken) throw taken(disk, path);
  disk.checked(output);
}

export async function renameFile(disk: Disk, path: string, to: string): Promise<void> {
  if (to !== path && isAtOrBelow(to, path))
    throw problem('invalid', `${path} cannot be moved into itself.`, 'Choose a place outside it.', 'to');
  const changesCase = to !== path && to.toLowerCase() === path.toLowerCase();
  const namePattern = changesCase ? posix.basename(to).replace(/[*?[\\]/g, '\\$&') : '';
  const output = await disk
    .run({
      purpose: 'Rename a file',
      script: calling(functions, 'jd_rename', path, to, namePattern),
      timeoutSeconds,
    })
    .catch(
      explainTimeout(
        `Moving ${path}`,
        `Part of it may have been copied to ${to}. Finish the move in a terminal.`,
      ),
    );
  if (output.status === REFUSED.missing) throw disk.missing(output.stdout);
  if (output.status === REFUSED.taken) throw taken(disk, to);
  disk.checked(output);
}

export async function deleteFiles(disk: Disk, paths: string[], home: string): Promise<void> {
  const output = await disk
    .run({ purpose: 'Delete files', script: calling(functions, 'jd_delete', home, ...paths), timeoutSeconds })
    .catch(explainTimeout('Deleting', 'Some files are gone. Delete again to remove the rest.'));
  if (output.status === REFUSED.missing)
    throw problem(
      'not-found',
      `There is no ${output.stdout} on ${disk.place}, so nothing was deleted.`,
      adviceOnMissing(output.stdout),
      'paths',
    );
  if (output.status === REFUSED.home)
    throw problem(
      'refused',
      `${output.stdout} is your home folder or holds it, so nothing was deleted.`,
      'Name the files and folders inside it.',
      'paths',
    );
  if (output.status !== 0)
    throw problem(
      'refused',
      `Not everything could be deleted on ${disk.place}: ${complaint(output)}`,
      'All that could be deleted is gone. Check the permissions of the rest.',
      'paths',
    );
}

export async function folderSize(disk: Disk, path: string): Promise<FolderSize> {
  const output = await disk
    .runSlow({ purpose: 'Measure a folder', script: calling(functions, 'jd_size', path), timeoutSeconds })
    .catch(explainTimeout(`Measuring ${path}`, 'Measure the folders inside it one by one.'));
  if (output.status === REFUSED.missing) throw disk.missing(`folder ${path}`);
  const kilobytes = /^\d+/.exec(output.stdout)?.[0];
  if (kilobytes === undefined) disk.checked(output);
  return { path, bytes: Number(kilobytes) * 1024, isPartial: output.status !== 0 };
}
