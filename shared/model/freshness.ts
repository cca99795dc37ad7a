import { z } from 'zod';

/** How old a reading of allocations or disks may be, by who wants it. Zero would let a script load the cluster. */
export const MAX_AGE_MS = {
  /** The user has asked for it. */
  now: 10_000,
  /** A decision rests on it. */
  recent: 5 * 60_000,
  /** It is on show. */
  hourly: 60 * 60_000,
  /** The cluster is not asked at all. */
  known: Infinity,
};

export type Freshness = keyof typeof MAX_AGE_MS;

export const freshness = z.enum(Object.keys(MAX_AGE_MS) as Freshness[]).default('recent');
