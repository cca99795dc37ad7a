import { type JobdeckError, problem } from '../../shared/model/failure.ts';
import type { Stat } from '../transfer/remote-stat.ts';

/** A project's folder, on this computer or on a cluster. Paths start from it and are joined by `/`; its own is empty. */
export interface ProjectDisk {
  readonly root: string;
  /** For messages. */
  readonly name: string;
  /** What these folders hold, without following links. It may stop once it has more than `limit`. */
  entriesOf(folders: string[], limit: number): Promise<Stat[]>;
  textsOf(files: string[]): Promise<string[]>;
  targetsOf(links: string[]): Promise<string[]>;
  /** What git prints; null if it fails or is not installed. */
  git(folder: string, words: string[]): Promise<string | null>;
}

// A project that came as an archive may bring git settings that name programs. Looking at it must run none of them,
// so git watches no files, fetches nothing, and writes no index, which would call a hook.
export const GIT_OPTIONS = ['-c', 'core.fsmonitor='];
export const GIT_VARIABLES = { GIT_OPTIONAL_LOCKS: '0', GIT_ALLOW_PROTOCOL: 'none' };
export const MAX_GIT_BYTES = 64 * 1024 * 1024;

export function noProject(name: string): JobdeckError {
  return problem('not-found', `There is no project folder ${name}.`, 'Check the path.', 'code');
}

export function unreadable(name: string, cause: string): JobdeckError {
  return problem(
    'storage',
    `Part of the project ${name} could not be read: ${cause}`,
    'Change its permissions, or name it in .jobdeckignore.',
    'code',
  );
}
