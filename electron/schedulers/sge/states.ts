import type { SchedulerStatus } from '../../../shared/model/scheduler-status.ts';
import { unknownState } from '../rows.ts';
import { LABEL } from './commands.ts';
import type { ListedJob } from './records.ts';

type Status = Pick<SchedulerStatus, 'state' | 'reason'> & Partial<SchedulerStatus>;

/** qdel sends SIGKILL. */
export const BEING_DELETED: Status = { state: 'finishing', reason: 'Being deleted', signal: 9 };

const MAX_PARENTS_NAMED = 5;

/** Follows sge_status(5). `isHeldByUser` matters where a dependency shows the same letter. */
export function statusOf(
  { letters, parents }: ListedJob,
  error: string | null,
  isHeldByUser: boolean,
): Status {
  const has = (pattern: RegExp): boolean => pattern.test(letters);
  if (has(/[^dEhqRrSsTtw]/)) return unknownState(LABEL, letters);
  if (has(/d/)) return BEING_DELETED;
  if (has(/E/)) {
    const cause = error?.replace(/^exit_status of job.* = 100$/, 'its script exited with 100');
    return { state: 'blocked', reason: `In an error state (${letters})${cause ? `: ${cause}` : ''}` };
  }
  if (has(/s/)) return { state: 'suspended', reason: null };
  if (has(/S/)) return { state: 'suspended', reason: 'Its queue is suspended' };
  if (has(/T/)) return { state: 'suspended', reason: 'Its node is over a load threshold' };
  if (has(/r/)) return { state: 'running', reason: null };
  if (has(/t/)) return { state: 'queued', reason: 'Being sent to its node' };
  if (!has(/h/)) return { state: 'queued', reason: has(/R/) ? 'Requeued' : null };
  if (isHeldByUser || parents.length === 0) return { state: 'held', reason: 'On hold' };
  const some = parents.slice(0, MAX_PARENTS_NAMED).join(', ') + (parents[MAX_PARENTS_NAMED] ? ', …' : '');
  return { state: 'queued', reason: `Waiting for ${parents[1] ? 'jobs' : 'job'} ${some} to end` };
}
