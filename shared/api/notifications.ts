// Settings and notifications, which belong to the user and not to a cluster.
import { z } from 'zod';
import { returns } from './call.ts';
import type { JobState } from '../model/job.ts';
import { type Settings, settingsSchema } from '../model/settings.ts';
import { plural } from '../format/words.ts';

export type NotificationKind = 'ended' | 'failed' | 'time' | 'usage' | 'ready';

export interface JobNotification {
  /** Rises, and is never reused. */
  id: number;
  kind: NotificationKind;
  /** The state that its jobs share, if they do. */
  state: JobState | null;
  title: string;
  body: string;
  /** A pipeline has one of its jobs here. */
  jobIds: string[];
  /** Set where it is about one pipeline. */
  pipelineId?: string;
  createdAt: string;
  isRead: boolean;
}

export interface UserState {
  settings: Settings;
  /** Newest first. */
  notifications: JobNotification[];
}

export const notificationContract = {
  /** For a client that does not watch. */
  readUserState: returns<UserState>()({}),
  changeSettings: returns<Settings>()(settingsSchema.partial().shape),
  /** Naming them leaves unread what has arrived meanwhile. */
  markNotificationsRead: returns<null>()({ notifications: z.array(z.int()) }),
  removeNotifications: returns<null>()({ notifications: z.array(z.int()) }),
};

export function groupTitle(kind: NotificationKind, jobs: number): string {
  const what = {
    ended: 'ended',
    failed: 'failed',
    time: `${jobs === 1 ? 'is' : 'are'} nearly out of time`,
    usage: `${jobs === 1 ? 'needs' : 'need'} a look`,
    ready: `${jobs === 1 ? 'is' : 'are'} ready`,
  };
  return `${plural(jobs, 'job')} ${what[kind]}`;
}
