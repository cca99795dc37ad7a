import { posix } from 'node:path';
import type { JobRequest } from '../../shared/model/request.ts';
import { normalise } from '../scripts/normalise.ts';
import { scriptLines } from '../scripts/shell-lines.ts';

const MAX_PATHS = 100;
/** A word with a slash or an ending, up to any variable or wildcard in it. */
const PATH = /(?<=^|[\s="'<])(?:~\/|\/|\.{1,2}\/|[\w+@-]+\/|[\w+@-]+\.(?=[A-Za-z]))[\w./+@-]*/g;
const WRITTEN_TO = />\s*\S+/g;

/**
 * What looks like a file that the job reads, in its script, arguments and variables.
 * Relative paths are left out where the job brings the files along.
 */
export function namedPaths({
  script,
  args,
  environment,
  resources,
  code,
  files,
  outputs,
}: JobRequest): string[] {
  const texts = [
    ...scriptLines(normalise(script).text).flatMap(({ text, isComment }) =>
      isComment ? [] : text.replace(WRITTEN_TO, ''),
    ),
    ...args,
    ...environment.map(({ value }) => value),
    resources.apptainerImage ?? '',
  ];
  const uploads =
    files?.inputs.map(({ from, to }) => to ?? from.split(/[\\/]/).findLast(Boolean) ?? '') ?? [];
  const topOf = (path: string): string => posix.normalize(path).split('/')[0]!;
  const provided = new Set([...uploads, ...outputs].map(topOf));
  const paths = texts
    .flatMap((text) => text.replace(/\$\{?HOME\}?\//g, '~/').match(PATH) ?? [])
    .filter((path) => /^[~/]/.test(path) || !(code || provided.has('.') || provided.has(topOf(path))));
  return [...new Set(paths)].slice(0, MAX_PATHS);
}
