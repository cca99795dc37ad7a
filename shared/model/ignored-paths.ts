import type { ProjectSummary } from './code.ts';
import { isAtOrBelow, nameInFolder } from './files.ts';
import { someOf } from '../format/words.ts';
import type { JobRequest } from './request.ts';

type Job = Pick<JobRequest, 'script' | 'args' | 'code' | 'files' | 'outputs'>;

/** Warns where the script's commands name something that is in the project's folder, but will not be in the job's. */
export function ignoredNotes(
  { script, args, code, files, outputs }: Job,
  { ignored }: ProjectSummary,
): string[] {
  const above = code?.subfolder ? `${code.subfolder}/` : '';
  const pathsIn = (text: string): string[] =>
    (text.match(/[^\s;|&<>()"'`=:,]+/g) ?? []).map((word) => above + word.replace(/^\.\/|\/$/g, ''));
  const commands = script.split('\n').filter((line) => !/^\s*#/.test(line));
  const named = pathsIn([...commands, ...args].join('\n'));
  const provided = [
    ...(code?.links ?? []),
    ...(files?.inputs.map((item) => above + nameInFolder(item)) ?? []),
    ...pathsIn(commands.flatMap((line) => line.match(/\bmkdir\b[^;&|]*/g) ?? []).join('\n')),
  ];
  const missing = ignored.filter(
    (path) =>
      named.some((word) => isAtOrBelow(word, path)) &&
      !outputs.some((output) => above + output === path) &&
      !provided.some((other) => isAtOrBelow(other, path)),
  );
  return missing.length === 0
    ? []
    : [
        `The script names ${someOf(missing)}, which the snapshot leaves out as ignored or empty. Make a folder for results with mkdir -p, link to data (--link), or take it back in .jobdeckignore.`,
      ];
}
