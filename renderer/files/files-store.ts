import { create } from 'zustand';
import { showView } from '../navigation/navigation-store.ts';
import { lastFolders } from './open-folder.ts';

/** Null until the user has chosen one. */
export const useFiles = create<{ cluster: string | null }>(() => ({ cluster: null }));

export function showFiles(cluster: string, folder?: string): void {
  if (folder) lastFolders.set(cluster, folder);
  useFiles.setState({ cluster });
  showView('files');
}
