// What a job that names no account or partition gets. The traits come from the probe, where '' is "there is none".
import type { Target } from '../scheduler.ts';

export interface Fallback {
  /** Set only where Slurm would not come to it by itself. */
  flag?: string;
  expected: string | null;
  note?: string;
}

export function fallbackAccount({ account, defaultAccount, recentAccount }: Target['traits']): Fallback {
  if (account) return { flag: account, expected: account };
  if (defaultAccount !== '') return { expected: defaultAccount ?? null };
  if (!recentAccount)
    return {
      expected: null,
      note: 'No account is given, you have no default one, and no recent job of yours names one. It goes in without.',
    };
  return {
    flag: recentAccount,
    expected: recentAccount,
    note: `No account is given and you have no default one, so it is charged to ${recentAccount}, as your latest job was.`,
  };
}

/** Never a flag: a site without a default partition often routes jobs by their size. */
export function fallbackPartition({ defaultPartition }: Target['traits']): Fallback {
  return defaultPartition === ''
    ? {
        expected: null,
        note: 'No partition is given and the cluster has no default one. It goes in without.',
      }
    : { expected: defaultPartition ?? null };
}
