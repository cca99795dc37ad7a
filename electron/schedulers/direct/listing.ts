import type { Sighting } from '../../../shared/evidence.ts';
import { nonEmptyLines } from '../../../shared/shell.ts';
import { endingOf, newSighting } from '../rows.ts';
import type { Listing } from '../scheduler.ts';

/** `detail` is the host, the time now or the time of the end, as `jd_look` prints it for this state. */
function meaningOf(
  state: string,
  detail: string,
  status: number,
  startedSeconds: number,
): Partial<Sighting> | null {
  const elapsedSeconds = Number(detail) - startedSeconds;
  const ended = { endedAt: Number(detail) * 1000, elapsedSeconds };
  switch (state) {
    case 'running':
      return { state: 'running', elapsedSeconds };
    case 'elsewhere':
      return { reason: `Stale: it was started on ${detail}, and this login reached another host` };
    case 'cancelled':
      return { ...ended, state: 'cancelled' };
    case 'timed_out':
      return { ...ended, state: 'timed_out', reason: 'Reached its time limit' };
    case 'exited':
      return { ...ended, ...endingOf(status) };
    default:
      return null;
  }
}

export function readListing(stdout: string): Listing {
  const listing: Listing = { rows: [], unreadable: [] };
  for (const line of nonEmptyLines(stdout)) {
    const [, token, pid, started, state = '', detail = '', status] =
      /^job (\S+) (\d+) (\d+) (\w+) (\S+)(?: (\d+))?$/.exec(line) ?? [];
    const meaning = meaningOf(state, detail, Number(status), Number(started));
    if (!token || !pid || !meaning) {
      listing.unreadable.push(line);
      continue;
    }
    const sighting = newSighting('queue', { restarts: 0, startedAt: Number(started) * 1000, ...meaning });
    listing.rows.push({ schedulerId: pid, token, indexes: null, sighting, description: null });
  }
  return listing;
}
