// Why is it waiting, why did it fail, and what should the next run ask for?
import { z } from 'zod';
import { cluster, id, returns } from './call.ts';
import { formatDuration } from '../format/duration.ts';
import type { Job, WaitDetails } from '../model/job.ts';
import type { Offers } from '../model/places.ts';
import type { Resources } from '../model/request.ts';
import type { SizeAdvice } from '../model/right-size.ts';
import { formatMegabytes } from '../format/size.ts';

export interface WaitExplanation extends Omit<WaitDetails, 'sooner'>, Offers {
  /** The job's own or, of an array under way, that of its first waiting task. */
  reason: string | null;
  /** The jobs of its `after` list that have not succeeded yet. */
  parents: Pick<Job, 'id' | 'name' | 'state'>[];
}

export interface FailureCause {
  title: string;
  /** Read from the log, as opposed to being the scheduler's final state or the exit status. */
  isGuess: boolean;
  advice: string;
  /** The telling lines of the log; for an array, those of `exampleTask`. */
  lines: string[];
  /** The last lines of the same log, whatever they tell. */
  ending: string[];
  exampleTask: number | null;
  /** The tasks that failed in this way, such as `4,10-20`; null outside arrays. */
  tasks: string | null;
  count: number;
  /** What a rerun should ask for instead, where more of something would help. */
  fix: Pick<Resources, 'walltimeSeconds' | 'memoryMb' | 'memoryPerCpuMb'> | null;
  /** After a time-out, where the scheduler can do that: the parts in which a rerun could continue. */
  maxParts: number | null;
  /** A disk or a quota was full. */
  isAboutDisk?: true;
}

export interface FailureExplanation {
  /** The commonest first. */
  causes: FailureCause[];
  /** Why some logs were not read, if so. */
  notice: string | null;
}

/** The end of the log always shows. The telling lines come before it, unless it holds them all. */
export function excerptsOf({ lines, ending }: FailureCause): { label: string; lines: string[] }[] {
  const telling = lines.every((line) => ending.includes(line)) ? [] : lines;
  return [
    { label: 'What points to it', lines: telling },
    { label: 'The end of the log', lines: ending },
  ].filter((excerpt) => excerpt.lines.length > 0);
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

export const diagnosisContract = {
  /** Asks the scheduler, unless it was asked about this job in the last minute. */
  whyWaiting: returns<WaitExplanation>()({ id }),
  whyFailed: returns<FailureExplanation>()({ id }),
  /** From the earlier runs of this name. */
  adviseSize: returns<SizeAdvice>()({ cluster, name: z.string() }),
};
