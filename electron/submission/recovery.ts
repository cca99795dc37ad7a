import { type Entry, handover } from '../monitor/ledger.ts';
import { reportEntries } from '../monitor/reports.ts';
import { handleOf, type Site } from '../monitor/site.ts';
import { lastSubmission } from '../monitor/summary.ts';
import type { Handle } from '../schedulers/scheduler.ts';
import type { JobRecord } from '../store/records.ts';
import { answerIn, claimWords, reclaimCommand, revokeCommand } from './claim.ts';

/** A scheduler that has just recovered may still be working through the requests it held. */
const SEARCHES_BEFORE_REVOKING = 2;

const lastHandle = (job: JobRecord): Handle => handleOf({ job, submission: lastSubmission(job) });

const isUnconfirmed = (job: JobRecord): boolean => lastSubmission(job).phase === 'unconfirmed';

/** Settles unconfirmed submissions around each poll: by the kept reply, by the token, or by making sure they never run. */
export class Recovery {
  readonly #site: Site;
  /** By token: whether we won the claim. Only these were unconfirmed before the poll began. */
  readonly #examined = new Map<string | null, boolean>();

  constructor(site: Site) {
    this.#site = site;
  }

  async beforePoll(): Promise<void> {
    const site = this.#site;
    this.#examined.clear();
    const jobs = this.#unconfirmed();
    if (jobs.length === 0) return;
    const output = await site.link.run(reclaimCommand(jobs.map(lastHandle)));
    site.ledger.record(
      jobs.map((job) => {
        const { token, description } = lastSubmission(job);
        this.#examined.set(token, claimWords(output, token)[0] === 'abandoned');
        return handover(job, answerIn(site, output, token, description.workdir));
      }),
    );
  }

  /** What is still unconfirmed now is in neither the queue nor accounting. */
  async afterGoodPoll(): Promise<void> {
    const { ledger, link } = this.#site;
    const examined = (): JobRecord[] =>
      this.#unconfirmed().filter((job) => this.#examined.has(lastSubmission(job).token));
    ledger.record(
      examined().map((job) =>
        handover(
          job,
          this.#examined.get(lastSubmission(job).token)
            ? { kind: 'voided', how: 'claim' }
            : { kind: 'not-found' },
        ),
      ),
    );

    const jobs = examined().filter((job) => {
      const { doubt } = lastSubmission(job);
      return (
        job.stop || !doubt?.transient || doubt.needsDecision || doubt.searches >= SEARCHES_BEFORE_REVOKING
      );
    });
    if (jobs.length === 0) return;
    const output = await link.run(revokeCommand(jobs.map(lastHandle)));
    const verdicts = jobs.map((job): Entry => {
      const [word] = claimWords(output, lastSubmission(job).token);
      if (word === 'revoked') return handover(job, { kind: 'voided', how: 'revocation' });
      const reason =
        word === 'started'
          ? 'It did start, but neither the scheduler nor its own record tells more. Sending it again would run it twice.'
          : 'It cannot be found, and a late start cannot be ruled out. Sending it again might run it twice.';
      return handover(job, { kind: 'undecidable', reason });
    });
    // A job that has started is adopted from its own record, and its verdict here then falls away.
    ledger.record([...reportEntries(this.#site, output.stdout), ...verdicts]);
  }

  #unconfirmed(): JobRecord[] {
    const { ledger, record } = this.#site;
    return ledger.where(record.name, isUnconfirmed);
  }
}
