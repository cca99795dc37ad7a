import type { Cluster } from '../../shared/model/cluster.ts';
import { type Failure, JobdeckError, messageOf, toFailure } from '../../shared/model/failure.ts';
import type { JobRecord, SubmissionRecord } from '../store/records.ts';
import { AccountingReader } from './accounting-reader.ts';
import { inspectFiles, type IsDue } from './inspection.ts';
import { observed, type Tracked } from '../jobs/repository.ts';
import { applyListing, ListingReader, liveByServer } from './listings.ts';
import { clockIn, PRINT_CLOCK } from './wrapper-events.ts';
import { hasPassed } from '../jobs/clock.ts';
import { handleOf, type ClusterContext, targetOf, trackedIn } from '../jobs/cluster-context.ts';
import { awaitsOutcome, isLive, lastSubmission } from '../jobs/summary.ts';
import { hasFinalState, isDueForAnotherLook, nextSearchAt, type Patience } from '../jobs/task-facts.ts';
import { statusOf } from '../jobs/task-status.ts';

/** A job stuck in its epilogue must not keep us asking early for ever. */
const FOLLOW_UP_MS = 300_000;

/** It is being stopped, or the scheduler has not said where some of it stands. */
function isUnsettled(job: JobRecord): boolean {
  return (
    isLive(job) && (job.stop !== null || lastSubmission(job).phase === 'unconfirmed' || awaitsOutcome(job))
  );
}

/** A live copy of a submission that we gave up. */
export interface Stray {
  server: string | null;
  schedulerId: string;
}

export interface PollOutcome {
  /** How many jobs changed. The repository has told its subscribers of them. */
  changes: number;
  strays: Stray[];
  /** Why the default server gave no listing, where another server did. */
  fault: Failure | null;
}

/** Reads a cluster's jobs with a fixed number of commands, and records what it sees. It changes nothing on the cluster. */
export class Poll {
  readonly #cluster: ClusterContext;
  readonly #readers = new Map<string | null, ListingReader>();
  readonly #accounting: AccountingReader;
  /** Each server has its own, so that one's outage delays no final state on another. */
  readonly #accountingElsewhere = new Map<string, AccountingReader>();
  /** How long the scheduler has been kept busy by the current poll. */
  busyMs = 0;
  otherServers: Cluster['otherServers'] = {};
  #searchedAt = 0;

  constructor(cluster: ClusterContext, accounting: AccountingReader) {
    this.#cluster = cluster;
    this.#accounting = accounting;
  }

  #accountingOf(server: string | null): AccountingReader {
    if (server === null) return this.#accounting;
    const reader = this.#accountingElsewhere.get(server) ?? new AccountingReader(this.#cluster, server);
    this.#accountingElsewhere.set(server, reader);
    return reader;
  }

  #patience({ server }: SubmissionRecord): Patience {
    const isSilent =
      server !== null &&
      this.otherServers[server] === false &&
      this.#accountingOf(server).status !== 'absent';
    const accounting = isSilent ? 'failing' : this.#accountingOf(server).status;
    return { accounting, lagSeconds: this.#cluster.record.settings.lagSeconds };
  }

  /** Throws if no server gave a good listing. */
  async run(): Promise<PollOutcome> {
    const cluster = this.#cluster;
    const started = performance.now();
    const listings = await Promise.all(
      Array.from(liveByServer(cluster), async ([server, live]) => {
        const listing = await this.#listQueue(server, live).catch((error: unknown) => ({
          fault: toFailure(error),
        }));
        return {
          server,
          changes: 0,
          strays: [],
          clusterNow: Date.now(),
          fault: null,
          ...listing,
          ms: performance.now() - started,
        };
      }),
    );
    const answered = listings.filter(({ fault }) => !fault);
    // One server that hangs must not slow down the polls of another.
    this.busyMs = Math.max(...(answered.length > 0 ? answered : listings).map(({ ms }) => ms));
    this.#recordOtherServers(listings);
    const { fault, clusterNow } = listings[0]!;
    if (fault && answered.length === 0) throw new JobdeckError(fault);
    let changes = answered.reduce((sum, listing) => sum + listing.changes, 0);

    await this.#inspect(() => false);
    const open = trackedIn(cluster.repository.where(cluster.record.name, awaitsOutcome));
    for (const server of new Set(open.map(({ submission }) => submission.server)))
      if (server !== null && this.otherServers[server] !== false)
        changes += await this.#accountingOf(server).read(clusterNow);
    const queueMs = this.busyMs;
    changes += await this.#timed(this.#accounting.read(clusterNow));
    // Accounting backs off by itself; its outage must not slow down the queue's polls too.
    if (this.#accounting.status === 'failing') this.busyMs = queueMs;
    changes += await this.#searchForMissing();
    return { changes, strays: answered.flatMap(({ strays }) => strays), fault };
  }

  async #listQueue(
    server: string | null,
    live: Tracked[],
  ): Promise<{ changes: number; strays: Stray[]; clusterNow: number }> {
    const cluster = this.#cluster;
    const target = targetOf(cluster, server);
    const open = live.filter(
      ({ submission: { tasks } }) => tasks.length === 0 || !tasks.every(hasFinalState),
    );
    const query = cluster.scheduler.listQueue(target, open.map(handleOf));
    if (!query) return { changes: 0, strays: [], clusterNow: Date.now() };
    const output = await cluster.link.run({ ...query, script: `${PRINT_CLOCK}\n${query.script}` });
    const clusterNow = clockIn(output.stdout.slice(0, 40));
    const reader = this.#readers.get(server) ?? new ListingReader(cluster);
    this.#readers.set(server, reader);
    const parts = reader.read(query, { ...output, stdout: output.stdout.replace(/^now \d*\n/, '') });
    const topic = server === null ? 'the queue' : `the queue of ${server}`;
    const { changes, strays } = await applyListing(cluster, topic, server, parts!, live);
    return { changes, strays: strays.map(({ schedulerId }) => ({ server, schedulerId })), clusterNow };
  }

  #recordOtherServers(listings: { server: string | null; fault: Failure | null }[]): void {
    const others = listings.filter(({ server }) => server !== null);
    this.otherServers = Object.fromEntries(others.map(({ server, fault }) => [String(server), !fault]));
    const faults = others.flatMap(({ server, fault }) =>
      fault && fault.code !== 'unreachable'
        ? `Jobs sent on to ${server} show their last known state. ${fault.message}`
        : [],
    );
    this.#cluster.warn('other servers', faults.join(' ') || null);
  }

  /** How soon one of our jobs needs a poll that the regular interval would bring too late. */
  followUpInMs(): number {
    const now = Date.now();
    let earliest = Infinity;
    for (const { job, submission } of this.#unsettled()) {
      if (!job.own && !job.stop) continue;
      if (submission.phase === 'unconfirmed' && !submission.doubt?.needsDecision) return 0;
      for (const task of submission.tasks) {
        if (task.missing) earliest = Math.min(earliest, nextSearchAt(task, this.#patience(submission)));
        else if (
          !hasPassed(FOLLOW_UP_MS, task.changedAt, now) &&
          statusOf(task, { isOwn: true, stop: job.stop }).state === 'finishing'
        )
          return 0;
      }
      if (job.stop && !hasPassed(FOLLOW_UP_MS, job.stop.at, now)) return 0;
    }
    return earliest - now;
  }

  #unsettled(): Tracked[] {
    return [...liveByServer(this.#cluster, isUnsettled).values()].flat();
  }

  async #searchForMissing(): Promise<number> {
    const now = Date.now();
    const isDue: IsDue = (task, submission) => nextSearchAt(task, this.#patience(submission)) <= now;
    const previous = this.#searchedAt;
    const needsLook: IsDue = (task, submission) =>
      isDue(task, submission) || isDueForAnotherLook(task, previous, now);
    if (!(await this.#inspect(needsLook))) return 0;
    this.#searchedAt = now;
    const due = this.#unsettled().filter(({ submission }) =>
      submission.tasks.some((task) => isDue(task, submission)),
    );
    return this.#cluster.repository.record(
      due.map((tracked) =>
        observed(tracked, { kind: 'searched', patience: this.#patience(tracked.submission) }),
      ),
    );
  }

  /** A hung file system leaves those jobs finishing, but does not spoil the poll. */
  async #inspect(isDue: IsDue): Promise<boolean> {
    try {
      await inspectFiles(this.#cluster, isDue);
      this.#cluster.warn('records', null);
      return true;
    } catch (error) {
      this.#cluster.warn('records', `The exit records of ended jobs could not be read. ${messageOf(error)}`);
      return false;
    }
  }

  async #timed<T>(work: Promise<T>): Promise<T> {
    const start = performance.now();
    try {
      return await work;
    } finally {
      this.busyMs += performance.now() - start;
    }
  }
}
