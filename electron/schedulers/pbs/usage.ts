import type { Query } from '../../../shared/format/shell.ts';
import { requireSuccess } from '../command-errors.ts';
import type { Target, UsageQuestion, UsageReport } from '../scheduler.ts';
import { atServer, exceptFor, GONE, listingPreamble, qstat } from './commands.ts';
import type { Dialect } from './dialect.ts';
import { entriesOf } from './records.ts';
import { megabytesOf, secondsOf } from './values.ts';

export function usage(dialect: Dialect, target: Target, run: UsageQuestion): Query<UsageReport> | null {
  if (!run.isRunning) return null;
  const show = `${qstat(dialect, atServer(target, run.taskId ?? run.schedulerId))} | jd_trim`;
  return {
    purpose: 'Ask what a job uses',
    script: `${listingPreamble(target.traits.cacheZone)}\n${exceptFor(GONE, show)}`,
    schedulerCalls: 1,
    parse: (output) => ({
      source: 'qstat',
      readings: entriesOf('Job Id', requireSuccess(dialect.label, 'qstat', output)).map(({ attributes }) => {
        // Both are 0 until the node has reported.
        const memoryMb = megabytesOf(attributes['resources_used.mem']) || null;
        return {
          host: null,
          cpuSeconds: memoryMb && secondsOf(attributes['resources_used.cput']),
          memoryMb,
          gpus: [],
        };
      }),
    }),
  };
}
