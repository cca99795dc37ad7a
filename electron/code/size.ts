// How large a project is, and where.
import { formatBytes } from '../../shared/format/size.ts';
import { plural } from '../../shared/format/words.ts';
import {
  describeAmount,
  MAX_PROJECT_BYTES,
  MAX_PROJECT_FILES,
  type SizedPath,
} from '../../shared/model/code.ts';
import { problem } from '../../shared/model/failure.ts';

const MAX_NAMED = 5;

type Sized = Pick<SizedPath, 'path' | 'bytes'>;

export function totalOf(entries: Sized[]): Omit<SizedPath, 'path'> {
  return { files: entries.length, bytes: entries.reduce((sum, { bytes }) => sum + bytes, 0) };
}

/** Of the files and folders at the project's top. A folder's path ends with `/`. */
export function largestIn(entries: Sized[], measure: 'files' | 'bytes'): SizedPath[] {
  const tops = Map.groupBy(entries, ({ path }) => path.slice(0, path.indexOf('/') + 1) || path);
  return Array.from(tops, ([path, inside]) => ({ path, ...totalOf(inside) }))
    .toSorted((a, b) => b[measure] - a[measure])
    .slice(0, MAX_NAMED);
}

/** Unless `isWhole`, there is more than these entries. */
export function refuseLargeProject(name: string, entries: Sized[], isWhole: boolean): void {
  const { files, bytes } = totalOf(entries);
  const hasTooMany = files > MAX_PROJECT_FILES || !isWhole;
  if (!hasTooMany && bytes <= MAX_PROJECT_BYTES) return;
  const limit = hasTooMany ? plural(MAX_PROJECT_FILES, 'file') : formatBytes(MAX_PROJECT_BYTES);
  const largest = largestIn(entries, hasTooMany ? 'files' : 'bytes').map(
    (part) => `${part.path} (${describeAmount(part)})`,
  );
  throw problem(
    'invalid',
    `The project ${name} holds more than the limit of ${limit}. Its largest parts${isWhole ? '' : ', as far as they were counted,'} are ${largest.join(', ')}.`,
    'Name what the job does not need in .gitignore or .jobdeckignore. Keep data on the cluster, and give the job a link to it (--link).',
    'code',
  );
}
