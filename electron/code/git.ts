// What git knows of a project.
import { posix } from 'node:path';
import type { FileChange } from '../../shared/model/code.ts';
import type { ProjectDisk } from './project-disk.ts';

/** The paths that git tracks or does not ignore. */
export class GitListing {
  readonly #listed = new Set<string>();
  readonly #folders = new Set<string>();

  /** Null outside git, and for a folder that git has nothing of: it may lie in a repository that ignores it. */
  static async of(disk: ProjectDisk, folder: string): Promise<GitListing | null> {
    const text = await disk.git(folder, ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
    const paths = text?.split('\0').filter((path) => path !== '' && path !== './') ?? [];
    return paths.length > 0 ? new GitListing(paths.map((path) => posix.join(folder, path))) : null;
  }

  private constructor(paths: string[]) {
    for (const path of paths.map(keyOf)) {
      this.#listed.add(path);
      for (
        let above = posix.dirname(path);
        above !== '.' && !this.#folders.has(above);
        above = posix.dirname(above)
      )
        this.#folders.add(above);
    }
  }

  /** A folder is listed itself where it is a submodule, or a repository of its own. */
  lists(path: string): boolean {
    return this.#listed.has(keyOf(path));
  }

  listsBelow(folder: string): boolean {
    return this.#folders.has(keyOf(folder));
  }
}

/** On macOS and Windows, git may spell a name otherwise than the disk does. */
function keyOf(path: string): string {
  const plain = path.replace(/\/$/, '').normalize();
  return process.platform === 'linux' ? plain : plain.toLowerCase();
}

export interface GitState {
  commit: string | null;
  branch: string | null;
  changes: FileChange[];
}

export const NO_GIT: GitState = { commit: null, branch: null, changes: [] };

function changesIn(status: string): FileChange[] {
  const fields = status.split('\0').values();
  const changes: FileChange[] = [];
  for (const field of fields) {
    if (field === '') continue;
    const [code, path] = [field.slice(0, 2), field.slice(3)];
    // A rename or copy is followed by the former name.
    const former = /[RC]/.test(code) ? fields.next().value : undefined;
    if (former && code.includes('R')) changes.push({ path: former, status: 'removed' });
    if (code !== 'AD')
      changes.push({
        path,
        status: code.includes('D') ? 'removed' : /[?ARC]/.test(code) ? 'added' : 'changed',
      });
  }
  return changes;
}

/** Options that switch off the filters, which are programs too. Null where a filter's name rules that out. */
async function withoutFilters(disk: ProjectDisk, folder: string): Promise<string[] | null> {
  const settings = (await disk.git(folder, ['config', '-z', '--get-regexp', '^filter\\.'])) ?? '';
  const keys = settings
    .split('\0')
    // Without its own filter, each large file that was touched would seem changed.
    .filter((setting) => setting !== '' && !/^filter\.lfs\.\w+\n(true|git-lfs [\w -]+(%f)?)$/.test(setting))
    .map((setting) => setting.split('\n')[0]!);
  if (keys.some((key) => key.includes('='))) return null;
  return keys.flatMap((key) => ['-c', `${key}=${key.endsWith('.required') ? 'false' : ''}`]);
}

/** Null if git cannot tell. It does not look into submodules, whose settings are their own. */
async function changesOf(disk: ProjectDisk, folder: string): Promise<FileChange[] | null> {
  const options = await withoutFilters(disk, folder);
  if (!options) return null;
  const [prefix, status] = await Promise.all([
    disk.git(folder, ['rev-parse', '--show-prefix']),
    disk.git(folder, [
      ...options,
      'status',
      '--porcelain',
      '-z',
      '--untracked-files=all',
      '--ignore-submodules=dirty',
      '--',
      '.',
    ]),
  ]);
  if (status === null || prefix === null) return null;
  const above = prefix.replace(/\n$/, '');
  return changesIn(status).flatMap((change) =>
    change.path.startsWith(above)
      ? { ...change, path: posix.join(folder, change.path.slice(above.length)) }
      : [],
  );
}

/** `repositories` are those inside the project. */
export async function gitState(disk: ProjectDisk, repositories: string[]): Promise<GitState> {
  const [commit, branch, ...changes] = await Promise.all([
    disk.git('', ['rev-parse', '--verify', '-q', 'HEAD']),
    disk.git('', ['symbolic-ref', '-q', '--short', 'HEAD']),
    ...['', ...repositories].map((folder) => changesOf(disk, folder)),
  ]);
  // A commit says nothing of the code unless it is known what differs from it.
  if (changes.includes(null)) return NO_GIT;
  return {
    commit: commit?.trim() ?? null,
    branch: branch?.trim() ?? null,
    changes: changes.flatMap((some) => some!),
  };
}
