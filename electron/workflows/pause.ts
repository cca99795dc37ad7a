// What the scheduler already has would start regardless of a pause, so it is held, and released when the run resumes.
import { complaint } from '../../shared/format/shell.ts';
import { problem } from '../../shared/model/failure.ts';
import { handleOf, targetOf } from '../jobs/cluster-context.ts';
import type { Tracked } from '../jobs/repository.ts';
import { liveSubmissions, partsOfSubmission } from '../jobs/summary.ts';
import type { JobRecord } from '../store/records.ts';
import type { Journal, JournalEntry } from './journal.ts';
import type { RunCluster } from './staging.ts';

/** The submissions that the last pause or resume has yet to reach. `jobs` are by batch number. */
export function dueForPause({ pause, isPaused, stop }: Journal, jobs: Map<number, JobRecord>): Tracked[] {
  if (!pause || stop) return [];
  // A hold may be newer than the last poll.
  const states = isPaused ? ['queued'] : ['queued', 'held'];
  return [...jobs]
    .filter(([batch]) => isPaused || batch <= pause.lastBatch)
    .flatMap(([, job]) => liveSubmissions(job).map((submission) => ({ job, submission })))
    .filter(
      ({ job, submission }) =>
        !pause.reached.has(submission.token) &&
        partsOfSubmission(job, submission).some(
          ({ status, task }) => states.includes(status.state) && !task?.missing,
        ),
    );
}

export class PauseSender {
  #failure: { at: number; error: Error } | null = null;

  /** Sends one command, for those of `due` that share the first one's server. A failure is one that may pass. */
  async send(cluster: RunCluster, isPaused: boolean, due: Tracked[]): Promise<JournalEntry[]> {
    const { monitor, scheduler, link } = cluster;
    const action = isPaused ? 'hold' : 'release';
    const notYet = (cause: string): Error =>
      problem(
        'timeout',
        `Its queued jobs have not been ${isPaused ? 'held yet, and may start' : 'released yet'}: ${cause}`,
        'Jobdeck tries again.',
      );
    const { server } = due[0]!.submission;
    const chosen = due.filter(({ submission }) => submission.server === server);
    const reached: JournalEntry = {
      kind: 'pause-reached',
      isPaused,
      tokens: chosen.map(({ submission }) => submission.token),
    };
    if (!scheduler.control || !scheduler.info.actions.includes(action))
      return [reached, { kind: 'notice', text: `Jobdeck cannot ${action} jobs on ${cluster.record.name}.` }];

    // After a failure, the next try waits for a poll, and so shares its back-off.
    if (this.#failure && this.#failure.at > monitor.lastPollEnd) throw this.#failure.error;
    if (!monitor.confirmsIds(server)) {
      if (monitor.reaches(server)) monitor.askEarly('user');
      throw notYet('the queue must be listed first.');
    }
    const output = await link.run(scheduler.control(targetOf(cluster, server), action, chosen.map(handleOf)));
    monitor.askEarly('user');
    if (output.status === 0) return [reached];
    this.#failure = { at: performance.now(), error: notYet(complaint(output)) };
    throw this.#failure.error;
  }
}
