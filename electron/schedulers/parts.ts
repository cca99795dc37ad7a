import type { SchedulerInfo } from '../../shared/model/cluster.ts';

/** The fields of a driver whose plans have a `continuation`. */
export const PART_FIELDS = {
  maxParts: 'Parts, at most',
  warnSeconds: 'Warn before the end',
  warnSignal: 'Warning signal',
} satisfies SchedulerInfo['fields'];

/** Grid Engine runs a job again after this exit code. The others are told to. */
export const NEXT_PART_EXIT_CODE = 99;
