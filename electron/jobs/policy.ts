// Where the engine treats a scheduler's queue and plain processes differently, it asks here.
import type { Scheduler } from '../schedulers/scheduler.ts';

export interface Policy {
  /** Its commands load a service that others use too, so they are counted and polls are paced. */
  isShared: boolean;
  /** Wrappers drop their events into the inbox, as polls are too rare to show them soon. */
  usesInbox: boolean;
  /** What `maxActiveJobs` counts. */
  limitUnit: 'jobs' | 'cpus';
  /** Jobs run on the host that we sign in to. */
  runsOnLoginHost: boolean;
  /** Without Jobdeck's records, the user could still find and stop the jobs. */
  tracksJobs: boolean;
}

const QUEUE: Policy = {
  isShared: true,
  usesInbox: true,
  limitUnit: 'jobs',
  runsOnLoginHost: false,
  tracksJobs: true,
};

const PLAIN_PROCESSES: Policy = {
  isShared: false,
  usesInbox: false,
  limitUnit: 'cpus',
  runsOnLoginHost: true,
  tracksJobs: false,
};

export function policyOf({ info }: Pick<Scheduler, 'info'>): Policy {
  return info.hasQueue ? QUEUE : PLAIN_PROCESSES;
}
