import type { SchedulerStatus } from '../../../shared/model/scheduler-status.ts';
import type { JobState } from '../../../shared/model/job.ts';
import { lookUp, unknownState } from '../rows.ts';
import { whyPending } from './reasons.ts';
import { exitOf, textOf } from './values.ts';

type Meaning = Pick<SchedulerStatus, 'state' | 'reason' | 'exitCode' | 'signal' | 'interruption'>;

const STATES: Record<
  string,
  [JobState | null, reason?: string, interruption?: SchedulerStatus['interruption']]
> = {
  PENDING: ['queued'],
  CONFIGURING: ['queued', 'Its nodes are starting up'],
  POWER_UP_NODE: ['queued', 'Its nodes are starting up'],
  REQUEUE_FED: ['queued', 'Requeued by the federation'],
  EXPEDITING: ['queued', 'Requeued, and first in line'],
  // Says nothing of how the job fares there.
  REVOKED: [null, 'Another cluster of the federation took it'],
  REQUEUE_HOLD: ['held', 'Requeued and held'],
  RESV_DEL_HOLD: ['held', 'Its reservation was deleted'],
  SPECIAL_EXIT: ['held', 'Requeued and held after a special exit code'],
  RUNNING: ['running'],
  RESIZING: ['running'],
  SIGNALING: ['running'],
  SUSPENDED: ['suspended'],
  STOPPED: ['suspended', 'Stopped by a signal'],
  COMPLETING: ['finishing'],
  STAGE_OUT: ['finishing', 'Staging out files'],
  COMPLETED: ['succeeded'],
  FAILED: ['failed'],
  BOOT_FAIL: ['failed', 'Its node failed to boot', 'node'],
  NODE_FAIL: ['failed', 'Its node failed', 'node'],
  PREEMPTED: ['failed', 'Preempted by another job', 'preempted'],
  REQUEUED: ['finishing', 'Requeued', 'requeued'],
  TIMEOUT: ['timed_out', 'Reached its time limit'],
  DEADLINE: ['timed_out', 'Could not finish before its deadline'],
  OUT_OF_MEMORY: ['out_of_memory', 'Exceeded its memory limit'],
  CANCELLED: ['cancelled'],
};

const lowerFirst = (text: string): string => text.charAt(0).toLowerCase() + text.slice(1);

/** The state decides: Slurm gives cancelled and timed-out jobs an exit code of 0. */
export function meaningOf(stateField: string, exitField: string, reason = '', dependency = ''): Meaning {
  const [word = ''] = stateField.split(' ');
  const known = lookUp(STATES, word);
  const meaning: Meaning = {
    ...(known ? { state: known[0], reason: known[1] ?? null } : unknownState('Slurm', stateField)),
    exitCode: null,
    signal: null,
    interruption: known?.[2] ?? null,
  };
  const { code, signal } = exitOf(exitField);
  switch (word) {
    case 'PENDING':
      return { ...meaning, ...whyPending(reason, textOf(dependency)) };
    case 'COMPLETED':
      return { ...meaning, exitCode: 0 };
    case 'FAILED':
      // 53 is Slurm's own code for a batch script that could not be launched.
      if (signal === 53)
        return { ...meaning, reason: 'Could not start, most often because its log folder is missing' };
      // The controller marks a job that it fails by itself with a wait status of 1, which reads as SIGHUP.
      if (whyPending(reason, null).state === 'blocked')
        return {
          ...meaning,
          reason: `Never started: ${lowerFirst(whyPending(reason, null).reason ?? reason)}`,
        };
      return { ...meaning, exitCode: signal ? null : code || null, signal: signal || null };
    case 'CANCELLED':
      return {
        ...meaning,
        reason: reason === 'DependencyNeverSatisfied' ? whyPending(reason, null).reason : null,
      };
    default:
      return meaning;
  }
}
