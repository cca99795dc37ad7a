import { z } from 'zod';
import { formatDuration } from '../format/duration.ts';
import type { Failure } from './failure.ts';
import { formatBytes } from '../format/size.ts';
import { plural, someOf } from '../format/words.ts';

export const MAX_LISTED_ENTRIES = 20_000;
export const MAX_TRANSFER_ENTRIES = 50_000;

/** Not trimmed: a file's name may start or end with a space. */
export const pathSchema = z
  .string()
  .min(1, 'must not be empty')
  .max(4096, 'must be at most 4,096 characters')
  .refine((path) => !path.includes('\0'), 'must not hold a NUL character');

/** The engine has no current folder that a relative path could start from. */
export const computerPathSchema = pathSchema.regex(
  /^(~$|~?[\\/]|[A-Za-z]:[\\/])/,
  'must be a full path on this computer',
);

export function staysInside(path: string): boolean {
  return path.split('/').every((part) => !['', '.', '..'].includes(part));
}

export function isAtOrBelow(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

export const uploadItemsSchema = z
  .array(
    z.strictObject({
      from: computerPathSchema,
      /** Where it goes inside the receiving folder; by default, under its own name. */
      to: pathSchema.refine(staysInside, 'must be a path inside the folder, such as data/a.csv').optional(),
      /** For a job's input that is a project's folder: its files go straight into the receiving folder, less those that are ignored. */
      contents: z.literal(true).optional(),
    }),
  )
  .max(1000, 'must be at most 1,000 files or folders');

/** The part of a job's request that moves files between this computer and the job's working folder. */
export const jobFilesSchema = z.strictObject({
  inputs: uploadItemsSchema.default([]),
  /** Receives the declared outputs when the job has ended. */
  fetchTo: computerPathSchema.optional(),
  /** Replaces files that differ, in both directions. */
  overwrite: z.boolean().default(false),
});

/** What to do about a different file of the same name. `refuse` copies nothing at all. */
export const existingSchema = z.enum(['refuse', 'keep', 'replace']).default('refuse');

export type JobFiles = z.output<typeof jobFilesSchema>;
export type Existing = z.output<typeof existingSchema>;
export type TransferItem = z.output<typeof uploadItemsSchema>[number];

export interface FolderEntry {
  name: string;
  path: string;
  /** For a symbolic link, that of what it points to; `other` if that is missing. */
  kind: 'folder' | 'file' | 'other';
  isLink: boolean;
  bytes: number;
  modifiedAt: string;
}

export interface FolderListing {
  path: string;
  /** From the root down to this folder. */
  trail: { name: string; path: string }[];
  /** Folders first, then by name. */
  entries: FolderEntry[];
  /** How many more there are than `MAX_LISTED_ENTRIES`. */
  omitted: number;
}

export const ENTRY_SORTS = ['name', 'size', 'modified'] as const;
export type EntrySort = (typeof ENTRY_SORTS)[number];

const byName = new Intl.Collator('en', { numeric: true });

const ENTRY_ORDERS: Record<EntrySort, (a: FolderEntry, b: FolderEntry) => number> = {
  name: (a, b) => byName.compare(a.name, b.name),
  size: (a, b) => a.bytes - b.bytes,
  modified: (a, b) => Number(a.modifiedAt > b.modifiedAt) - Number(a.modifiedAt < b.modifiedAt),
};

/** Folders come first in every order. */
export function sortEntries(
  entries: FolderEntry[],
  by: EntrySort = 'name',
  descending = false,
): FolderEntry[] {
  return entries.toSorted(
    (a, b) =>
      Number(b.kind === 'folder') - Number(a.kind === 'folder') ||
      (descending ? -1 : 1) * ENTRY_ORDERS[by](a, b) ||
      ENTRY_ORDERS.name(a, b),
  );
}

export interface TransferProgress {
  stage: 'comparing' | 'copying' | 'verifying';
  /** These four count only what needs copying. */
  files: number;
  filesDone: number;
  bytes: number;
  bytesDone: number;
  /** Files that were there already, with the same content. */
  unchanged: number;
  /** Different files of the same name that were not replaced: how many, and the first few. */
  conflicts: number;
  conflictNames: string[];
  /** Declared outputs that were not there. */
  missing: string[];
  /** What was left out or renamed, and why. */
  notes: string[];
  /** What has carried bytes to or from the cluster: a channel of their own, or the login's shell. */
  via: 'channel' | 'shell' | null;
}

export interface Transfer extends TransferProgress {
  id: string;
  cluster: string;
  direction: 'upload' | 'download';
  /** The job whose inputs or outputs these are. */
  job: string | null;
  sources: string[];
  folder: string;
  state: 'waiting' | 'running' | 'done' | 'failed' | 'cancelled';
  /** Over the last seconds of copying. */
  bytesPerSecond: number | null;
  /** Why it waits. */
  reason: string | null;
  failure: Failure | null;
  createdAt: string;
}

export const NO_PROGRESS: TransferProgress = {
  stage: 'comparing',
  files: 0,
  filesDone: 0,
  bytes: 0,
  bytesDone: 0,
  unchanged: 0,
  conflicts: 0,
  conflictNames: [],
  missing: [],
  notes: [],
  via: null,
};

export const UPLOADING_REASON = 'Uploading its inputs';

export function isUnderWay({ state }: Pick<Transfer, 'state'>): boolean {
  return state === 'waiting' || state === 'running';
}

/** A backslash separates only in a Windows path; elsewhere it may be part of a name. */
function namesIn(path: string): string[] {
  return path.split(/^([A-Za-z]:|\\)/.test(path) ? /[\\/]/ : '/').filter(Boolean);
}

export function lastName(path: string): string {
  return namesIn(path).at(-1) ?? path;
}

export function nameInFolder({ from, to }: TransferItem): string {
  return to ?? lastName(from);
}

/** An input below `base` keeps its path from there, so that a script finds it under the same name. `base` itself stands for its files. */
export function inputFrom(from: string, base: string | undefined): TransferItem {
  const [names, above] = [namesIn(from), namesIn(base ?? '')];
  if (base !== undefined && names.join('/') === above.join('/')) return { from, contents: true };
  const isBelow =
    above.length > 0 && names.length > above.length && above.every((name, at) => name === names[at]);
  return { from, to: names.slice(isBelow ? above.length : -1).join('/') };
}

export function describeTransfer(transfer: Transfer): string {
  const { state, stage, files, filesDone, bytes, bytesDone, unchanged, conflicts, missing } = transfer;
  if (state === 'waiting') return transfer.reason ?? 'Waiting';
  if (state === 'failed') return transfer.failure?.message ?? 'Failed';
  if (state === 'cancelled') return `Cancelled${filesDone > 0 ? ` after ${plural(filesDone, 'file')}` : ''}`;
  if (state === 'done')
    return [
      files > 0 ? `Copied ${plural(files, 'file')} (${formatBytes(bytes)})` : 'Nothing to copy',
      ...(unchanged > 0 ? [`${unchanged.toLocaleString('en')} already there`] : []),
      ...(conflicts > 0 ? [`not replaced: ${someOf(transfer.conflictNames, conflicts)}`] : []),
      ...(missing.length > 0 ? [`not found: ${someOf(missing.map(lastName))}`] : []),
    ].join('; ');
  if (stage === 'comparing') return 'Comparing with what is there';
  const speed = stage === 'copying' && transfer.bytesPerSecond;
  return [
    `${formatBytes(bytesDone)} of ${formatBytes(bytes)}`,
    ...(files > 1 ? [`${filesDone.toLocaleString('en')} of ${plural(files, 'file')}`] : []),
    ...(speed ? [`${formatBytes(speed)}/s`, `${formatDuration((bytes - bytesDone) / speed, 1)} left`] : []),
    ...(stage === 'verifying' && bytesDone === bytes ? ['verifying'] : []),
  ].join(', ');
}
