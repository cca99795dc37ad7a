import { create } from 'zustand';

interface ActivityState {
  /** Empty shows every cluster. */
  cluster: string;
  schedulerOnly: boolean;
  openEntryId: number | null;
}

export const useActivity = create<ActivityState>(() => ({
  cluster: '',
  schedulerOnly: false,
  openEntryId: null,
}));
