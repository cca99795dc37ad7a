import { create } from 'zustand';
import type { ActivityEntry } from '../../shared/api/activity.ts';

interface ActivityState {
  /** Empty shows every cluster. */
  cluster: string;
  schedulerOnly: boolean;
  openEntry: ActivityEntry | null;
}

export const useActivity = create<ActivityState>(() => ({
  cluster: '',
  schedulerOnly: false,
  openEntry: null,
}));
