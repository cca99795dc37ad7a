// Decides how much of an array the next submission takes, and how the scheduler numbers it.
import { countOf, type Ranges, sliceRanges, subtract } from '../../shared/format/ranges.ts';
import type { ArrayChunk } from '../jobs/submit-events.ts';
import type { ArrayRules, Installation } from '../schedulers/scheduler.ts';

/** Keeps a chunk's rows, which travel in one request, to a few megabytes. */
const MAX_ROWS_PER_CHUNK = 10_000;
/** A longer list of indexes would overflow some scheduler's field. */
const MAX_LISTED_SPANS = 100;

export function nextChunk(
  tasks: Ranges,
  cancelled: Ranges,
  rules: ArrayRules | undefined,
  cluster: Installation,
  isSweep: boolean,
  maxTasks = Infinity,
): ArrayChunk {
  const maxIndex = rules?.maxIndex(cluster) ?? 0;
  const room = rules ? Math.max(1, maxIndex - rules.firstIndex + 1) : 1;
  const indexes = sliceRanges(
    subtract(tasks, cancelled),
    0,
    Math.min(room, maxTasks, isSweep ? MAX_ROWS_PER_CHUNK : Infinity),
  );
  const rest = subtract(tasks, indexes);
  if (!rules || maxIndex < rules.firstIndex) return { indexes, schedulerIndexes: null, rest };
  const keepsNumbers =
    rules.takesLists &&
    indexes.length <= (rules.maxListedSpans ?? MAX_LISTED_SPANS) &&
    indexes.at(-1)![1] <= maxIndex;
  return {
    indexes,
    schedulerIndexes: keepsNumbers ? indexes : [[rules.firstIndex, rules.firstIndex + countOf(indexes) - 1]],
    rest,
  };
}
