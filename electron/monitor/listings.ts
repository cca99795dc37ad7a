import { setImmediate } from 'node:timers/promises';
import type { SchedulerRow } from '../../shared/model/scheduler-status.ts';
import type { Output, Query } from '../../shared/format/shell.ts';
import { plural } from '../../shared/format/words.ts';
import type { Listing } from '../schedulers/scheduler.ts';
import type { SubmissionRecord } from '../store/records.ts';
import { observed, type Tracked } from '../jobs/repository.ts';
import { matchRows } from './matching.ts';
import { type ClusterContext, trackedIn } from '../jobs/cluster-context.ts';
import { hasEnded, isLive } from '../jobs/summary.ts';

const JOBS_PER_WRITE = 50;

/** The submissions that the scheduler may still have, by the server that has them. `among` picks live jobs. */
export function liveByServer(
  { repository, record }: ClusterContext,
  among = isLive,
): Map<string | null, Tracked[]> {
  const live = trackedIn(repository.where(record.name, among)).filter(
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

function warnOfStrangeRows(cluster: ClusterContext, topic: string, parts: Part[]): void {
  const strange = parts.flatMap(({ rows, unreadable }) => [
    ...unreadable,
    ...rows
      .filter(({ status }) => status.state === null)
      .map(({ schedulerId, status }) => `${schedulerId}: ${status.reason}`),
  ]);
  cluster.warn(
    topic,
    strange[0]
      ? `${plural(strange.length, 'row')} of ${topic} could not be fully read. The first: ${strange[0].slice(0, 300)}`
      : null,
  );
}

/** The rows of one job stay together, also where its token is on two ids. */
function inBatches(rows: SchedulerRow[]): SchedulerRow[][] {
  const idOfToken = new Map(rows.map(({ token, schedulerId }) => [token, schedulerId]));
  const jobs = Map.groupBy(rows, ({ token, schedulerId }) =>
    token === null ? schedulerId : idOfToken.get(token),
  );
  const batches = Map.groupBy(jobs.values(), (_, position) => Math.floor(position / JOBS_PER_WRITE));
  return Array.from(batches.values(), (batch) => batch.flat());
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
function isTimeless({ status }: SchedulerRow): boolean {
  return status.state !== 'running' && status.interruption === null;
}

/** `expected` are submissions accepted before the listing was asked for: those it leaves out have left the queue. */
export async function applyListing(
  cluster: ClusterContext,
  topic: string,
  server: string | null,
  parts: Part[],
  expected: Tracked[],
): Promise<Applied> {
  warnOfStrangeRows(cluster, topic, parts);
  const { repository } = cluster;
  const absent = accountable(expected, parts);
  const applied: Applied = { changes: 0, strays: [] };
  let sharedWith: string | null = null;
  for (const part of parts) {
    if (part.settled?.every(({ job }) => repository.isCurrent(job))) {
      for (const tracked of part.settled) absent.delete(keyOf(tracked));
      continue;
    }
    const matched: Tracked[] = [];
    let isSettled = part.rows.every(isTimeless);
    for (const rows of inBatches(part.rows)) {
      const { known, outside, strays, twin } = matchRows(cluster, server, rows);
      sharedWith ??= twin;
      const updates = Array.from(known.values(), ({ rows: own, ...tracked }) => {
        const complete = absent.delete(keyOf(tracked));
        matched.push(tracked);
        // One that was accepted while the listing was on its way has yet to be checked for missing tasks.
        isSettled &&= complete || hasEnded(tracked.job);
        return observed(tracked, { kind: 'sighted', rows: own, complete });
      });
      const changes = repository.record(updates) + repository.add(outside).length;
      // A row about no job that we know may be about one whose id we have yet to learn.
      const claimed = known.values().reduce((sum, match) => sum + match.rows.length, 0);
      isSettled &&= changes === 0 && claimed === rows.length;
      applied.changes += changes;
      applied.strays.push(...strays);
      // The first listing of a large queue takes seconds to store, and clients are served meanwhile.
      await setImmediate();
    }
    part.settled = isSettled ? matched : undefined;
  }
  cluster.warn(
    `twin in ${topic}`,
    sharedWith &&
      `${sharedWith} signs in to the same account. Each job is listed once, under the entry that submitted it or saw it first.`,
  );
  const gone = [...absent.values()];
  while (gone.length > 0) {
    applied.changes += repository.record(
      gone
        .splice(0, JOBS_PER_WRITE)
        .map((tracked) => observed(tracked, { kind: 'sighted', rows: [], complete: true })),
    );
    await setImmediate();
  }
  return applied;
}

/** Parses the replies to one repeated question, in parts. A part that reads as it did last time is not parsed again. */
export class ListingReader {
  readonly #cluster: ClusterContext;
  #byText = new Map<string, Part>();

  constructor(cluster: ClusterContext) {
    this.#cluster = cluster;
  }

  /** Null where the query gives that. */
  read(query: Query<Listing | null>, output: Output): Part[] | null {
    this.#byText = this.#parseInParts(query, output);
    if (this.#byText.size > 0) return [...this.#byText.values()];
    const whole = query.parse(output);
    return whole && [whole];
  }

  /** By their text. Empty where the reply must be parsed whole. */
  #parseInParts(query: Query<Listing | null>, output: Output): Map<string, Part> {
    const { scheduler } = this.#cluster;
    const parts = new Map<string, Part>();
    if (output.status !== 0) return parts;
    try {
      for (const stdout of scheduler.splitListing?.(output.stdout) ?? []) {
        const part = this.#byText.get(stdout) ?? query.parse({ ...output, stdout });
        if (!part) return new Map();
        parts.set(stdout, part);
      }
      return parts;
    } catch {
      // A part of nothing but strange rows is refused, where the whole would list them as unreadable.
      return new Map();
    }
  }
}
