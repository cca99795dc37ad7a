import { messageOf } from '../../shared/model/failure.ts';
import type { Json } from '../../shared/model/job.ts';
import { commandLine, withoutComments } from '../../shared/format/shell.ts';
import { formatBytes } from '../../shared/format/size.ts';
import type { JobRecord } from '../store/records.ts';
import source from './results.sh?raw';

const MAX_BYTES = 128 * 1024;
/** Comparing, storing and showing a value all recurse. */
const MAX_DEPTH = 100;

export const RESULTS_FUNCTION = withoutComments(source);

export function printResults({ id, own }: JobRecord): string {
  return commandLine(['jd_results', id, `${own?.folder}/results.json`, MAX_BYTES + 1]);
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
