import { spreadOf } from '../../shared/model/bins.ts';
import type { RunTimes } from '../../shared/model/history.ts';
import { isFinal } from '../../shared/model/job.ts';
import { countOf } from '../../shared/format/ranges.ts';
import type { JobRecord } from '../store/records.ts';
import { type Part, partsOf } from './summary.ts';

const hasRun = ({ status }: Part): boolean =>
  isFinal(status.state) && status.startedAt !== null && status.elapsedSeconds !== null;

/** The spread over one array's tasks, which history does not keep one by one. */
export function runTimesOfTasks(job: JobRecord): RunTimes {
  const parts = partsOf(job);
  const ran = parts.filter(hasRun);
  const times = Float64Array.from(ran, ({ status }) => status.elapsedSeconds!);
  return {
    ...spreadOf(times, () => job.id),
    cutOff: ran.filter(({ status }) => status.state === 'timed_out' || status.state === 'out_of_memory')
      .length,
    missing: parts.reduce((sum, { indexes }) => sum + (indexes ? countOf(indexes) : 1), -times.length),
  };
}
