import type { OtherJob } from '../../../shared/model/capacity.ts';
import { parseClock } from '../../../shared/format/duration.ts';
import type { Query } from '../../../shared/format/shell.ts';
import type { Target } from '../scheduler.ts';
import { requireAnswer } from './commands.ts';
import { squeueScript } from './queue.ts';
import { readTable } from './records.ts';
import { meaningOf } from './states.ts';
import { jobIdOf, limitOf, textOf } from './values.ts';

// oxfmt-ignore
const COLUMNS = [
  'JobArrayID', 'JobID', 'UserName', 'State', 'Reason', 'Partition', 'NumCPUs', 'TimeUsed', 'TimeLimit', 'Name',
] as const;

export function listOthers({ server, user }: Target, queue: string | null): Query<OtherJob[]> {
  return {
    purpose: 'List other users’ jobs',
    script: squeueScript(server, queue === null ? [] : [`--partition=${queue}`], COLUMNS),
    timeoutSeconds: 60,
    maxBytes: 128 * 1024 * 1024,
    schedulerCalls: 1,
    parse: (output) =>
      readTable('squeue', requireAnswer('squeue', output), COLUMNS, (record) => {
        if (!jobIdOf(record.JobArrayID)) return null;
        const job: OtherJob = {
          schedulerId: record.JobArrayID,
          user: record.UserName,
          name: record.Name,
          queue: textOf(record.Partition),
          state: meaningOf(record.State, '', record.Reason).state,
          cpus: Number(record.NumCPUs) || null,
          elapsedSeconds: record.State === 'PENDING' ? null : parseClock(record.TimeUsed),
          limitSeconds: limitOf(record.TimeLimit),
        };
        return job;
      }).rows.filter((job) => job.user !== user),
  };
}
