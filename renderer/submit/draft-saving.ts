// Writes drafts to the engine. One that could not be written is kept, also after the form has gone on to another.
import { api } from '../engine/engine-store.ts';
import { type Draft, titleOf } from './draft.ts';

export interface OpenedDraft {
  /** New each time that a draft is opened, so that two pages never write over each other. */
  id: string;
  draft: Draft;
  /** The saved draft that it was opened from, which it replaces once it is saved. */
  continues?: { id: string; key: string };
}

const unsaved = new Map<string, OpenedDraft>();
/** A sheet can be megabytes long, so it is sent only when it has changed. */
let stored: { id: string; sheet: Draft['sheet'] } | null = null;

async function write(opened: OpenedDraft): Promise<void> {
  const { id, draft, continues } = opened;
  const { sheet, ...content } = draft;
  const saved = { id, title: titleOf(draft), content, continues };
  const isSheetStored = stored?.id === id && stored.sheet === sheet;
  // Another page may have deleted the draft, and the sheet with it.
  if (!isSheetStored || !(await api.saveDraft(saved)).hasAttachment)
    await api.saveDraft({ ...saved, attachment: { sheet } });
  stored = { id, sheet };
  if (unsaved.get(id) === opened) unsaved.delete(id);
}

export function keepToSave(opened: OpenedDraft): void {
  unsaved.set(opened.id, opened);
}

export function forgetUnsaved(id: string): void {
  unsaved.delete(id);
}

export const isUnsaved = (id: string): boolean => unsaved.has(id);

/** What fails is tried again the next time. */
export async function saveAll(): Promise<void> {
  await Promise.allSettled([...unsaved.values()].map(write));
}
