import { messageOf } from '../../shared/failure.ts';
import type { Json } from '../../shared/job.ts';
import { commandLine } from '../../shared/shell.ts';
import { formatBytes } from '../../shared/size.ts';
import type { JobRecord } from '../store/records.ts';

const MAX_BYTES = 128 * 1024;
/** Comparing, storing and showing a value all recurse. */
const MAX_DEPTH = 100;

export const RESULTS_FUNCTION = `jd_results() { [ ! -f "$2" ] || echo "results $1 =$(head -c ${MAX_BYTES + 1} "$2" | base64 | tr -d '\\n')"; }`;

export function printResults({ id, own }: JobRecord): string {
  return commandLine(['jd_results', id, `${own?.folder}/results.json`]);
}

function isDeeperThan(value: Json, depth: number): boolean {
  if (value === null || typeof value !== 'object') return false;
  return depth === 0 || Object.values(value).some((inner) => isDeeperThan(inner, depth - 1));
}

/** Null if the job wrote no results.json. */
export function resultsIn(stdout: string, { id }: JobRecord): { results: Json } | { warning: string } | null {
  const encoded = new RegExp(`^results ${id} =(\\S*)$`, 'm').exec(stdout)?.[1];
  if (encoded === undefined) return null;
  const bytes = Buffer.from(encoded, 'base64');
  if (bytes.length > MAX_BYTES)
    return {
      warning: `Its results.json is larger than ${formatBytes(MAX_BYTES)} and is not shown. Keep it to a summary.`,
    };
  try {
    const results = JSON.parse(new TextDecoder().decode(bytes)) as Json;
    return isDeeperThan(results, MAX_DEPTH)
      ? { warning: `Its results.json is nested too deeply (over ${MAX_DEPTH} levels) and is not shown.` }
      : { results };
  } catch (error) {
    return {
      warning: `Its results.json is not valid JSON (${messageOf(error)}). JSON has no NaN, comments or single quotes.`,
    };
  }
}
