// How full a cluster's disks are. Scripts read these as JSON, so fields may be added but never changed.
import { formatDuration } from '../format/duration.ts';
import { formatBytes } from '../format/size.ts';
import type { Failure } from './failure.ts';

export const MAX_ADDED_FOLDERS = 10;

/** Bytes or files. A null limit is none. */
export interface Gauge {
  used: number;
  /** It may be passed for a time of grace. */
  softLimit: number | null;
  hardLimit: number | null;
  /** Set while it is over the soft limit. From then on, nothing more can be written. */
  graceEndsAt: string | null;
}

export interface Quota {
  /** `disk` is the file system as `df` shows it, which others may share. */
  owner: 'user' | 'group' | 'project' | 'disk';
  /** Of the group, project or fileset. */
  name: string | null;
  source: 'quota' | 'lustre' | 'gpfs' | 'df';
  bytes: Gauge;
  files: Gauge | null;
  /** Some servers did not answer, so the use may be higher. */
  isInexact: boolean;
}

export interface Disk {
  /** Such as `Home`, `$SCRATCH` or a path. */
  label: string;
  path: string;
  /** The user has asked for it to be watched. */
  isAdded: boolean;
  /** Those with a limit, and then what `df` says. */
  quotas: Quota[];
  /** When the figures were read, which for a folder that hangs was earlier than the others'. */
  checkedAt: string | null;
  /** Why its figures are old, partial or missing, in a sentence. */
  trouble: string | null;
}

export interface DiskReport {
  cluster: string;
  disks: Disk[];
  checkedAt: string | null;
  /** Why the latest question failed. */
  error: Failure | null;
}

/** One gauge of one quota. */
export interface Fullness {
  quota: Quota;
  unit: 'bytes' | 'files';
  gauge: Gauge;
  /** The lower one. */
  limit: number;
  share: number;
  isNear: boolean;
}

/** A shared file system is often nearly full, with terabytes to spare. */
const PLENTY = { bytes: 100 * 1024 ** 3, files: 1_000_000 };

export function fullnessesOf(quota: Quota): Fullness[] {
  return (['bytes', 'files'] as const).flatMap((unit) => {
    const gauge = quota[unit];
    const limit = Math.min(gauge?.softLimit ?? Infinity, gauge?.hardLimit ?? Infinity);
    if (!gauge || limit === Infinity) return [];
    const share = gauge.used / limit;
    const isNear = quota.owner === 'disk' ? share >= 0.95 && limit - gauge.used < PLENTY[unit] : share >= 0.9;
    return { quota, unit, gauge, limit, share, isNear };
  });
}

/** What would stop the user first. The whole file system counts only if it is nearly full, or there is no quota. */
export function tightestOf({ quotas }: Disk): Fullness | null {
  const rank = ({ isNear, quota, unit, share }: Fullness): number =>
    (isNear ? 4 : quota.owner !== 'disk' ? 2 : unit === 'bytes' ? 0 : -2) + share;
  return quotas.flatMap(fullnessesOf).toSorted((a, b) => rank(b) - rank(a))[0] ?? null;
}

export function sizeText(amount: number, unit: Fullness['unit']): string {
  return unit === 'bytes' ? formatBytes(amount) : amount.toLocaleString('en');
}

export function usedText({ gauge, limit, unit }: Fullness): string {
  return `${sizeText(gauge.used, unit)} of ${sizeText(limit, unit)}${unit === 'files' ? ' files' : ''}`;
}

export function quotaName({ owner, name }: Quota): string {
  if (owner === 'user') return name === null ? 'Your quota' : `Your quota in ${name}`;
  return owner === 'disk' ? 'Whole file system' : `Quota of ${owner} ${name}`;
}

/** Null while it is below its limits. */
export function excessText({ gauge, limit, unit }: Fullness, now: number): string | null {
  const { used, hardLimit, graceEndsAt } = gauge;
  if (used < limit) return null;
  const graceLeft = graceEndsAt === null ? null : (Date.parse(graceEndsAt) - now) / 1000;
  if (used >= (hardLimit ?? Infinity) || (graceLeft !== null && graceLeft <= 0))
    return unit === 'bytes' ? 'Nothing more can be written.' : 'No more files can be made.';
  const ends = [
    ...(graceLeft === null ? [] : [`in ${formatDuration(graceLeft)}`]),
    ...(hardLimit === null ? [] : [`at ${sizeText(hardLimit, unit)}`]),
  ];
  return `It has reached its soft limit.${ends.length > 0 ? ` Writing stops ${ends.join(', or ')}.` : ''}`;
}

/** What the user should know of it, in sentences. */
export function diskRemarks(disk: Disk, now: number): string[] {
  const tightest = tightestOf(disk);
  return [
    tightest?.isNear && (excessText(tightest, now) ?? 'It is nearly full.'),
    disk.quotas.some(({ isInexact }) => isInexact) &&
      'Some of its servers did not answer, so its use may be higher.',
    disk.trouble,
  ].filter((remark) => typeof remark === 'string');
}
