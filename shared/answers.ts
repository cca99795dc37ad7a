// Why is it waiting, why did it fail, and what should the next run ask for?
import { z } from 'zod';
import { cluster, id, returns } from './call.ts';
import { formatDuration } from './duration.ts';
import type { Job, WaitDetails } from './job.ts';
import type { Resources } from './request.ts';
import type { SizeAdvice } from './right-size.ts';
import { formatMegabytes } from './size.ts';

export interface WaitExplanation extends WaitDetails {
  /** The job's own or, of an array under way, that of its first waiting task. */
  reason: string | null;
  /** The jobs of its `after` list that have not succeeded yet. */
  parents: Pick<Job, 'id' | 'name' | 'state'>[];
}

export interface FailureCause {
  title: string;
  /** Read from the log, as opposed to being the scheduler's verdict or the exit status. */
  isGuess: boolean;
  advice: string;
  /** The telling lines of the log; for an array, those of `exampleTask`. */
  lines: string[];
  exampleTask: number | null;
  /** The tasks that failed in this way, such as `4,10-20`; null outside arrays. */
  tasks: string | null;
  count: number;
  /** What a rerun should ask for instead, where more of something would help. */
  fix: Pick<Resources, 'walltimeSeconds' | 'memoryMb' | 'memoryPerCpuMb'> | null;
}

export interface FailureExplanation {
  /** The commonest first. */
  causes: FailureCause[];
  /** Why some logs were not read, if so. */
  notice: string | null;
}

/** Completes “Rerun with”. */
export function describeFix({
  walltimeSeconds,
  memoryMb,
  memoryPerCpuMb = 0,
}: NonNullable<FailureCause['fix']>): string {
  if (walltimeSeconds) return `a walltime of ${formatDuration(walltimeSeconds)}`;
  return memoryMb ? `${formatMegabytes(memoryMb)} of memory` : `${formatMegabytes(memoryPerCpuMb)} per CPU`;
}

export const answerContract = {
  /** Asks the scheduler, unless it was asked about this job in the last minute. */
  whyWaiting: returns<WaitExplanation>()({ id }),
  whyFailed: returns<FailureExplanation>()({ id }),
  /** From the earlier runs of this name. */
  adviseSize: returns<SizeAdvice>()({ cluster, name: z.string() }),
};
