// Keeps one job's hung file system from holding up the other jobs that share a command with it.
import { commandLine, withoutComments } from '../../shared/format/shell.ts';
import functions from './hung-folders.sh?raw';

export const FOLDER_ANSWERS_WITHIN_SECONDS = 10;

/** One job's part of a command. */
export interface FolderWork {
  /** One word. */
  label: string | number;
  /** The user's folders that its lines touch. */
  folders: string[];
  lines: string[];
}

/** Shell lines that do each part, unless one of its folders hangs. */
export function unlessHung(parts: FolderWork[]): string[] {
  const folders = [...new Set(parts.flatMap((part) => part.folders))];
  const positionsOf = (part: FolderWork): number[] =>
    [...new Set(part.folders)].map((folder) => folders.indexOf(folder));
  return [
    withoutComments(functions),
    commandLine(['jd_try_folders', FOLDER_ANSWERS_WITHIN_SECONDS, ...folders]),
    ...parts
      .filter(({ lines }) => lines.length > 0)
      .flatMap((part) => [
        `${commandLine(['jd_is_hung', part.label, ...positionsOf(part)])} || {`,
        ...part.lines,
        '}',
      ]),
  ];
}

/** The labels of the parts that were left out. */
export function hungIn(stdout: string): Set<string> {
  return new Set(stdout.match(/(?<=^hung )\S+$/gm));
}
