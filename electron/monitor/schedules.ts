// When to poll: a scheduler's queue is spared, and plain processes are looked at every second.
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { paced } from '../jobs/pace.ts';
import { policyOf } from '../jobs/policy.ts';
import { isLive } from '../jobs/summary.ts';
import type { JobRecord } from '../store/records.ts';
import { type Asker, Pacing, type PollResult } from './pacing.ts';
import type { PollStatus } from './poll-status.ts';

const PROCESS_INTERVAL_MS = 1000;

export interface Schedule {
  /** Polls come so often that showing each would flicker, and `nextAt` changes with the jobs. */
  readonly isContinuous: boolean;
  want(asker: Asker, at: number): void;
  started(now: number): void;
  ended(now: number, result: PollResult): void;
  /** Infinity when there is no reason to poll. `isAwaited` if a caller waits for the next poll. */
  nextAt(isAwaited: boolean): number;
}

type LastPoll = Pick<PollStatus, 'isFresh' | 'lastPollEnd'> & { readonly error: unknown };

const isSentAndLive = (job: JobRecord): boolean => isLive(job) && job.submissions.some(({ sent }) => sent);

export function hasOwnLiveJobs({ repository, record }: ClusterContext): boolean {
  return repository.where(record.name, isSentAndLive).length > 0;
}

function pacedSchedule(cluster: ClusterContext): Schedule {
  const pacing = new Pacing((ms) => paced(cluster.record, ms));
  return {
    isContinuous: false,
    want: (asker, at) => pacing.want(asker, at),
    started: (now) => pacing.started(now, cluster.record.settings.pollSeconds),
    ended: (now, result) => pacing.ended(now, result),
    nextAt: () => pacing.nextAt(cluster.record.settings.pollSeconds),
  };
}

function continuousSchedule(cluster: ClusterContext, last: LastPoll): Schedule {
  return {
    isContinuous: true,
    want() {},
    started() {},
    ended() {},
    nextAt(isAwaited) {
      if (isAwaited || (!last.isFresh && !last.error)) return -Infinity;
      return last.error || hasOwnLiveJobs(cluster) ? last.lastPollEnd + PROCESS_INTERVAL_MS : Infinity;
    },
  };
}

export function scheduleFor(cluster: ClusterContext, last: LastPoll): Schedule {
  return policyOf(cluster.scheduler).isShared ? pacedSchedule(cluster) : continuousSchedule(cluster, last);
}
