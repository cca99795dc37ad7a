import type { Cluster } from '../../shared/cluster.ts';
import { type Failure, JobdeckError, messageOf, toFailure } from '../../shared/failure.ts';
import type { JobRecord, SubmissionRecord } from '../store/records.ts';
import { AccountingReader } from './accounting-reader.ts';
import { inspectFiles, type IsDue } from './inspection.ts';
import { observed, type Tracked } from './ledger.ts';
import { applyListing, ListingReader, liveByServer } from './listings.ts';
import { clockIn, PRINT_CLOCK } from './reports.ts';
import { handleOf, type Site, targetOf, trackedIn } from './site.ts';
import { awaitsOutcome, isLive, lastSubmission } from './summary.ts';
import { hasVerdict, isDueForAnotherLook, nextSearchAt, type Patience } from './task-facts.ts';
import { statusOf } from './task-status.ts';

/** A job stuck in its epilogue must not keep us asking early for ever. */
const FOLLOW_UP_MS = 300_000;

/** It is being stopped, or the scheduler has not said where some of it stands. */
function isUnsettled(job: JobRecord): boolean {
  return (
    isLive(job) && (job.stop !== null || lastSubmission(job).phase === 'unconfirmed' || awaitsOutcome(job))
  );
}

/** One look at a cluster: a fixed number of commands, however many jobs there are. */
export class Poll {
  readonly #site: Site;
  readonly #readers = new Map<string | null, ListingReader>();
  readonly accounting: AccountingReader;
  /** Each server has its own, so that one's outage delays no verdict of another. */
  readonly #accountingElsewhere = new Map<string, AccountingReader>();
  /** How long the scheduler has been kept busy by the current poll. */
  busyMs = 0;
  otherServers: Cluster['otherServers'] = {};
  #searchedAt = 0;

  constructor(site: Site) {
    this.#site = site;
    this.accounting = new AccountingReader(site);
  }

  #accountingOf(server: string | null): AccountingReader {
    if (server === null) return this.accounting;
    const reader = this.#accountingElsewhere.get(server) ?? new AccountingReader(this.#site, server);
    this.#accountingElsewhere.set(server, reader);
    return reader;
  }

  #patience({ server }: SubmissionRecord): Patience {
    const isSilent =
      server !== null &&
      this.otherServers[server] === false &&
      this.#accountingOf(server).status !== 'absent';
    const accounting = isSilent ? 'failing' : this.#accountingOf(server).status;
    return { accounting, lagSeconds: this.#site.record.settings.lagSeconds };
  }

  /** Throws if no server gave a good listing. `fault` is the default server's, where another did answer. */
  async run(): Promise<{ changes: number; fault: Failure | null }> {
    const site = this.#site;
    const started = performance.now();
    const looks = await Promise.all(
      Array.from(liveByServer(site), async ([server, live]) => {
        const look = await this.#listQueue(server, live).catch((error: unknown) => ({
          fault: toFailure(error),
        }));
        return {
          server,
          changes: 0,
          clusterNow: Date.now(),
          fault: null,
          ...look,
          ms: performance.now() - started,
        };
      }),
    );
    const answered = looks.filter(({ fault }) => !fault);
    // One server that hangs must not slow down the polls of another.
    this.busyMs = Math.max(...(answered.length > 0 ? answered : looks).map(({ ms }) => ms));
    this.#noteOtherServers(looks);
    const { fault, clusterNow } = looks[0]!;
    if (fault && answered.length === 0) throw new JobdeckError(fault);
    let changes = answered.reduce((sum, look) => sum + look.changes, 0);

    await this.#inspect(() => false);
    const open = trackedIn(site.ledger.where(site.record.name, awaitsOutcome));
    for (const server of new Set(open.map(({ submission }) => submission.server)))
      if (server !== null && this.otherServers[server] !== false)
        changes += await this.#accountingOf(server).read(clusterNow);
    const queueMs = this.busyMs;
    changes += await this.#timed(this.accounting.read(clusterNow));
    // Accounting backs off by itself; its outage must not slow down the queue's polls too.
    if (this.accounting.status === 'failing') this.busyMs = queueMs;
    return { changes: changes + (await this.#searchForMissing()), fault };
  }

  async #listQueue(server: string | null, live: Tracked[]): Promise<{ changes: number; clusterNow: number }> {
    const site = this.#site;
    const target = targetOf(site, server);
    const open = live.filter(({ submission: { tasks } }) => tasks.length === 0 || !tasks.every(hasVerdict));
    const query = site.scheduler.listQueue(target, open.map(handleOf));
    if (!query) return { changes: 0, clusterNow: Date.now() };
    const output = await site.link.run({ ...query, script: `${PRINT_CLOCK}\n${query.script}` });
    const clusterNow = clockIn(output.stdout.slice(0, 40));
    const reader = this.#readers.get(server) ?? new ListingReader(site);
    this.#readers.set(server, reader);
    const parts = await reader.read(query, { ...output, stdout: output.stdout.replace(/^now \d*\n/, '') });
    const topic = server === null ? 'the queue' : `the queue of ${server}`;
    const { changes, strays } = await applyListing(site, topic, server, parts!, live);
    const handles = strays.map(({ schedulerId }) => ({ schedulerId, token: null, directory: null }));
    if (handles.length > 0) await site.link.run(site.scheduler.cancel(target, handles));
    return { changes, clusterNow };
  }

  #noteOtherServers(looks: { server: string | null; fault: Failure | null }[]): void {
    const others = looks.filter(({ server }) => server !== null);
    this.otherServers = Object.fromEntries(others.map(({ server, fault }) => [String(server), !fault]));
    const faults = others.flatMap(({ server, fault }) =>
      fault && fault.code !== 'unreachable'
        ? `Jobs sent on to ${server} show their last known state. ${fault.message}`
        : [],
    );
    this.#site.warn('other servers', faults.join(' ') || null);
  }

  /** When one of our jobs next needs an answer that the regular interval would bring too late. */
  followUpAt(now: number): number {
    let earliest = Infinity;
    for (const { job, submission } of this.#unsettled()) {
      if (!job.own && !job.stop) continue;
      if (submission.phase === 'unconfirmed' && !submission.doubt?.needsDecision) return now;
      for (const task of submission.tasks) {
        if (task.missing) earliest = Math.min(earliest, nextSearchAt(task, this.#patience(submission)));
        else if (
          now - task.changedAt < FOLLOW_UP_MS &&
          statusOf(task, { isOwn: true, stop: job.stop }).state === 'finishing'
        )
          return now;
      }
      if (job.stop && now - job.stop.at < FOLLOW_UP_MS) return now;
    }
    return earliest;
  }

  #unsettled(): Tracked[] {
    return [...liveByServer(this.#site, isUnsettled).values()].flat();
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
    return this.#site.ledger.record(
      due.map((tracked) =>
        observed(tracked, { kind: 'searched', patience: this.#patience(tracked.submission) }),
      ),
    );
  }

  /** A hung file system leaves those jobs finishing, but does not spoil the poll. */
  async #inspect(isDue: IsDue): Promise<boolean> {
    try {
      await inspectFiles(this.#site, isDue);
      this.#site.warn('records', null);
      return true;
    } catch (error) {
      this.#site.warn('records', `The exit records of ended jobs could not be read. ${messageOf(error)}`);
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
