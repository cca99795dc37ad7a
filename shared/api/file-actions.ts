// What can be done with a file where it lies. Listing and copying are in files.ts.
import { z } from 'zod';
import { type FolderEntry, pathSchema as path } from '../model/files.ts';
import { cluster, id, returns } from './call.ts';
import { byteRange, type LogPart, type LogSearch, searchFields } from './logs.ts';

export const MAX_EDITED_BYTES = 512 * 1024;
export const TABLE_BYTES = 1024 * 1024;
export const TABLE_ROWS = 5000;
export const TABLE_COLUMNS = 200;
/** How many folders down a job's files are looked for. */
export const WRITTEN_DEPTH = 3;

export interface TextFile {
  path: string;
  /** Exactly as in the file, with its line ends and any byte order mark. */
  text: string;
  /** The SHA-256 of its bytes. */
  version: string;
}

export interface FileTable {
  path: string;
  /** Titles and comments that stand above the header. */
  above: string[];
  columns: string[];
  rows: string[][];
  /** What was left out, or may be shown wrongly. */
  notes: string[];
}

export interface FolderSize {
  path: string;
  /** The space that it takes on the disk. */
  bytes: number;
  /** Some of it could not be read, so it may be larger. */
  isPartial: boolean;
}

/** No system records who wrote a file, so these are the files that changed while the job ran. */
export interface WrittenFiles {
  folder: string;
  from: string;
  /** Null while it runs, and where its end is not known. */
  to: string | null;
  /** By name, which is the path from `folder`. */
  files: FolderEntry[];
  /** False if there were too many to list. */
  isComplete: boolean;
}

export const HOW_WRITTEN_ARE_CHOSEN =
  'These files were last changed while it ran, in its working folder or among its declared outputs. Another program may have written some.';

const file = { cluster, path };

export const fileActionContract = {
  /** As `readLog`. A file that is not there gives a notice, as it may yet appear. Never signs in. */
  readFile: returns<LogPart>()({ ...file, ...byteRange }),
  searchFile: returns<LogSearch>()({ ...file, ...searchFields }),
  /** The start of a CSV or TSV file. */
  readTable: returns<FileTable>()(file),
  readText: returns<TextFile>()(file),
  /** A file that is not at the version it `replaces` is refused, with that as the failure's field. */
  saveText: returns<Omit<TextFile, 'text'>>()({
    ...file,
    text: z.string(),
    replaces: z
      .string()
      .regex(/^([\da-f]{64}|nothing|anything)$/, 'must be a version of 64 digits and letters'),
  }),
  /** Makes the folders above it too. */
  makeFolder: returns<{ path: string }>()(file),
  /** Never replaces anything. */
  renameFile: returns<{ path: string }>()({ ...file, to: path }),
  /** A folder goes with all that it holds, and a link without what it leads to. */
  deleteFiles: returns<{ paths: string[] }>()({
    cluster,
    paths: z.array(path).min(1, 'must name a file or folder').max(1000, 'must be at most 1,000'),
  }),
  folderSize: returns<FolderSize>()(file),
  /** Never signs in. */
  writtenFiles: returns<WrittenFiles>()({ id, task: z.int().min(0).optional() }),
};
