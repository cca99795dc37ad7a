// The user's limit on what Jobdeck has active on a cluster at once.
import { plural } from '../../shared/format/words.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { policyOf } from '../jobs/policy.ts';

export interface JobLimit {
  max: number;
  /** How much of it a job takes with so many live submissions, of so many CPUs each. */
  share(submissions: number, cpus: number): number;
  /** Why a job waits that would exceed it. */
  reason: string;
}

export function jobLimitOf({ scheduler, record: { settings, host } }: ClusterContext): JobLimit {
  if (policyOf(scheduler).limitUnit === 'jobs') {
    const max = settings.maxActiveJobs ?? Infinity;
    return {
      max,
      // All the chunks of an array are one job.
      share: (submissions) => Math.min(1, submissions),
      reason: `At your limit of ${plural(max, 'job')} in this cluster’s queue`,
    };
  }
  const max = settings.maxActiveJobs ?? host?.cpus ?? 1;
  return {
    max,
    share: (submissions, cpus) => submissions * Math.min(max, cpus),
    reason: `Waiting for a free slot (${plural(max, 'slot')} in all)`,
  };
}
