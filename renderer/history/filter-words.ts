// Says what a chart's mark has narrowed history to, so that each part can be seen and taken off.
import { formatDuration } from '../../shared/format/duration.ts';
import { type HistoryFilter, type Measure, MEASURES, type Range } from '../../shared/model/history.ts';
import { fullTime } from '../ui/clock.ts';
import { dateText, daysText, midnight } from './periods.ts';

export function percentText({ from = 0, below }: Range): string {
  return below === undefined ? `${from}% or more` : `${from}–${below - 1}%`;
}

export function secondsText({ from = 0, below = from }: Range): string {
  return `${formatDuration(from, 3)} to ${formatDuration(below, 3)}`;
}

function endedText({ from = 0, below }: Range): string {
  if (below !== undefined) return daysText(from, below);
  return `since ${from === midnight(0, from) ? dateText(from) : fullTime(new Date(from).toISOString())}`;
}

const MEASURE_WORDS: Record<Measure, [string, (range: Range) => string]> = {
  ended: ['Ended', endedText],
  elapsed: ['Ran', secondsText],
  limit: ['Limit', ({ from = 0 }) => formatDuration(from, 4)],
  walltimeShare: ['Time used', percentText],
  cpuEfficiency: ['CPU use', percentText],
  memoryEfficiency: ['Memory use', percentText],
  gpuEfficiency: ['GPU use', percentText],
};

/** Each with the change that takes it off. */
export function conditionsOf(filter: HistoryFilter): { text: string; without: HistoryFilter }[] {
  const named = (['name', 'queue', 'account'] as const).flatMap((field) =>
    filter[field] === undefined
      ? []
      : {
          text:
            filter[field] === null
              ? `No ${field}`
              : `${field[0]!.toUpperCase()}${field.slice(1)} ${filter[field]}`,
          without: { [field]: undefined },
        },
  );
  const ranged = MEASURES.flatMap((measure) => {
    const { [measure]: range, ...ranges } = filter.ranges ?? {};
    const [label, rangeText] = MEASURE_WORDS[measure];
    return range === undefined
      ? []
      : { text: `${label} ${range ? rangeText(range) : 'not measured'}`, without: { ranges } };
  });
  return [
    ...named,
    ...ranged,
    ...(filter.hasGpus ? [{ text: 'With GPUs', without: { hasGpus: undefined } }] : []),
    ...(filter.started ? [{ text: 'Started', without: { started: undefined } }] : []),
  ];
}
