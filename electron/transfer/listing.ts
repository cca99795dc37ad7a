import { lstat, readdir, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import nativePath, { posix } from 'node:path';
import { errorCode, type JobdeckError, problem } from '../../shared/model/failure.ts';
import {
  type FolderEntry,
  type FolderListing,
  MAX_LISTED_ENTRIES,
  sortEntries,
} from '../../shared/model/files.ts';
import type { Link } from '../connection/link.ts';
import { kindOf, parseStats, remoteScript, type Stat } from './remote-stat.ts';

/** Relative paths and `~` start at the user's home. */
export function computerPath(path: string): string {
  return nativePath.resolve(homedir(), path.replace(/^~(?=[\\/]|$)/, '.'));
}

function cannotList(path: string, where: string, isMissing: boolean): JobdeckError {
  return isMissing
    ? problem('not-found', `There is no folder ${path} on ${where}.`, 'Check the path.', 'path')
    : problem('refused', `You may not read ${path} on ${where}.`, 'Choose another folder.', 'path');
}

export function entryOf(name: string, path: string, own: Omit<Stat, 'path'>, target = own): FolderEntry {
  return {
    name,
    path,
    kind: target.kind === 'link' ? 'other' : target.kind,
    isLink: own.kind === 'link',
    bytes: target.kind === 'file' ? target.bytes : 0,
    modifiedAt: new Date(target.modifiedMs).toISOString(),
  };
}

function listing(path: string, entries: FolderEntry[], count: number, paths: typeof posix): FolderListing {
  const trail: FolderListing['trail'] = [];
  for (let folder = path; trail[0]?.path !== folder; folder = paths.dirname(folder))
    trail.unshift({ name: paths.basename(folder) || folder, path: folder });
  return {
    path,
    trail,
    entries: sortEntries(entries),
    omitted: Math.max(0, count - MAX_LISTED_ENTRIES),
  };
}

/** Null for what is not there. */
export async function statHere(path: string, how: typeof lstat = stat): Promise<Stat | null> {
  const found = await how(path).catch(() => null);
  return (
    found && {
      path,
      kind: kindOf(found.mode),
      mode: found.mode,
      bytes: found.size,
      modifiedMs: found.mtimeMs,
    }
  );
}

export async function listComputerFolder(typed: string): Promise<FolderListing> {
  const named = computerPath(typed);
  const path = (await statHere(named))?.kind === 'file' ? nativePath.dirname(named) : named;
  const names = await readdir(path).catch((error: unknown) =>
    Promise.reject(cannotList(path, 'this computer', /ENOENT|ENOTDIR/.test(errorCode(error)))),
  );
  const entries = await Promise.all(
    names.slice(0, MAX_LISTED_ENTRIES).map(async (name) => {
      const own = await statHere(nativePath.join(path, name), lstat);
      const target = own?.kind === 'link' ? await statHere(own.path) : null;
      return own ? [entryOf(name, own.path, own, target ?? own)] : [];
    }),
  );
  return listing(path, entries.flat(), names.length, nativePath);
}

export async function listClusterFolder(
  link: Pick<Link, 'run'>,
  cluster: string,
  named: string,
): Promise<FolderListing> {
  const { status, stdout } = await link.run({
    purpose: 'List a folder',
    script: remoteScript([['jd_list', named, MAX_LISTED_ENTRIES]]),
    timeoutSeconds: 60,
  });
  if (status !== 0) throw cannotList(named, cluster, status === 2);
  const [path = named, count, own = '', followed = ''] = stdout.split('\0');
  const targets = new Map(parseStats(followed).map((target) => [target.path, target]));
  const entries = parseStats(own).map((found) =>
    entryOf(posix.basename(found.path), posix.join(path, found.path), found, targets.get(found.path)),
  );
  return listing(path, entries, Number(count), posix);
}
