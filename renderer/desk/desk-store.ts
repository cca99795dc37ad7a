import { create } from 'zustand';
import type { Desk } from '../../shared/desk.ts';
import { DEFAULT_SETTINGS } from '../../shared/settings.ts';

interface DeskState extends Desk {
  open: 'notifications' | 'settings' | 'shortcuts' | null;
}

export const useDesk = create<DeskState>(() => ({
  settings: DEFAULT_SETTINGS,
  notifications: [],
  open: null,
}));

export function closeDesk(): void {
  useDesk.setState({ open: null });
}
