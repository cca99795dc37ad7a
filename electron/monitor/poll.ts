import { messageOf } from '../../shared/failure.ts';
import type { Query } from '../../shared/shell.ts';
import type { Listing } from '../schedulers/scheduler.ts';
import type { TaskRecord } from '../store/records.ts';
import { AccountingReader } from './accounting-reader.ts';
import { inspectFiles } from './inspection.ts';
import { observed, type Tracked } from './ledger.ts';
import { applyListing, liveByServer } from './listings.ts';
import { clockIn, PRINT_CLOCK } from './reports.ts';
import { handleOf, type Site } from './site.ts';
import { isDueForAnotherLook, nextSearchAt, type Patience } from './task-facts.ts';
import { statusOf } from './task-status.ts';

/** A job stuck in its epilogue must not keep us asking early for ever. */
const FOLLOW_UP_MS = 300_000;

/** Has the query print the cluster's time first, and takes that line off again. */
function withClock(query: Query<Listing>): Query<{ listing: Listing; clusterNow: number }> {
  return {
    ...query,
    script: `${PRINT_CLOCK}\n${query.script}`,
    parse: (output) => ({
      listing: query.parse({ ...output, stdout: output.stdout.replace(/^now \d*\n/, '') }),
      clusterNow: clockIn(output.stdout.slice(0, 40)),
    }),
  };
}

/** One look at a cluster: a fixed number of commands, however many jobs there are. */
export class Poll {
  readonly #site: Site;
  readonly accounting: AccountingReader;
  /** How long the scheduler has been kept busy by the current poll. */
  busyMs = 0;
  #searchedAt = 0;

  constructor(site: Site) {
    this.#site = site;
    this.accounting = new AccountingReader(site);
  }

  get #patience(): Patience {
    return { accounting: this.accounting.status, lagSeconds: this.#site.record.settings.lagSeconds };
  }

  /** Throws if the queue gave no good listing. Returns how many jobs changed. */
  async run(): Promise<number> {
    const site = this.#site;
    this.busyMs = 0;
    let changes = 0;
    let clusterNow = Date.now();
    for (const [server, live] of liveByServer(site)) {
      const query = site.scheduler.listQueue(server, live.map(handleOf));
      if (!query) continue;
      const topic = server === null ? 'the queue' : `the queue of ${server}`;
      try {
        const answer = await this.#timed(site.link.query(withClock(query)));
        const applied = applyListing(site, topic, server, answer.listing, live);
        clusterNow = answer.clusterNow;
        changes += applied.changes;
        const strays = applied.strays.map(({ schedulerId }) => ({
          schedulerId,
          token: null,
          directory: null,
        }));
        if (strays.length > 0) await site.link.run(site.scheduler.cancel(server, strays));
      } catch (error) {
        if (server === null) throw error;
        site.warn(topic, `Jobs sent on to ${server} show their last known state. ${messageOf(error)}`);
      }
    }

    await this.#inspect(() => false);
    const queueMs = this.busyMs;
    changes += await this.#timed(this.accounting.read(clusterNow));
    // Accounting backs off by itself; its outage must not slow down the queue's polls too.
    if (this.accounting.status === 'failing') this.busyMs = queueMs;
    return changes + (await this.#searchForMissing());
  }

  /** When one of our jobs next needs an answer that the regular interval would bring too late. */
  followUpAt(now: number): number {
    let earliest = Infinity;
    for (const { job, submission } of this.#live()) {
      if (!job.own && !job.stop) continue;
      if (submission.phase === 'unconfirmed' && !submission.doubt?.needsDecision) return now;
      for (const task of submission.tasks) {
        if (task.missing) earliest = Math.min(earliest, nextSearchAt(task, this.#patience));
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

  #live(): Tracked[] {
    return [...liveByServer(this.#site).values()].flat();
  }

  async #searchForMissing(): Promise<number> {
    const patience = this.#patience;
    const now = Date.now();
    const isDue = (task: TaskRecord): boolean => nextSearchAt(task, patience) <= now;
    const previous = this.#searchedAt;
    if (!(await this.#inspect((task) => isDue(task) || isDueForAnotherLook(task, previous, now)))) return 0;
    this.#searchedAt = now;
    const due = this.#live().filter(({ submission }) => submission.tasks.some(isDue));
    return this.#site.ledger.record(due.map((tracked) => observed(tracked, { kind: 'searched', patience })));
  }

  /** A hung file system leaves those jobs finishing, but does not spoil the poll. */
  async #inspect(isDue: (task: TaskRecord) => boolean): Promise<boolean> {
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
