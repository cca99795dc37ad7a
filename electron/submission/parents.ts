import { isFinal } from '../../shared/job.ts';
import type { AccountingReader } from '../monitor/accounting-reader.ts';
import type { Tracked } from '../monitor/ledger.ts';
import type { Site } from '../monitor/site.ts';
import { partsOfSubmission, summarize } from '../monitor/summary.ts';
import type { SubmitPlan } from '../schedulers/scheduler.ts';

/**
 * Why the job must not be sent, if a parent it needs has already failed.
 * A scheduler that has forgotten the parent would take the dependency as met.
 */
export async function failedParent(
  site: Site,
  accounting: AccountingReader,
  { parents, server }: SubmitPlan,
): Promise<string | null> {
  const find = (id: string): Tracked | undefined =>
    site.ledger.withSchedulerId(site.record.name, id).find(({ submission }) => submission.server === server);
  const unseen = parents.filter((id) => !find(id));
  // Without accounting's answer the scheduler decides, as it would in a terminal.
  if (unseen.length > 0) await accounting.ask({ ids: unseen }, server).catch(() => null);

  for (const id of parents) {
    const parent = find(id);
    const failed =
      parent &&
      partsOfSubmission(parent.job, parent.submission).find(
        ({ status }) => isFinal(status.state) && status.state !== 'succeeded',
      );
    if (failed)
      return `It needs job ${id} (${summarize(parent.job).name}) to succeed, but that job’s outcome is: ${failed.status.state.replaceAll('_', ' ')}`;
  }
  return null;
}
