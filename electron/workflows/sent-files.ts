// The list, in a working folder, of the files that Jobdeck has put there. It tells them from those that were made there.
import { z } from 'zod';
import type { ProjectFiles } from './project-files.ts';
import { parseStored } from './versions.ts';

/** One for all the workflows of the folder, as they share its files. */
export const SENT_LIST = '.jobdeck/workflows/.sent';

/** This is stored, so fields may be added but never changed. */
const entrySchema = z.object({
  /** Its object in the store; for a file that went without the store, its size and time. */
  version: z.string(),
  /** Only for a link. */
  target: z.string().optional(),
  /** Who sent it last: the digest of the project's folder, and the workflow's name. */
  project: z.string(),
  workflow: z.string(),
  /** It is not removed when the project loses it. */
  stays: z.boolean(),
});

export type SentFile = z.output<typeof entrySchema>;

export function parseSentList(text: string): Map<string, SentFile> {
  return new Map(parseStored(z.array(z.tuple([z.string(), entrySchema])), text));
}

/** Release 1 kept no list. Of what it uploaded, the scripts that have been deleted since must go. */
export function formerSentList(
  uploads: string[],
  project: ProjectFiles,
  workflow: string,
): Map<string, SentFile> {
  const gone = uploads.filter((path) => project.isScript(path) && !project.stat(path));
  return new Map(gone.map((path) => [path, { version: '', project: '', workflow, stays: false }]));
}

export const sentListText = (list: Map<string, SentFile>): string => JSON.stringify([...list]);
