// Which files make up a project: those that git tracks or does not ignore, less those that .jobdeckignore names.
import { posix } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { MAX_PROJECT_FILES, type ProjectSummary } from '../../shared/model/code.ts';
import { problem } from '../../shared/model/failure.ts';
import { isAtOrBelow } from '../../shared/model/files.ts';
import { someOf } from '../../shared/format/words.ts';
import type { Stat } from '../transfer/remote-stat.ts';
import { GitListing, type GitState, gitState, NO_GIT } from './git.ts';
import { byPath, type Symlink } from './manifest.ts';
import { RUNS_FOLDER } from './place.ts';
import type { ProjectDisk } from './project-disk.ts';
import { refuseLargeProject, totalOf } from './size.ts';

const NEVER_SENT = new Set(['.git', '.jobdeck', RUNS_FOLDER]);
const [OUR_RULES, GIT_RULES] = ['.jobdeckignore', '.gitignore'];
/** The walk goes on past the limit of files for a while, to tell which folders are to blame. */
const MAX_ENTRIES = 4 * MAX_PROJECT_FILES;
const MAX_PATHS_KEPT = 200;
/** The lists on the cluster have a line for each file, in the format of sha256sum. */
export const ODD_NAME = /[\p{Cc}\\\uFFFD]/u;

export interface Listing {
  /** Sorted by path. */
  files: Stat[];
  symlinks: Symlink[];
  summary: ProjectSummary;
}

/** The patterns of one ignore file. */
interface Rules {
  folder: string;
  patterns: Ignore;
}

/** What decides about the entries of one folder. Rules stand nearest first. */
interface Scope {
  ours: Rules[];
  /** Git's own listing, or the .gitignore files where it has none. Null below what .jobdeckignore takes back. */
  git: GitListing | Rules[] | null;
}

const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));

function verdictOf(rules: Rules[], { path, kind }: Stat): 'ignored' | 'taken back' | null {
  for (const { folder, patterns } of rules) {
    const inside = folder === '' ? path : path.slice(folder.length + 1);
    const { ignored, unignored } = patterns.test(kind === 'folder' ? `${inside}/` : inside);
    if (ignored || unignored) return ignored ? 'ignored' : 'taken back';
  }
  return null;
}

async function addRules(disk: ProjectDisk, entries: Stat[], scopes: Map<string, Scope>): Promise<void> {
  const files = entries.filter(({ path, kind }) => {
    const name = posix.basename(path);
    const isRead =
      name === OUR_RULES || (name === GIT_RULES && Array.isArray(scopes.get(parentOf(path))?.git));
    return isRead && kind === 'file';
  });
  const texts = await disk.textsOf(files.map(({ path }) => path));
  for (const [at, { path }] of files.entries()) {
    if (/[^\P{Cc}\t\r\n]/u.test(texts[at]!))
      throw problem('invalid', `${path} in ${disk.name} is not UTF-8 text.`, 'Save it as UTF-8.', 'code');
    const folder = parentOf(path);
    const rules = {
      folder,
      patterns: ignore({ ignorecase: false, allowRelativePaths: true }).add(texts[at]!.split(/\r\n?|\n/)),
    };
    const { ours, git } = scopes.get(folder)!;
    scopes.set(
      folder,
      path.endsWith(OUR_RULES)
        ? { ours: [rules, ...ours], git }
        : { ours, git: [rules, ...(git as Rules[])] },
    );
  }
}

/** The scope of what lies below the entry; null if the entry is no part of the project. */
async function scopeBelow(disk: ProjectDisk, entry: Stat, scope: Scope): Promise<Scope | null> {
  const { ours, git } = scope;
  const verdict = verdictOf(ours, entry);
  if (verdict === 'ignored') return null;
  const isWanted =
    git instanceof GitListing
      ? git.lists(entry.path) || git.listsBelow(entry.path)
      : verdictOf(git ?? [], entry) !== 'ignored';
  if (!isWanted) return verdict === 'taken back' ? { ours, git: null } : null;
  const isRepository = entry.kind === 'folder' && git instanceof GitListing && git.lists(entry.path);
  return isRepository ? { ours, git: (await GitListing.of(disk, entry.path)) ?? [] } : scope;
}

interface Walked {
  entries: Stat[];
  isWhole: boolean;
  hasRepository: boolean;
  /** The folders that were entered, and the entries that a rule ignores. */
  folders: string[];
  ignored: string[];
  /** The submodules and other repositories inside it. */
  repositories: string[];
}

/** One level of folders at a time, so that an ignored folder is never entered and a cluster is asked only a few times. */
async function walk(
  disk: ProjectDisk,
  git: GitListing | null,
  isLeftOut: (entry: Stat) => boolean,
): Promise<Walked> {
  const walked: Walked = {
    entries: [],
    isWhole: true,
    hasRepository: false,
    folders: [],
    ignored: [],
    repositories: [],
  };
  let scopes = new Map<string, Scope>([['', { ours: [], git: git ?? [] }]]);
  while (scopes.size > 0 && walked.isWhole) {
    const entries = await disk.entriesOf([...scopes.keys()], MAX_ENTRIES);
    await addRules(disk, entries, scopes);
    const next = new Map<string, Scope>();
    for (const entry of entries) {
      walked.hasRepository ||= entry.path === '.git';
      if (NEVER_SENT.has(posix.basename(entry.path)) || isLeftOut(entry)) continue;
      const around = scopes.get(parentOf(entry.path))!;
      const scope = await scopeBelow(disk, entry, around);
      if (!scope) walked.ignored.push(entry.path);
      else if (entry.kind !== 'folder') walked.entries.push(entry);
      else {
        next.set(entry.path, scope);
        walked.folders.push(entry.path);
        if (scope.git instanceof GitListing && scope.git !== around.git) walked.repositories.push(entry.path);
      }
    }
    walked.isWhole = Math.max(entries.length, walked.entries.length) <= MAX_ENTRIES;
    scopes = next;
  }
  return walked;
}

/** Those nearest the top first. */
function notSent({ entries, folders, ignored }: Walked): string[] {
  const filled = new Set(['']);
  for (const { path } of entries)
    for (let folder = parentOf(path); !filled.has(folder); folder = parentOf(folder)) filled.add(folder);
  const depthOf = (path: string): number => path.split('/').length;
  return [...ignored, ...folders.filter((folder) => !filled.has(folder))]
    .filter((path) => filled.has(parentOf(path)))
    .toSorted((a, b) => depthOf(a) - depthOf(b) || (a < b ? -1 : 1))
    .slice(0, MAX_PATHS_KEPT);
}

function commitOf(
  { commit, branch, changes }: GitState,
  paths: Set<string>,
  leftOut: string[],
): Omit<ProjectSummary, 'files' | 'bytes' | 'ignored' | 'notes'> {
  // A new file that is not sent changes nothing for the job.
  const uncommitted = changes.filter(({ path, status }) =>
    status === 'added' && !path.endsWith('/')
      ? paths.has(path.normalize())
      : !leftOut.some((other) => isAtOrBelow(path, other)),
  );
  return {
    commit,
    branch,
    dirty: uncommitted.length > 0,
    uncommitted: uncommitted.toSorted(byPath).slice(0, MAX_PATHS_KEPT),
    uncommittedCount: uncommitted.length,
  };
}

/** Throws for a project that is too large. `leftOut` holds paths inside it, and `isUnwanted` may leave out more. */
export async function listProject(
  disk: ProjectDisk,
  leftOut: string[],
  isUnwanted: (entry: Stat) => boolean = () => false,
): Promise<Listing> {
  const git = await GitListing.of(disk, '');
  const skipped = new Set(leftOut);
  const walked = await walk(disk, git, (entry) => skipped.has(entry.path) || isUnwanted(entry));
  const { entries, isWhole, hasRepository, repositories } = walked;
  refuseLargeProject(disk.name, entries, isWhole);
  const {
    odd = [],
    file: files = [],
    link: links = [],
  } = Object.groupBy(entries.toSorted(byPath), ({ path, kind }) => (ODD_NAME.test(path) ? 'odd' : kind));
  const targets = await disk.targetsOf(links.map(({ path }) => path));
  const state = git ? await gitState(disk, repositories) : NO_GIT;
  const symlinks = links.map(({ path }, at) => ({ path, target: targets[at]! }));
  const inward = symlinks.filter(({ target }) => isAtOrBelow(target, disk.root));
  const notes = [
    inward.length > 0 &&
      `These links lead into the project by its full path, and so not to the job’s own copy: ${someOf(inward.map(({ path }) => path))}.`,
    odd.length > 0 &&
      `Left out, as the name holds a backslash or a control character, or is not UTF-8 text: ${someOf(odd.map(({ path }) => JSON.stringify(path)))}.`,
    hasRepository &&
      entries.length > 0 &&
      state === NO_GIT &&
      `Git is not installed, or \`git status\` fails in ${disk.name}, so the commit is not known.`,
  ].filter((note) => typeof note === 'string');
  const paths = new Set([...files, ...links].map(({ path }) => path.normalize()));
  return {
    files,
    symlinks,
    summary: {
      ...totalOf([...files, ...links]),
      ...commitOf(state, paths, leftOut),
      ignored: notSent(walked),
      notes,
    },
  };
}
