import type { CodeSnapshot, FileDiff } from '../../shared/model/code.ts';
import { serve } from '../threads/calls.ts';
import { computerDisk } from './computer-disk.ts';
import { diffFiles, diffTexts } from './diff.ts';
import { itemsIn, markOf } from './input-files.ts';
import { type Listing, listProject } from './listing.ts';
import { LocalStore } from './local-store.ts';
import type { Change, CodeFile, Manifest } from './manifest.ts';

const list = async (folder: string, leftOut: string[]): Promise<Listing> =>
  listProject(computerDisk(folder), leftOut);

/** `store` is the folder of the local store. */
const functions = {
  list,
  take: async (store: string, folder: string, leftOut: string[], more: CodeFile[]): Promise<CodeSnapshot> =>
    new LocalStore(store).take(folder, await list(folder, leftOut), more),
  save: (store: string, manifest: Manifest): string => new LocalStore(store).save(manifest),
  manifest: (store: string, hash: string): Manifest => new LocalStore(store).manifest(hash),
  lacking: (store: string, objects: string[]): string[] => new LocalStore(store).lacking(objects),
  pack: (store: string, name: string, objects: string[]): string => new LocalStore(store).pack(name, objects),
  packAsText: (store: string, objects: string[]): string => new LocalStore(store).packAsText(objects),
  restore: (store: string, manifest: Manifest, folder: string): void =>
    new LocalStore(store).restore(manifest, folder),
  prune: (store: string, used: string[]): void => new LocalStore(store).prune(used),
  diffFiles: (store: string, changes: Change[]): FileDiff[] =>
    diffFiles(changes, new LocalStore(store).objects),
  diffTexts,
  itemsIn,
  markOf,
};
export type CodeFunctions = typeof functions;

serve(() => functions);
