import type { Sighting } from '../../../shared/evidence.ts';
import { nonEmptyLines } from '../../../shared/shell.ts';
import { endingOf, newSighting } from '../rows.ts';
import type { Listing } from '../scheduler.ts';

/** `detail` is the host, the time now or the time of the end, and `last` the host or the status, as `jd_look` prints them. */
function meaningOf(
  state: string,
  detail: string,
  last: string,
  startedSeconds: number,
): Partial<Sighting> | null {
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

export function readListing(stdout: string): Listing {
  const listing: Listing = { rows: [], unreadable: [] };
  for (const line of nonEmptyLines(stdout)) {
    const [, token, pid, started, state = '', detail = '', last = ''] =
      /^job (\S+) (\d+) (\d+) (\w+) (\S+)(?: (\S+))?$/.exec(line) ?? [];
    const meaning = meaningOf(state, detail, last, Number(started));
    if (!token || !pid || !meaning) {
      listing.unreadable.push(line);
      continue;
    }
    const sighting = newSighting('queue', { restarts: 0, startedAt: Number(started) * 1000, ...meaning });
    listing.rows.push({ schedulerId: pid, token, indexes: null, sighting, description: null });
  }
  return listing;
}
