// Finds what a job may have written.
import { posix } from 'node:path';
import { WRITTEN_DEPTH, type WrittenFiles } from '../../shared/api/file-actions.ts';
import { DAY_MS } from '../../shared/format/duration.ts';
import { problem, toFailure } from '../../shared/model/failure.ts';
import { isAtOrBelow, sortEntries } from '../../shared/model/files.ts';
import { isFinal } from '../../shared/model/job.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { declaredOutputs } from '../jobs/outputs.ts';
import { chooseRun } from '../jobs/runs.ts';
import { summarize } from '../jobs/summary.ts';
import type { JobRecord } from '../store/records.ts';
import { entryOf } from '../transfer/listing.ts';
import { parseStats, remoteScript } from '../transfer/remote-stat.ts';
import { calling, type Disk, REFUSED } from './disk.ts';
import functions from './written.sh?raw';

const MAX_FILES = 2000;
const MAX_DECLARED = 500;
/** A job's end is known to the second, and its last writes may reach the file server after it. */
const LAG_MS = 3000;

const touchTime = (ms: number): string =>
  new Date(ms)
    .toISOString()
    .slice(0, 19)
    .replace(/:(\d\d)$/, '.$1')
    .replace(/[-T:]/g, '');

function timesOf(job: JobRecord, task: number | undefined): [start: number | null, end: number | null] {
  if (task !== undefined) {
    const { state, startedAt, endedAt } = chooseRun(job, task).part.status;
    return [startedAt, isFinal(state) ? endedAt : null];
  }
  const { startedAt, endedAt } = summarize(job);
  return [startedAt === null ? null : Date.parse(startedAt), endedAt === null ? null : Date.parse(endedAt)];
}

export async function writtenFiles(
  cluster: ClusterContext,
  disk: Disk,
  job: JobRecord,
  task: number | undefined,
): Promise<WrittenFiles> {
  const { id, workdir: folder } = summarize(job);
  const [start, end] = timesOf(job, task);
  if (start === null)
    throw problem(
      'not-found',
      `No start of ${task === undefined ? '' : `task ${task} of `}job ${id} is known.`,
      'Look again once it has started.',
    );
  if (folder === null)
    throw problem(
      'not-found',
      `The scheduler does not say where job ${id} ran.`,
      'Look for its files under Files.',
    );

  const declared = declaredOutputs(cluster, job, task === undefined ? undefined : [[task, task]]).flat();
  const call = calling(
    remoteScript([]) + functions,
    'jd_written',
    folder,
    // Some disks keep whole seconds, so a file of the job's first second is newer only than the one before.
    touchTime(start - 1000),
    touchTime(end === null ? Date.now() + DAY_MS : end + LAG_MS),
    `.${'/*'.repeat(WRITTEN_DEPTH + 1)}`,
    MAX_FILES + 1,
  );
  const output = await disk
    .run({
      purpose: 'Look for a job’s files',
      script: [call, ...declared.slice(0, MAX_DECLARED).map(({ word }) => word)].join(' '),
    })
    .catch((error: unknown) => {
      if (toFailure(error).code !== 'timeout') throw error;
      throw problem(
        'timeout',
        `Searching ${folder} took too long.`,
        'Browse it under Files, and sort by Modified.',
      );
    });
  if (output.status === REFUSED.missing)
    throw problem(
      'not-found',
      `Its working folder ${folder} is gone, or closed to you.`,
      'Look for its files under Files.',
    );

  const { stdout } = disk.checked(output);
  const entries = parseStats(stdout)
    .filter(({ modifiedMs }) => modifiedMs > start - 1000)
    .map((found) => {
      const path = posix.resolve(folder, found.path);
      return [
        path,
        entryOf(isAtOrBelow(path, folder) ? posix.relative(folder, path) : path, path, found),
      ] as const;
    });
  return {
    folder,
    from: new Date(start).toISOString(),
    to: end === null ? null : new Date(end).toISOString(),
    files: sortEntries([...new Map(entries).values()]),
    isComplete: stdout.split('\n').length <= MAX_FILES + 1 && declared.length <= MAX_DECLARED,
  };
}
