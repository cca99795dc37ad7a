import { constants } from 'node:fs';
import { commandLine, withoutComments } from '../../shared/format/shell.ts';
import functions from './remote-files.sh?raw';

const FUNCTIONS = withoutComments(functions);

export interface Stat {
  path: string;
  kind: 'folder' | 'file' | 'link' | 'other';
  mode: number;
  bytes: number;
  modifiedMs: number;
}

/** Calls functions of remote-files.sh, and stops at the first that fails. */
export function remoteScript(calls: (string | number)[][]): string {
  return FUNCTIONS + calls.map((call) => `${commandLine(call)} || exit`).join('\n');
}

/** The deepest folder that holds all of these paths, and each from there. That keeps commands short. */
export function fromOneFolder(paths: string[]): { folder: string; names: string[] } {
  let folder = paths[0]!.slice(0, paths[0]!.lastIndexOf('/'));
  for (const path of paths)
    while (folder !== '' && !path.startsWith(`${folder}/`)) folder = folder.slice(0, folder.lastIndexOf('/'));
  return { folder: folder || '/', names: paths.map((path) => `.${path.slice(folder.length)}`) };
}

export function kindOf(mode: number): Stat['kind'] {
  const type = mode & constants.S_IFMT;
  if (type === constants.S_IFDIR) return 'folder';
  if (type === constants.S_IFREG) return 'file';
  return type === constants.S_IFLNK ? 'link' : 'other';
}

export function parseStats(text: string): Stat[] {
  return `\n${text}//`.split('\n//').flatMap((record) => {
    const match = /^([\da-f]+) (\d+) (-?\d+) (.+)$/is.exec(record);
    if (!match) return [];
    const mode = Number.parseInt(match[1]!, 16);
    return [
      {
        path: match[4]!,
        kind: kindOf(mode),
        mode,
        bytes: Number(match[2]),
        modifiedMs: Number(match[3]) * 1000,
      },
    ];
  });
}
