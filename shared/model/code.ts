// A job's own copy of its project, and how two such copies differ.
import { formatBytes } from '../format/size.ts';
import { plural } from '../format/words.ts';

export const MAX_PROJECT_FILES = 50_000;
export const MAX_PROJECT_BYTES = 1024 ** 3;
/** Of the paths in one answer. */
export const MAX_LISTED_PATHS = 1000;
export const SENDING_CODE_REASON = 'Sending its code';
/** Of the id of the transfer that carries a job's code. */
export const CODE_TRANSFER_ENDING = '-code';

export interface FileChange {
  path: string;
  status: 'added' | 'changed' | 'removed';
}

export interface CodeVersion {
  /** Of the files' names, content and permissions. */
  hash: string;
  /** Null outside git, and before the first commit. */
  commit: string | null;
  branch: string | null;
  /** It has changes that were not committed. */
  dirty: boolean;
}

export interface ProjectSummary extends Omit<CodeVersion, 'hash'> {
  files: number;
  bytes: number;
  /** The first of the changes that were not committed, and how many there are. */
  uncommitted: FileChange[];
  uncommittedCount: number;
  /** The first of the files and folders that are not sent, as they are ignored or empty. */
  ignored: string[];
  /** What else was left out, or may not work on the cluster. */
  notes: string[];
}

export interface CodeSnapshot extends CodeVersion, ProjectSummary {}

export interface SizedPath {
  path: string;
  files: number;
  bytes: number;
}

export interface CodePreview extends ProjectSummary {
  /** Of the files and folders at its top, the largest first. */
  largest: SizedPath[];
  /** The first `MAX_LISTED_PATHS`. */
  paths: string[];
}

/** What a job was given to run. A rerun with the current code adds one. */
export interface JobVersion {
  /** Such as `j12@1`. The job's id alone names its latest. */
  name: string;
  snapshot: CodeSnapshot | null;
}

export interface FileDiff extends FileChange {
  /** Before and after, as git writes them: 100644, 100755, or 120000 for a symbolic link. */
  modes: [string | null, string | null];
  /** Unified hunks, each from its `@@` line. */
  hunks: string;
  /** Why the lines that differ are not shown. */
  note: string | null;
}

export interface CodeDiff {
  from: string;
  to: string;
  /** The first `MAX_LISTED_PATHS` of `count`. A script that lies outside the project comes first. */
  files: FileDiff[];
  count: number;
  notes: string[];
}

export interface Difference {
  kind: 'script' | 'code' | 'sheet' | 'input';
  /** A sentence, such as `Row 3: rate was 0.1 and is 0.01.` */
  text: string;
}

/** How a job's files, as they are now, differ from what it was given. */
export interface RerunPlan {
  differences: Difference[];
  /** What could not be compared, and what a rerun would not cover. */
  notes: string[];
  /** Why it cannot be rerun with the current files, and what to do instead. */
  obstacle: string | null;
}

/** Such as `main 3fa9c1d with uncommitted changes`. */
export function describeCommit({ commit, branch, dirty }: Omit<CodeVersion, 'hash'>): string {
  const name = [branch, commit?.slice(0, 7)].filter(Boolean).join(' ');
  return name ? `${name}${dirty ? ' with uncommitted changes' : ''}` : 'not in git';
}

export function describeAmount({ files, bytes }: Pick<SizedPath, 'files' | 'bytes'>): string {
  return `${plural(files, 'file')}, ${formatBytes(bytes)}`;
}
