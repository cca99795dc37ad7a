import { messageOf } from '../../shared/failure.ts';
import { isFinal } from '../../shared/job.ts';
import { intersect, unionOf } from '../../shared/ranges.ts';
import { complaint } from '../../shared/shell.ts';
import type { Tracked } from '../monitor/ledger.ts';
import { applyListing, liveByServer } from '../monitor/listings.ts';
import type { Monitor } from '../monitor/monitor.ts';
import { schedulerNumbers } from '../monitor/numbering.ts';
import { handleOf, type Site, targetOf } from '../monitor/site.ts';
import { isLive, partsOfSubmission } from '../monitor/summary.ts';
import type { Handle } from '../schedulers/scheduler.ts';
import type { JobRecord } from '../store/records.ts';

/** A job still alive in a poll this long after its cancel was not reached by it. */
const RESEND_AFTER_MS = 10_000;
const POLL_DELAY_MS = 1000;
const JOBS_PER_COMMAND = 10_000;

const isToBeStopped = (job: JobRecord): boolean => (job.stop ?? job.taskStop) !== null && isLive(job);

/** Carries out stored cancels, all in one command, and repeats them until the scheduler shows the job gone. */
export class Canceller {
  readonly #site: Site;
  readonly #monitor: Monitor;
  #failedAt = -Infinity;
  #current: Promise<void> = Promise.resolve();

  constructor(site: Site, monitor: Monitor) {
    this.#site = site;
    this.#monitor = monitor;
  }

  /** Resolves once every cancel that can be sent now has been. */
  flush(): Promise<void> {
    const send = (): Promise<void> => this.#sendDue();
    return (this.#current = this.#current.then(send, send));
  }

  /** What to cancel of this submission now, if anything. */
  #due(tracked: Tracked): (Tracked & { handle: Handle })[] {
    const { job, submission } = tracked;
    const stop = job.stop ?? job.taskStop;
    if (!stop || submission.phase !== 'accepted') return [];
    const chosen = job.stop ? null : job.taskStop!.indexes;
    // One that has left the queue is not cancelled by id, which may be another job's by now.
    const listed = partsOfSubmission(job, submission).filter(
      ({ status, task, indexes }) =>
        !isFinal(status.state) && !task?.missing && (!chosen || intersect(indexes ?? [], chosen).length > 0),
    );
    const isDue =
      stop.sentAt === null || (submission.sent?.at ?? 0) > stop.sentAt
        ? listed.length > 0
        : listed.some(({ status }) => status.state !== 'finishing') &&
          (this.#site.record.checkedAt ?? 0) > stop.sentAt + RESEND_AFTER_MS;
    if (!isDue) return [];
    const tasks = chosen && intersect(unionOf(listed.flatMap(({ indexes }) => indexes ?? [])), chosen);
    return [
      {
        ...tracked,
        handle: { ...handleOf(tracked), indexes: schedulerNumbers(submission, tasks) ?? undefined },
      },
    ];
  }

  async #sendDue(): Promise<void> {
    const site = this.#site;
    // After a failure, the next try waits for a poll, and so shares its back-off.
    if (!this.#monitor.hasPolled || this.#failedAt >= this.#monitor.lastPollEnd) return;
    for (const [server, live] of liveByServer(site, isToBeStopped)) {
      const due = live.flatMap((tracked) => this.#due(tracked));
      while (due.length > 0) await this.#send(server, due.splice(0, JOBS_PER_COMMAND));
    }
  }

  async #send(server: string | null, due: (Tracked & { handle: Handle })[]): Promise<void> {
    const site = this.#site;
    const fault = await site.link
      .run(
        site.scheduler.cancel(
          targetOf(site, server),
          due.map(({ handle }) => handle),
        ),
      )
      .then(async (output) => {
        const rows = site.scheduler.readCancelReply?.(output) ?? [];
        if (rows.length > 0)
          await applyListing(site, 'a cancel’s reply', server, [{ rows, unreadable: [] }], []);
        return output.status === 0 ? null : complaint(output);
      }, messageOf);
    site.warn('cancel', fault && `A cancel has not gone through yet and will be sent again. ${fault}`);
    if (fault) this.#failedAt = Date.now();
    else site.ledger.record(due.map(({ job }) => ({ id: job.id, evidence: { kind: 'stop-sent' } })));
    // Asking early while polls fail too would undo their back-off.
    if (!fault || this.#monitor.isFresh) this.#monitor.askEarly('user', POLL_DELAY_MS);
  }
}
