// Changes that have not been saved. They outlive the editor and the page.
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { TextFile } from '../../shared/api/file-actions.ts';
import { isAtOrBelow } from '../../shared/model/files.ts';
import type { FilePlace } from './file-kinds.ts';

/** Its version is that of the file when the changes began. */
export type Draft = Omit<TextFile, 'path'>;

const useDrafts = create<{ drafts: Record<string, Draft | undefined> }>()(
  persist(() => ({ drafts: {} }), { name: 'file-drafts' }),
);

const keyOf = ({ cluster, path }: FilePlace): string => JSON.stringify([cluster, path]);

export const draftOf = (file: FilePlace): Draft | undefined => useDrafts.getState().drafts[keyOf(file)];

export const useHasDraft = (file: FilePlace): boolean =>
  useDrafts(({ drafts }) => drafts[keyOf(file)] !== undefined);

export function setDraft(file: FilePlace, draft: Draft | undefined): void {
  try {
    useDrafts.setState(({ drafts }) => ({ drafts: { ...drafts, [keyOf(file)]: draft } }));
  } catch {
    // The browser's storage is full. The draft is still kept for as long as the page is.
  }
}

/** The drafts at and below a path follow it to its new name, or with null go with it. */
export function moveDrafts({ cluster, path }: FilePlace, to: string | null): void {
  for (const [key, draft] of Object.entries(useDrafts.getState().drafts)) {
    const [itsCluster, itsPath] = JSON.parse(key) as [string, string];
    if (!draft || itsCluster !== cluster || !isAtOrBelow(itsPath, path)) continue;
    setDraft({ cluster, path: itsPath }, undefined);
    if (to !== null) setDraft({ cluster, path: to + itsPath.slice(path.length) }, draft);
  }
}
