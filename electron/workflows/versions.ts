// What a project held when a run was planned. The working folder keeps each version that a task's record names. No I/O.
import { z } from 'zod';
import type { FileChange } from '../../shared/model/code.ts';
import { stateFolder, type Workflow } from './model.ts';
import type { TaskRecord } from './task-records.ts';

const digests = z.array(z.tuple([z.string(), z.string()])).transform((entries) => new Map(entries));

/** This is stored, so fields may be added but never changed. */
const versionSchema = z.object({
  /** Digests, by path. */
  files: digests,
  /** The same for files that steps made without declaring them. */
  made: digests,
  /** Checksums of the files that were changed in the working folder, where jobs so read other content. */
  kept: digests.prefault([]),
  /** Only for records of release 1, whose version is worked out later: files that were saved after the run began. */
  doubtful: z.array(z.string()),
  /** It covers the whole project, and was noted at the time. */
  isExact: z.boolean(),
});

export type Version = z.output<typeof versionSchema>;

/** A step's name cannot start with a dot. */
export const versionsFolder = (workflow: Pick<Workflow, 'name'>): string =>
  `${stateFolder(workflow)}/.versions`;

export const versionIdOf = ({ version, mark }: TaskRecord): string => version ?? `before-${mark}`;

export function versionText({ files, made, kept, ...rest }: Version): string {
  return JSON.stringify({
    files: [...files],
    made: [...made],
    ...(kept.size > 0 && { kept: [...kept] }),
    ...rest,
  });
}

/** Null for text that is cut short or garbled. */
export function parseStored<Value>(schema: z.ZodType<Value>, text: string): Value | null {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return null;
  }
}

export const parseVersion = (text: string): Version | null => parseStored(versionSchema, text);

/** The files that jobs would now read otherwise, though they may be the same here. A step may rewrite any but a script. */
export function changesThere(before: Version, now: Version, isScript: (path: string) => boolean): string[] {
  return [...new Set([...before.kept.keys(), ...now.kept.keys()])].filter((path) =>
    now.kept.has(path) ? isScript(path) && now.kept.get(path) !== before.kept.get(path) : now.files.has(path),
  );
}

/** A file that `exists` but is no longer looked at has not been removed. */
export function changesSince(
  before: Version,
  now: Version,
  exists: (path: string) => boolean,
): Map<string, FileChange['status']> {
  const changes = new Map<string, FileChange['status']>();
  for (const [path, digest] of now.files) {
    const earlier = before.files.get(path) ?? before.made.get(path);
    if (earlier !== digest) changes.set(path, earlier === undefined ? 'added' : 'changed');
  }
  for (const path of before.files.keys())
    if (!now.files.has(path) && !exists(path)) changes.set(path, 'removed');
  return changes;
}
