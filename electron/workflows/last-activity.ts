import { summarize } from '../jobs/summary.ts';
import type { JobRecord } from '../store/records.ts';
import type { Journal } from './journal.ts';

/** When a run's last task ended, which may be long before Jobdeck was there to see it. */
export function lastActivity({ journal, jobs }: { journal: Journal; jobs: Map<number, JobRecord> }): number {
  const ends = journal.batches.flatMap(({ number, at }) => {
    const job = jobs.get(number);
    if (!job) return [at, ...journal.completions.get(number)!.map((completion) => completion.at)];
    const { endedAt } = summarize(job);
    return endedAt ? [at, Date.parse(endedAt)] : at;
  });
  // The cluster's clock may be ahead of ours.
  return Math.min(
    Date.now(),
    ends.reduce((last, end) => Math.max(last, end), ends[0] ?? Infinity),
  );
}
