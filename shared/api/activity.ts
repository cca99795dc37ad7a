import { z } from 'zod';
import { cluster, returns } from './call.ts';

export interface ActivityEntry {
  id: number;
  cluster: string;
  purpose: string;
  startedAt: string;
  milliseconds: number;
  ok: boolean;
  result: string;
  schedulerCalls: number;
}

export interface Activity {
  /** Newest first. */
  entries: ActivityEntry[];
  /** One for each of the last 60 minutes since the engine started, oldest first. */
  minutes: { minute: string; schedulerCalls: number }[];
  logins: number;
}

export const activityContract = {
  activity: returns<Activity>()({ cluster: cluster.optional(), schedulerOnly: z.boolean().default(false) }),
  activityCommand: returns<string>()({ entry: z.int() }),
};
