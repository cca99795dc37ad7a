import type { SchedulerRow } from '../../shared/evidence.ts';
import type { Output, Query } from '../../shared/shell.ts';
import { plural } from '../../shared/words.ts';
import type { Listing } from '../schedulers/scheduler.ts';
import type { SubmissionRecord } from '../store/records.ts';
import { observed, type Tracked } from './ledger.ts';
import { matchRows } from './matching.ts';
import { type Site, trackedIn } from './site.ts';
import { hasEnded, isLive } from './summary.ts';
import { inTurns, slicesOf, type Work } from './turns.ts';

const JOBS_PER_WRITE = 50;

/** The submissions that the scheduler may still have, by the server that has them. `among` picks live jobs. */
export function liveByServer({ ledger, record }: Site, among = isLive): Map<string | null, Tracked[]> {
  const live = trackedIn(ledger.where(record.name, among)).filter(
    ({ submission }) => submission.phase === 'accepted' || submission.phase === 'unconfirmed',
  );
  return new Map([[null, []], ...Map.groupBy(live, ({ submission }) => submission.server)]);
}

/** Some whole jobs of a listing. */
interface Part extends Listing {
  /** Its jobs, once applying it has changed none of them: until one changes, applying it again would do nothing. */
  settled?: Tracked[];
}

export interface Applied {
  changes: number;
  strays: SchedulerRow[];
}

function warnOfStrangeRows(site: Site, topic: string, parts: Part[]): void {
  const strange = parts.flatMap(({ rows, unreadable }) => [
    ...unreadable,
    ...rows
      .filter(({ sighting }) => sighting.state === null)
      .map(({ schedulerId, sighting }) => `${schedulerId}: ${sighting.reason}`),
  ]);
  site.warn(
    topic,
    strange[0]
      ? `${plural(strange.length, 'row')} of ${topic} could not be fully read. The first: ${strange[0].slice(0, 300)}`
      : null,
  );
}

/** The rows of one job stay together, also where its token is on two ids. */
export function* jobsAtATime(rows: SchedulerRow[]): Generator<SchedulerRow[]> {
  const idOfToken = new Map(rows.map(({ token, schedulerId }) => [token, schedulerId]));
  const jobs = Map.groupBy(rows, ({ token, schedulerId }) =>
    token === null ? schedulerId : idOfToken.get(token),
  );
  for (const slice of slicesOf([...jobs.values()], JOBS_PER_WRITE)) yield slice.flat();
}

const keyOf = ({ job, submission }: Tracked): string => `${job.id}/${submission.number}`;

/** A line that was not understood may be about any job that it names, so those are not taken for gone. */
function accountable(expected: Tracked[], parts: Part[]): Map<string, Tracked> {
  const unreadableWords = new Set(
    parts
      .flatMap(({ unreadable }) => unreadable)
      .join(' ')
      .match(/\d+/g),
  );
  const isNamed = ({ schedulerId }: SubmissionRecord): boolean =>
    unreadableWords.size > 0 && unreadableWords.has(/\d+/.exec(schedulerId ?? '')?.[0] ?? '');
  return new Map(
    expected
      .filter(({ submission }) => submission.phase === 'accepted' && !isNamed(submission))
      .map((tracked) => [keyOf(tracked), tracked]),
  );
}

/** What the same row means may change as time passes. */
function isTimeless({ sighting }: SchedulerRow): boolean {
  return sighting.state !== 'running' && sighting.interruption === null;
}

function* applying(site: Site, server: string | null, parts: Part[], expected: Tracked[]): Work<Applied> {
  const { ledger } = site;
  const absent = accountable(expected, parts);
  const applied: Applied = { changes: 0, strays: [] };
  for (const part of parts) {
    yield;
    if (part.settled?.every(({ job }) => ledger.isCurrent(job))) {
      for (const tracked of part.settled) absent.delete(keyOf(tracked));
      continue;
    }
    const matched: Tracked[] = [];
    let isSettled = part.rows.every(isTimeless);
    for (const rows of jobsAtATime(part.rows)) {
      const { known, outside, strays } = matchRows(site, server, rows);
      const entries = Array.from(known.values(), ({ rows: own, ...tracked }) => {
        const complete = absent.delete(keyOf(tracked));
        matched.push(tracked);
        // One that was accepted while the listing was on its way has yet to be checked for missing tasks.
        isSettled &&= complete || hasEnded(tracked.job);
        return observed(tracked, { kind: 'sighted', rows: own, complete });
      });
      const changes = ledger.record(entries) + ledger.add(outside).length;
      // A row about no job that we know may be about one whose id we have yet to learn.
      const claimed = known.values().reduce((sum, match) => sum + match.rows.length, 0);
      isSettled &&= changes === 0 && claimed === rows.length;
      applied.changes += changes;
      applied.strays.push(...strays);
      yield;
    }
    part.settled = isSettled ? matched : undefined;
  }
  for (const gone of slicesOf([...absent.values()], JOBS_PER_WRITE)) {
    applied.changes += ledger.record(
      gone.map((tracked) => observed(tracked, { kind: 'sighted', rows: [], complete: true })),
    );
    yield;
  }
  return applied;
}

/** `expected` are submissions accepted before the listing was asked for: those it leaves out have left the queue. */
export function applyListing(
  site: Site,
  topic: string,
  server: string | null,
  parts: Part[],
  expected: Tracked[],
): Promise<Applied> {
  warnOfStrangeRows(site, topic, parts);
  return inTurns(applying(site, server, parts, expected));
}

/** Parses the replies to one repeated question, in parts. A part that reads as it did last time is not parsed again. */
export class ListingReader {
  readonly #site: Site;
  #byText = new Map<string, Part>();

  constructor(site: Site) {
    this.#site = site;
  }

  /** Null where the query gives that. */
  async read(query: Query<Listing | null>, output: Output): Promise<Part[] | null> {
    const { scheduler } = this.#site;
    const known = this.#byText;
    const parsed = new Map<string, Part>();
    function* parsing(): Work<boolean> {
      const texts = output.status === 0 ? (scheduler.splitListing?.(output.stdout) ?? []) : [];
      for (const stdout of texts) {
        yield;
        const part = known.get(stdout) ?? query.parse({ ...output, stdout });
        if (!part) return false;
        parsed.set(stdout, part);
      }
      return parsed.size > 0;
    }
    // A part of nothing but strange rows is refused, where the whole would list them as unreadable.
    const isSplit = await inTurns(parsing()).catch(() => false);
    this.#byText = parsed;
    if (isSplit) return [...parsed.values()];
    const whole = query.parse(output);
    return whole && [whole];
  }
}
