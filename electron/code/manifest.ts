// What a snapshot holds. Manifests are stored, so fields may be added but never changed.
import { hash } from 'node:crypto';
import type { FileChange } from '../../shared/model/code.ts';

export interface CodeFile {
  path: string;
  /** Names its content in a store: the SHA-256, a dot, and its permissions. */
  object: string;
  bytes: number;
}

export interface Symlink {
  path: string;
  target: string;
}

/** Both lists are sorted by path. */
export interface Manifest {
  files: CodeFile[];
  symlinks: Symlink[];
}

/** Hard links share their permissions, so those are part of the name. Only “private” and “program” are kept. */
export function objectName(sha256: string, mode: number): string {
  const [isPrivate, isProgram] = [(mode & 0o077) === 0, (mode & 0o100) !== 0];
  return `${sha256}.${((isProgram ? 0o755 : 0o644) & (isPrivate ? 0o700 : 0o777)).toString(8)}`;
}

export const contentOf = (object: string): string => object.slice(0, -4);
export const modeOf = (object: string): number => Number.parseInt(object.slice(-3), 8);
export const hashOf = (manifest: Manifest): string => hash('sha256', JSON.stringify(manifest));
export const byPath = (a: { path: string }, b: { path: string }): number => (a.path < b.path ? -1 : 1);

export interface Change extends FileChange {
  before: CodeFile | Symlink | undefined;
  after: CodeFile | Symlink | undefined;
}

export function changesBetween(from: Manifest, to: Manifest): Change[] {
  const index = ({ files, symlinks }: Manifest): Map<string, CodeFile | Symlink> =>
    new Map([...files, ...symlinks].map((entry) => [entry.path, entry]));
  const [old, current] = [index(from), index(to)];
  return [...new Set([...old.keys(), ...current.keys()])].toSorted().flatMap((path): Change[] => {
    const [before, after] = [old.get(path), current.get(path)];
    if (JSON.stringify(before) === JSON.stringify(after)) return [];
    return [{ path, before, after, status: before ? (after ? 'changed' : 'removed') : 'added' }];
  });
}
