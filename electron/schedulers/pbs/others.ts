import type { OtherJob } from '../../../shared/model/capacity.ts';
import type { Query } from '../../../shared/format/shell.ts';
import type { Target } from '../scheduler.ts';
import {
  atServer,
  listingPreamble,
  MAX_LISTING_BYTES,
  qstat,
  requireListing,
  serverOperand,
} from './commands.ts';
import type { Dialect } from './dialect.ts';
import { entriesOf } from './records.ts';
import { cpusOf } from './rows.ts';
import { meaningOf } from './states.ts';
import { secondsOf } from './values.ts';

export function listOthers(dialect: Dialect, target: Target, queue: string | null): Query<OtherJob[]> {
  const where = queue === null ? serverOperand(target) : [atServer(target, queue)];
  return {
    purpose: 'List other users’ jobs',
    script: `${listingPreamble()}\n${qstat(dialect, ...where)} | jd_trim | sed '/^    Variable_List /d'`,
    timeoutSeconds: 120,
    maxBytes: MAX_LISTING_BYTES,
    schedulerCalls: 1,
    parse: (output) =>
      entriesOf('Job Id', requireListing(dialect, output)).flatMap(({ name, attributes: job }) => {
        const user = job.job_owner?.replace(/@.*/, '');
        if (!user || user === target.user || job.job_state === 'C') return [];
        return {
          schedulerId: name,
          user,
          name: job.job_name ?? '',
          queue: job.queue ?? null,
          state: job.job_state === 'B' ? 'running' : meaningOf(dialect, job).state,
          cpus: cpusOf(job),
          elapsedSeconds: secondsOf(job['resources_used.walltime']),
          limitSeconds: secondsOf(job['resource_list.walltime']),
        };
      }),
  };
}
