// What a user may spend, and what a job would cost. Scripts read these as JSON, so fields may be added but never changed.
import { z } from 'zod';
import { DAY_MS } from '../format/duration.ts';
import type { Failure } from './failure.ts';
import { singleLine } from './value-schemas.ts';

export const GRANT_RESOURCES = ['cpu', 'gpu', 'billing'] as const;
export const MAX_GRANTS = 100;

const day = z.iso.date('must be a day, written like 2027-03-31');

/** Hours that the user was awarded, and that the scheduler knows nothing of. */
export const grantSchema = z
  .strictObject({
    /** Null for all of the user's jobs on the cluster. */
    account: singleLine.nullable().default(null),
    resource: z.enum(GRANT_RESOURCES, 'must be cpu, gpu or billing').default('cpu'),
    hours: z.number('must be a number').positive('must be more than 0').max(1e12, 'must be at most 10¹²'),
    /** Both days count, in this computer's time zone. */
    firstDay: day,
    lastDay: day,
  })
  .refine(({ firstDay, lastDay }) => firstDay <= lastDay, {
    message: 'must not lie before the first',
    path: ['lastDay'],
  });

export type Grant = z.output<typeof grantSchema>;
export type ResetPeriod = 'daily' | 'weekly' | 'monthly' | 'quarterly' | 'yearly';

/** A limit on the hours of one resource. */
export interface Limit {
  id: string;
  /** `account`: shared by its members and by the accounts below it. `user`: the user's own, within the account. */
  kind: 'account' | 'user' | 'qos' | 'grant';
  /** Null for a QOS, and for a grant that covers all accounts. */
  account: string | null;
  qos: string | null;
  /** Set where it holds in one queue only. */
  queue: string | null;
  /** The user's accounts whose jobs may draw on it. */
  accounts: string[];
  /** `cpu`, `gpu`, `billing`, or another of the site's, such as `gpu:a100`. `memory` counts GB. */
  resource: string;
  limitHours: number;
  usedHours: number;
  /** What running jobs will add if they reach their time limits. */
  reservedHours: number;
  /** `hold`: a job starts only if all of its time is covered. `stop`: jobs are ended at the limit. */
  enforcement: 'hold' | 'stop' | 'none';
  /** Set where past use fades, so that the limit is no fixed budget. */
  halfLifeDays: number | null;
  resets: ResetPeriod | null;
}

export interface Spending {
  hoursPerDay: number;
  /** How far back it was measured. */
  days: number;
  /** Others draw on the limit too, or may, and their jobs are not in this figure. */
  isOwnOnly: boolean;
}

export interface Allocation extends Limit {
  leftHours: number;
  spending: Spending | null;
  /** At that rate. Null if it lasts until it is reset or ends, or for ever. */
  runsOutAt: string | null;
  /** Set for a grant. */
  period: { firstDay: string; lastDay: string; state: 'coming' | 'current' | 'over' } | null;
  /** Why the use may be higher than shown, in sentences. */
  caveats: string[];
}

export interface AllocationReport {
  cluster: string;
  allocations: Allocation[];
  /** The user's accounts, where the scheduler tells them. */
  accounts: string[];
  /** When the scheduler was last asked with success. */
  checkedAt: string | null;
  /** Why the latest question failed. */
  error: Failure | null;
  /** What could not be read, in sentences. */
  notes: string[];
}

/** Hours by resource. */
export type Amounts = Partial<Record<string, number>>;

export interface GroupUse {
  account: string;
  members: { user: string; usedHours: Amounts }[];
  /** The site shows users only their own use. */
  isHidden: boolean;
  halfLifeDays: number | null;
}

export interface Cost {
  /** The most that all its runs can be charged, by resource. Null where that is not known; `notes` says why. */
  hours: Amounts | null;
  /** False where the scheduler may charge more than that; `notes` says why. */
  isCeiling: boolean;
  /** The same in words, such as "48 billing hours (16 CPU hours)". */
  summary: string | null;
  /** Its tasks, times its parts and retries. */
  runs: number;
  account: string | null;
  /** The limits that it would draw on, the tightest first. */
  draws: { allocation: Allocation; hours: number | null; isTooMuch: boolean }[];
  /** A sentence or two for each limit that it may exceed. */
  warnings: string[];
  /** What the figure assumes. */
  notes: string[];
  /** When the limits were read. */
  checkedAt: string | null;
}

/** NaN for what is no number. Only a comma before three digits is taken for a mark of thousands. */
export function parseHours(text: string): number {
  return Number(text.replace(/\s|,(?=\d{3}\b)/g, ''));
}

/** Those whose members can be listed: the user's own, and the parents that have a limit. */
export function groupAccounts(accounts: string[], limits: Limit[]): string[] {
  const limited = limits.flatMap(({ kind, account }) => (kind === 'account' ? account! : []));
  return [...new Set([...accounts, ...limited])];
}

/** Null for a limit of the scheduler's. */
export function grantOf({ account, resource, limitHours, period }: Allocation): Grant | null {
  return (
    period &&
    grantSchema.parse({
      account,
      resource,
      hours: limitHours,
      firstDay: period.firstDay,
      lastDay: period.lastDay,
    })
  );
}

/** The user should hear of it: nine tenths are gone, or the rest lasts less than two weeks. */
export function isRunningOut(allocation: Allocation, now: number): boolean {
  const { period, limitHours, leftHours, runsOutAt } = allocation;
  // A limit of 0 is how a site says that the resource is not for this account.
  if (limitHours === 0 || (period && period.state !== 'current')) return false;
  return leftHours <= limitHours / 10 || (runsOutAt !== null && Date.parse(runsOutAt) - now < 14 * DAY_MS);
}
