import { messageOf } from '../../shared/model/failure.ts';
import { isFinal } from '../../shared/model/job.ts';
import { intersect, unionOf } from '../../shared/format/ranges.ts';
import { complaint } from '../../shared/format/shell.ts';
import type { Tracked } from '../jobs/repository.ts';
import { applyListing, liveByServer } from '../monitor/listings.ts';
import type { PollStatus } from '../monitor/poll-status.ts';
import { isAhead } from '../jobs/clock.ts';
import { schedulerNumbers } from '../jobs/numbering.ts';
import { handleOf, type ClusterContext, targetOf } from '../jobs/cluster-context.ts';
import { isLive, partsOfSubmission } from '../jobs/summary.ts';
import type { Handle } from '../schedulers/scheduler.ts';
import type { JobRecord } from '../store/records.ts';

/** A job still alive in a poll this long after its cancel was not reached by it. */
const RESEND_AFTER_MS = 10_000;
const POLL_DELAY_MS = 1000;
const JOBS_PER_COMMAND = 10_000;

const isToBeStopped = (job: JobRecord): boolean => (job.stop ?? job.taskStop) !== null && isLive(job);

/** Carries out stored cancels, all in one command, and repeats them until the scheduler shows the job gone. */
export class Canceller {
  readonly #cluster: ClusterContext;
  readonly #polls: PollStatus;
  #failedAt = -Infinity;
  #current: Promise<void> = Promise.resolve();

  constructor(cluster: ClusterContext, polls: PollStatus) {
    this.#cluster = cluster;
    this.#polls = polls;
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
          ((this.#cluster.record.checkedAt ?? 0) > stop.sentAt + RESEND_AFTER_MS || isAhead(stop.sentAt));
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
    const cluster = this.#cluster;
    // After a failure, the next try waits for a poll, and so shares its back-off.
    if (!this.#polls.hasPolled || this.#failedAt > this.#polls.lastPollEnd) return;
    let isKeptBack = false;
    for (const [server, live] of liveByServer(cluster, isToBeStopped)) {
      const due = live.flatMap((tracked) => this.#due(tracked));
      if (this.#polls.confirmsIds(server)) {
        while (due.length > 0) await this.#send(server, due.splice(0, JOBS_PER_COMMAND));
      } else if (due.length > 0) {
        isKeptBack = true;
        // Asking early while polls fail would undo their back-off.
        if (this.#polls.reaches(server)) this.#polls.askEarly('user');
      }
    }
    cluster.warn(
      'cancel kept back',
      isKeptBack
        ? 'A cancel is waiting until the queue can be listed, as the job’s id may be another job’s by now.'
        : null,
    );
  }

  async #send(server: string | null, due: (Tracked & { handle: Handle })[]): Promise<void> {
    const cluster = this.#cluster;
    const fault = await cluster.link
      .run(
        cluster.scheduler.cancel(
          targetOf(cluster, server),
          due.map(({ handle }) => handle),
        ),
      )
      .then(async (output) => {
        const rows = cluster.scheduler.readCancelReply?.(output) ?? [];
        if (rows.length > 0)
          await applyListing(cluster, 'a cancel’s reply', server, [{ rows, unreadable: [] }], []);
        return output.status === 0 ? null : complaint(output);
      }, messageOf);
    cluster.warn('cancel', fault && `A cancel has not gone through yet and will be sent again. ${fault}`);
    if (fault) this.#failedAt = performance.now();
    else cluster.repository.record(due.map(({ job }) => ({ id: job.id, event: { kind: 'stop-sent' } })));
    // Asking early while polls fail too would undo their back-off.
    if (!fault || this.#polls.isFresh) this.#polls.askEarly('user', POLL_DELAY_MS);
  }
}
