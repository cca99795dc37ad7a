// What a job, or one of its tasks, wrote to $JOBDECK_RESULTS.
import { formatBytes } from '../../shared/format/size.ts';
import { messageOf } from '../../shared/model/failure.ts';
import type { Json } from '../../shared/model/job.ts';
import type { JobRequest } from '../../shared/model/request.ts';

export const MAX_RESULTS_BYTES = 128 * 1024;
/** Comparing, storing and showing a value all recurse. */
const MAX_DEPTH = 100;

/** `task` is null outside arrays. A sweep of one row, such as a workflow's plain step, counts as a plain job. */
export function resultsName({ sweep }: JobRequest, task: number | string | null): string {
  return task === null || sweep?.rows.length === 1 ? 'results.json' : `results.${task}.json`;
}

function isDeeperThan(value: Json, depth: number): boolean {
  if (value === null || typeof value !== 'object') return false;
  return depth === 0 || Object.values(value).some((inner) => isDeeperThan(inner, depth - 1));
}

/** A whole number that a double cannot hold, such as a seed or a hash, keeps its digits as text. */
function keepDigits(_: string, value: unknown, { source = '' }: { source?: string } = {}): unknown {
  return typeof value === 'number' && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? source : value;
}

/** Python writes these words, which JSON lacks. They are kept as text. */
function withNanQuoted(json: string): string {
  return json.replace(/"(?:[^"\\]|\\.)*"?|-?\b(?:NaN|Infinity)\b/g, (word) =>
    word.startsWith('"') ? word : `"${word}"`,
  );
}

export function parseResults(text: string): { results: Json } | { warning: string } {
  if (Buffer.byteLength(text) > MAX_RESULTS_BYTES)
    return {
      warning: `Its results.json is larger than ${formatBytes(MAX_RESULTS_BYTES)} and is not shown. Keep it to a summary.`,
    };
  const json = withNanQuoted(text.replace(/^\uFEFF/, ''));
  try {
    return isDeeperThan(JSON.parse(json) as Json, MAX_DEPTH)
      ? { warning: `Its results.json is nested too deeply (over ${MAX_DEPTH} levels) and is not shown.` }
      : { results: JSON.parse(json, keepDigits) as Json };
  } catch (error) {
    return {
      warning: `Its results.json is not valid JSON (${messageOf(error)}). JSON has no comments or single quotes.`,
    };
  }
}
