import { z } from 'zod';

const fields = {
  /** Which notifications the system shows. The app's own list has them all. */
  notifyEnded: z.boolean(),
  notifyFailed: z.boolean(),
  notifyTime: z.boolean(),
  notifyUsage: z.boolean(),
  playSound: z.boolean(),
  /** Whether jobs submitted outside Jobdeck are reported too. */
  notifyOutside: z.boolean(),
  /** The share of its time limit at which a job is nearly out of time. */
  warnAtPercent: z.int().min(50, 'must be at least 50').max(99, 'must be at most 99'),
  showTray: z.boolean(),
  /** Closing the window leaves the app in the tray. */
  keepRunning: z.boolean(),
  checkForUpdates: z.boolean(),
  /** Null leaves it to what the page itself remembers. */
  appearance: z.enum(['auto', 'light', 'dark']).nullable(),
};

export const settingsSchema = z.strictObject(fields);
export type Settings = z.output<typeof settingsSchema>;

export const DEFAULT_SETTINGS: Settings = {
  notifyEnded: true,
  notifyFailed: true,
  notifyTime: true,
  notifyUsage: true,
  playSound: false,
  notifyOutside: true,
  warnAtPercent: 90,
  showTray: true,
  keepRunning: false,
  checkForUpdates: true,
  appearance: null,
};
