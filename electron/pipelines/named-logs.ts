// Gives a job the log that its tool names, where the scheduler names none or another.
import { isDeepStrictEqual } from 'node:util';
import { type JobUpdate, observed } from '../jobs/repository.ts';
import { summarize } from '../jobs/summary.ts';
import type { JobRecord } from '../store/records.ts';
import type { Claim } from './run-log.ts';

export function namedLogsOf(job: JobRecord, { log, tasks }: Claim): JobUpdate[] {
  const submission = job.submissions[0]!;
  const isKnown = submission.description.logs?.stdout.endsWith('.command.log');
  const logs = summarize(job).taskCounts
    ? tasks && Object.fromEntries(Array.from(tasks, ([index, task]) => [index, task.log]))
    : log && !isKnown && { '-': log };
  return logs && !isDeepStrictEqual(logs, submission.toolLogs)
    ? [observed({ job, submission }, { kind: 'named', logs })]
    : [];
}
