import { complaint, nonEmptyLines, type Query } from '../../../shared/format/shell.ts';
import { problem } from '../../../shared/model/failure.ts';
import { newStatus } from '../rows.ts';
import type { Handle, Listing, Target } from '../scheduler.ts';
import { forEachJob } from './commands.ts';
import { meaningOf } from './states.ts';

function readListing(stdout: string): Listing {
  const listing: Listing = { rows: [], unreadable: [] };
  for (const line of nonEmptyLines(stdout)) {
    const [, token, pid, started, state = '', detail = '', last = ''] =
      /^job (\S+) (\d+) (\d+) (\w+) (\S+)(?: (\S+))?$/.exec(line) ?? [];
    const meaning = meaningOf(state, detail, last, Number(started));
    if (!token || !pid || !meaning) {
      listing.unreadable.push(line);
      continue;
    }
    const status = newStatus('queue', { restarts: 0, startedAt: Number(started) * 1000, ...meaning });
    listing.rows.push({ schedulerId: pid, token, indexes: null, status, description: null });
  }
  return listing;
}

export function listQueue(_: Target, live: Handle[]): Query<Listing> | null {
  if (live.length === 0) return null;
  return {
    purpose: 'List processes',
    script: forEachJob('jd_look', live),
    parse: (output) => {
      if (output.status === 0) return readListing(output.stdout);
      throw problem(
        'scheduler',
        `The processes could not be listed: ${complaint(output)}`,
        'Check that the machine is not out of memory or processes.',
      );
    },
  };
}
