import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { problem } from '../../shared/model/failure.ts';
import { api } from '../engine/engine-store.ts';
import { pickPaths } from '../files/file-picker.tsx';
import starter from './starter.yaml?raw';
import { showWorkflowPage } from '../navigation/navigation-store.ts';

const MAX_RECENT = 8;

interface Draft {
  text: string;
  /** What the file held when it was last read or saved; null if there was none. */
  saved: string | null;
}

interface EditorState {
  /** By path. Unsaved ones outlive the page. */
  drafts: Record<string, Draft>;
  recent: string[];
  /** Where the last run went. */
  cluster: string;
}

export const isUnsaved = ({ text, saved }: Draft): boolean => text !== saved;

export const useEditor = create<EditorState>()(
  persist((): EditorState => ({ drafts: {}, recent: [], cluster: LOCAL_CLUSTER }), {
    name: 'workflow-editor',
    partialize: (state) => ({
      ...state,
      drafts: Object.fromEntries(Object.entries(state.drafts).filter(([, draft]) => isUnsaved(draft))),
    }),
  }),
);

export function changeDraft(path: string, change: Partial<Draft>): void {
  useEditor.setState(({ drafts }) => ({ drafts: { ...drafts, [path]: { ...drafts[path]!, ...change } } }));
}

export async function readAgain(path: string): Promise<void> {
  const saved = await api.readWorkflow({ path });
  if (saved === null)
    throw problem(
      'not-found',
      `${path} is no longer there.`,
      'If it was moved, choose Open a file… under Workflows.',
    );
  changeDraft(path, { text: saved, saved });
}

export async function editWorkflow(path: string): Promise<void> {
  const draft = useEditor.getState().drafts[path];
  if (!draft || !isUnsaved(draft)) await readAgain(path);
  useEditor.setState(({ recent }) => ({ recent: [...new Set([path, ...recent])].slice(0, MAX_RECENT) }));
  showWorkflowPage({ kind: 'editor', path });
}

export async function saveDraft(path: string): Promise<void> {
  const draft = useEditor.getState().drafts[path]!;
  // Without changes of ours, what another program has written is simply the newer text.
  if (!isUnsaved(draft)) return readAgain(path);
  await api.saveWorkflow({ path, text: draft.text, replaces: draft.saved });
  changeDraft(path, { saved: draft.text });
}

export async function openWorkflow(): Promise<void> {
  const [path] = await pickPaths({
    cluster: LOCAL_CLUSTER,
    choose: 'file',
    title: 'Open a workflow',
    confirmLabel: 'Open',
  });
  if (path) await editWorkflow(path);
}

export async function newWorkflow(): Promise<void> {
  const [folder] = await pickPaths({
    cluster: LOCAL_CLUSTER,
    choose: 'folder',
    title: 'Choose the folder with your scripts',
  });
  if (!folder) return;
  for (let count = 1; ; count++) {
    const path = `${folder}${folder.includes('\\') ? '\\' : '/'}workflow${count > 1 ? `-${count}` : ''}.yaml`;
    if ((await api.readWorkflow({ path })) !== null) continue;
    const draft = useEditor.getState().drafts[path];
    if (!draft || !isUnsaved(draft)) changeDraft(path, { text: starter, saved: null });
    return editWorkflow(path);
  }
}
