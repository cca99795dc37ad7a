// An array is asked for in the job's name.
import { problem } from '../../../shared/model/failure.ts';
import { formatRanges, parseRanges } from '../../../shared/format/ranges.ts';
import type { ArrayRules, Installation, PlanInput } from '../scheduler.ts';
import type { Dialect } from './dialect.ts';
import { splitJobName } from './directives.ts';

/** OpenLava refuses a name that, with its list of indexes, is longer. */
const MAX_NAME_BYTES = 250;

const maxIndex = ({ traits }: Installation): number => Number(traits.maxArraySize) || 1000;

export function arrayRules({ isIbm }: Dialect): ArrayRules {
  return {
    firstIndex: 1,
    takesLists: true,
    taskVariable: 'LSB_JOBINDEX',
    maxIndex,
    ...(!isIbm && { maxListedSpans: 15 }),
  };
}

/** OpenLava would run an array that it cannot make as one plain job, without a word. */
export function scriptArray(
  { label, isIbm }: Dialect,
  site: Installation,
  jobName: string,
): PlanInput['array'] {
  const { list, throttle } = splitJobName(jobName);
  if (list === null) return null;
  const indexes = parseRanges(list);
  if (!indexes || indexes[0]![0] < 1)
    throw problem(
      'invalid',
      `“${list}” is not a list of array indexes for ${label}.`,
      'Count from 1, and write it like name[1-100], name[1-99:2] or name[1,4,9]%2.',
      'script',
    );
  if (!isIbm && indexes.at(-1)![1] > maxIndex(site))
    throw problem(
      'invalid',
      `This cluster’s arrays end at index ${maxIndex(site)}.`,
      'Use a smaller array, or a sheet, which Jobdeck splits as needed.',
      'script',
    );
  return { indexes, throttle };
}

/** A name in which nothing means an array or a wildcard, or ends a field of bjobs. */
export function jobNameFlag(name: string, array: PlanInput['array'], writtenList: string | null): string {
  const suffix = array
    ? `[${writtenList ?? formatRanges(array.indexes)}]${array.throttle ? `%${array.throttle}` : ''}`
    : '';
  const safe = name.replace(/[[\]<>*?%"'`$\\/\p{Cc}]/gu, '_');
  const room = new Uint8Array(Math.max(20, MAX_NAME_BYTES - suffix.length));
  return safe.slice(0, new TextEncoder().encodeInto(safe, room).read) + suffix;
}
