import type { SchedulerStatus } from '../../../shared/model/scheduler-status.ts';
import { endingOf } from '../rows.ts';

/** `detail` is the host, the time now or the time of the end, and `last` the host or the status, as `jd_look` prints them. */
export function meaningOf(
  state: string,
  detail: string,
  last: string,
  startedSeconds: number,
): Partial<SchedulerStatus> | null {
  const elapsedSeconds = Number(detail) - startedSeconds;
  const ended = { endedAt: Number(detail) * 1000, elapsedSeconds };
  switch (state) {
    case 'running':
      return { state: 'running', elapsedSeconds, hosts: last };
    case 'elsewhere':
      return { reason: `Stale: it was started on ${detail}, and this login reached another host` };
    case 'cancelled':
      return { ...ended, state: 'cancelled' };
    case 'timed_out':
      return { ...ended, state: 'timed_out', reason: 'Reached its time limit' };
    case 'exited':
      return { ...ended, ...endingOf(Number(last)) };
    default:
      return null;
  }
}
