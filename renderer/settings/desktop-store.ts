import { create } from 'zustand';
import type { DesktopStatus } from '../../shared/api/desktop-bridge.ts';

/** What the app's main process last reported. In a browser it never changes. */
export const useDesktop = create<DesktopStatus>(() => ({
  engine: { state: 'starting' },
  notificationProblem: null,
}));
