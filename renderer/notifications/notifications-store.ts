import { create } from 'zustand';
import type { JobNotification } from '../../shared/api/notifications.ts';

export const useNotifications = create<{ notifications: JobNotification[] }>(() => ({ notifications: [] }));
