import { type JobUpdate, submitUpdate } from '../jobs/repository.ts';
import { wrapperUpdates } from '../monitor/wrapper-events.ts';
import { handleOf, type ClusterContext } from '../jobs/cluster-context.ts';
import { hasPassed } from '../jobs/clock.ts';
import type { SubmitEvent } from '../jobs/submit-events.ts';
import { lastSubmission } from '../jobs/summary.ts';
import type { Handle } from '../schedulers/scheduler.ts';
import type { JobRecord } from '../store/records.ts';
import { replyIn, claimWords, reclaimCommand, revokeCommand } from './claim.ts';

/** A scheduler that has just recovered may still be working through the requests it held. */
const SEARCHES_BEFORE_REVOKING = 2;
/** Within this time, a job that did run is still in the queue or in accounting. */
const STILL_TRACEABLE_MS = 600_000;

const lastHandle = (job: JobRecord): Handle => handleOf({ job, submission: lastSubmission(job) });

const isUnconfirmed = (job: JobRecord): boolean => lastSubmission(job).phase === 'unconfirmed';

function oldTokenOf(job: JobRecord): string[] {
  const { token, sent } = lastSubmission(job);
  return token && hasPassed(STILL_TRACEABLE_MS, sent?.at ?? 0) ? [token] : [];
}

/** What each submission's directory said, by token. */
export type Claims = Map<string | null, string | undefined>;

function eventAfterSearch(claim: string | undefined): SubmitEvent {
  if (claim === 'abandoned') return { kind: 'voided', how: 'claim' };
  if (claim !== 'purged') return { kind: 'not-found' };
  return {
    kind: 'undecidable',
    reason:
      'Its files on the cluster have been removed, and the scheduler has no record of it. It may have run, so sending it again might run it twice.',
  };
}

/** Settles unconfirmed submissions around each poll: by the kept reply, by the token, or by making sure they never run. */
export class Recovery {
  readonly #cluster: ClusterContext;

  constructor(cluster: ClusterContext) {
    this.#cluster = cluster;
  }

  /** Call before a poll. Records the replies that the cluster kept, and takes the claims that no request has made. */
  async readClaims(): Promise<Claims> {
    const cluster = this.#cluster;
    const claims: Claims = new Map();
    const jobs = this.#unconfirmed();
    if (jobs.length === 0) return claims;
    const output = await cluster.link.run(
      reclaimCommand(cluster, jobs.map(lastHandle), jobs.flatMap(oldTokenOf)),
    );
    cluster.repository.record(
      jobs.map((job) => {
        const { token, description } = lastSubmission(job);
        claims.set(token, claimWords(output, token)[0]);
        return submitUpdate(job, replyIn(cluster, output, token, description.workdir));
      }),
    );
    return claims;
  }

  /** Call after a good poll, with the claims read before it. What is still unconfirmed now is in neither the queue nor accounting. */
  async settle(claims: Claims): Promise<void> {
    const { repository, link } = this.#cluster;
    const examined = (): JobRecord[] =>
      this.#unconfirmed().filter((job) => claims.has(lastSubmission(job).token));
    repository.record(
      examined().map((job) => submitUpdate(job, eventAfterSearch(claims.get(lastSubmission(job).token)))),
    );

    const jobs = examined().filter((job) => {
      const { doubt, token } = lastSubmission(job);
      if (claims.get(token) === 'purged') return false;
      return (
        job.stop || !doubt?.transient || doubt.needsDecision || doubt.searches >= SEARCHES_BEFORE_REVOKING
      );
    });
    if (jobs.length === 0) return;
    const output = await link.run(revokeCommand(jobs.map(lastHandle)));
    const outcomes = jobs.map((job): JobUpdate => {
      const [word] = claimWords(output, lastSubmission(job).token);
      if (word === 'revoked') return submitUpdate(job, { kind: 'voided', how: 'revocation' });
      const reason =
        word === 'started'
          ? 'It did start, but neither the scheduler nor its own record tells more. Sending it again would run it twice.'
          : 'It cannot be found, and a late start cannot be ruled out. Sending it again might run it twice.';
      return submitUpdate(job, { kind: 'undecidable', reason });
    });
    // A job that has started is adopted from its own record, and then ignores the outcome given here.
    repository.record([...wrapperUpdates(this.#cluster, output.stdout), ...outcomes]);
  }

  #unconfirmed(): JobRecord[] {
    const { repository, record } = this.#cluster;
    return repository.where(record.name, isUnconfirmed);
  }
}
