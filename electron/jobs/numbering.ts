// A split array numbers its tasks afresh in each submission; everywhere else a task has the job's own number.
import { isDeepStrictEqual } from 'node:util';
import { type Ranges, renumber } from '../../shared/format/ranges.ts';
import type { SubmissionRecord } from '../store/records.ts';

type Numbering = Pick<SubmissionRecord, 'indexes' | 'schedulerIndexes'>;

export function isRenumbered({ indexes, schedulerIndexes }: Numbering): boolean {
  return indexes !== null && !isDeepStrictEqual(indexes, schedulerIndexes);
}

/** The job's numbers for the tasks that a scheduler's row names. */
export function ownNumbers(submission: Numbering, named: Ranges | null): Ranges | null {
  const { indexes, schedulerIndexes } = submission;
  if (!indexes || !isRenumbered(submission)) return named;
  return schedulerIndexes ? named && renumber(named, schedulerIndexes, indexes) : indexes;
}

/** Null where the scheduler has a plain job. */
export function schedulerNumbers(submission: Numbering, own: Ranges | null): Ranges | null {
  const { indexes, schedulerIndexes } = submission;
  if (!own || !indexes || !isRenumbered(submission)) return own;
  return schedulerIndexes && renumber(own, indexes, schedulerIndexes);
}
