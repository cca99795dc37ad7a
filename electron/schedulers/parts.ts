import type { PART_FIELDS } from '../../shared/model/resource-fields.ts';

/** The fields of a driver whose plans have a `continuation`. */
export const PART_LABELS: Record<(typeof PART_FIELDS)[number], string> = {
  maxParts: 'Parts, at most',
  warnSeconds: 'Warn before the end',
  warnSignal: 'Warning signal',
};

/** Grid Engine runs a job again after this exit code. The others are told to. */
export const NEXT_PART_EXIT_CODE = 99;
