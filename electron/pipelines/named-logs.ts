// Gives a job the log that its tool names, where the scheduler names none or another.
import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type JobUpdate, observed } from '../jobs/repository.ts';
import { summarize } from '../jobs/summary.ts';
import type { JobRecord } from '../store/records.ts';
import type { Claim } from './run-log.ts';

export function namedLogsOf(job: JobRecord, { log: decided, stepLog, tasks }: Claim): JobUpdate[] {
  const submission = job.submissions[0]!;
  const { taskCounts, workdir } = summarize(job);
  const { stdout, stderr } = submission.description.logs ?? {};
  const isKnown = stdout?.endsWith('.command.log');
  const isDiscarded = (stderr ?? stdout) === '/dev/null';
  const log = decided ?? (isDiscarded && stepLog && workdir && posix.resolve(workdir, stepLog));
  const logs = taskCounts
    ? tasks && Object.fromEntries(Array.from(tasks, ([index, task]) => [index, task.log]))
    : log && !isKnown && { '-': log };
  return logs && !isDeepStrictEqual(logs, submission.toolLogs)
    ? [observed({ job, submission }, { kind: 'named', logs })]
    : [];
}
