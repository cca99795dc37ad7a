import { binSecondsFor, binsOf } from '../../shared/model/bins.ts';
import type { RunTimes } from '../../shared/model/history.ts';
import { isFinal } from '../../shared/model/job.ts';
import { countOf } from '../../shared/format/ranges.ts';
import type { JobRecord } from '../store/records.ts';
import { type Part, partsOf, publicId } from './summary.ts';

const hasRun = ({ status }: Part): boolean =>
  isFinal(status.state) && status.startedAt !== null && status.elapsedSeconds !== null;

/** The spread over one array's tasks, which history does not keep one by one. */
export function runTimesOfTasks(job: JobRecord): RunTimes {
  const parts = partsOf(job);
  const ran = parts.filter(hasRun);
  const times = ran.map(({ status }) => status.elapsedSeconds!).toSorted((a, b) => a - b);
  const facts = {
    cutOff: ran.filter(({ status }) => status.state === 'timed_out' || status.state === 'out_of_memory')
      .length,
    missing: parts.reduce((sum, { indexes }) => sum + (indexes ? countOf(indexes) : 1), -times.length),
  };
  if (times.length === 0) return { ...facts, bins: [], medianSeconds: null };
  const width = binSecondsFor(times[0]!, times.at(-1)!);
  const tallies = Array.from(
    Map.groupBy(times, (seconds) => Math.floor(seconds / width)),
    ([bin, { length }]) => ({ bin, count: length, id: publicId(job) }),
  );
  const middle = (times.length - 1) / 2;
  return {
    ...facts,
    bins: binsOf(tallies, width, tallies[0]!.bin, tallies.at(-1)!.bin),
    medianSeconds: (times[Math.floor(middle)]! + times[Math.ceil(middle)]!) / 2,
  };
}
