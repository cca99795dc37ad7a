import type { SchedulerRow } from '../../shared/evidence.ts';
import { plural } from '../../shared/words.ts';
import type { Listing } from '../schedulers/scheduler.ts';
import { observed, type Tracked } from './ledger.ts';
import { matchRows } from './matching.ts';
import { type Site, trackedIn } from './site.ts';
import { hasEnded } from './summary.ts';

/** The submissions that the scheduler may still have, by the server that has them. */
export function liveByServer({ ledger, record }: Site): Map<string | null, Tracked[]> {
  const live = trackedIn(ledger.recent(record.name).filter((job) => !hasEnded(job))).filter(
    ({ submission }) => submission.phase === 'accepted' || submission.phase === 'unconfirmed',
  );
  return new Map([[null, []], ...Map.groupBy(live, ({ submission }) => submission.server)]);
}

function warnOfStrangeRows(site: Site, topic: string, { rows, unreadable }: Listing): void {
  const strange = [
    ...unreadable,
    ...rows.flatMap(({ schedulerId, sighting }) =>
      sighting.state === null ? [`${schedulerId}: ${sighting.reason}`] : [],
    ),
  ];
  site.warn(
    topic,
    strange[0]
      ? `${plural(strange.length, 'row')} of ${topic} could not be fully read. The first: ${strange[0].slice(0, 300)}`
      : null,
  );
}

/** `expected` are submissions accepted before the listing was asked for: those it leaves out have left the queue. */
export function applyListing(
  site: Site,
  topic: string,
  server: string | null,
  listing: Listing,
  expected: Tracked[],
): { changes: number; strays: SchedulerRow[] } {
  warnOfStrangeRows(site, topic, listing);
  const { known, outside, strays } = matchRows(site, server, listing.rows);
  const keyOf = ({ job, submission }: Tracked): string => `${job.id}/${submission.number}`;
  const unreadableWords = new Set(listing.unreadable.join(' ').match(/\d+/g));
  const accountable = expected.filter(
    ({ submission }) =>
      submission.phase === 'accepted' &&
      !unreadableWords.has(/\d+/.exec(submission.schedulerId ?? '')?.[0] ?? ''),
  );
  const absent = new Map(accountable.map((tracked) => [keyOf(tracked), tracked]));

  const entries = [...known.values()].map((match) =>
    observed(match, { kind: 'sighted', rows: match.rows, complete: absent.delete(keyOf(match)) }),
  );
  for (const tracked of absent.values())
    entries.push(observed(tracked, { kind: 'sighted', rows: [], complete: true }));
  return { changes: site.ledger.record(entries) + site.ledger.add(outside).length, strays };
}
