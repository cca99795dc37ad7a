import { problem } from '../../shared/model/failure.ts';
import type { LogSearch, LogSource } from '../../shared/api/logs.ts';
import { commandLine, complaint, withoutComments } from '../../shared/format/shell.ts';
import type { JobRecord } from '../store/records.ts';
import { type Opener, withLog } from './log-reader.ts';
import searchFunction from './log-search.sh?raw';
import type { ClusterContext } from '../jobs/cluster-context.ts';

/** Bounds the time and the memory that one request takes on the login node. */
export const STRETCH_BYTES = 32 * 1024 * 1024;
const MAX_MATCHES = 100;

export async function searchPart(
  open: Opener,
  what: 'log' | 'file',
  text: string,
  offset: number,
): Promise<LogSearch> {
  // So much more that a match which starts in this stretch is whole.
  const bytes = STRETCH_BYTES + Buffer.byteLength(text) - 1;
  const { output, size, notice, path } = await open({
    purpose: `Search a ${what}`,
    script: `${withoutComments(searchFunction)}jd_search "$file" ${commandLine([text, offset, bytes, MAX_MATCHES])}`,
    timeoutSeconds: 120,
  });
  if (!output) throw problem('not-found', notice!, `Search once the ${what} is there.`);
  if (output.status !== 0)
    throw problem(
      'storage',
      `${path} could not be searched: ${complaint({ ...output, stdout: '' })}`,
      `Download the ${what}, and search it here.`,
    );
  const lines = [...output.bytes.toString().matchAll(/(?<=^|\n)(\d+) (\d+) ([^\n]*)/g)];
  const next = offset + (lines.length === MAX_MATCHES ? Number(lines.at(-1)![2]) : STRETCH_BYTES);
  return {
    matches: lines.map(([, at, , excerpt]) => ({ offset: offset + Number(at), excerpt: excerpt! })),
    next: next < size ? next : null,
    size,
  };
}

export function searchLog(
  cluster: ClusterContext,
  job: JobRecord,
  { text, offset, ...source }: Omit<LogSource, 'id'> & { text: string; offset: number },
): Promise<LogSearch> {
  return searchPart((request) => withLog(cluster, job, source, request), 'log', text, offset);
}
