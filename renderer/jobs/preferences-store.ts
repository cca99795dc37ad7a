import { create } from 'zustand';
import type { Preferences } from '../../shared/api/dashboard.ts';
import { api } from '../engine/engine-store.ts';
import { attempt } from '../ui/notice.tsx';

/** Kept by the engine, so that the desktop app and a browser share them. */
export const usePreferences = create<Preferences & { isLoaded: boolean }>(() => ({ isLoaded: false }));

export async function loadPreferences(): Promise<void> {
  usePreferences.setState({ ...(await api.readPreferences({})), isLoaded: true });
}

export function setPreferences(changed: Preferences): void {
  usePreferences.setState(changed);
  attempt(api.savePreferences(changed));
}
