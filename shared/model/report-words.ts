// How a report reads, the same in the app, at a terminal and on paper.
import { plural } from '../format/words.ts';
import { clusterLabel } from './cluster.ts';
import { type Dimension, DIMENSIONS, type Gap, type Hours, type Labels, type ReportScope } from './report.ts';

export const DIMENSION_WORDS: Record<Dimension, { heading: string; none: string }> = {
  cluster: { heading: 'Cluster', none: '' },
  account: { heading: 'Account', none: '(no account)' },
  queue: { heading: 'Queue', none: '(no queue)' },
  tag: { heading: 'Tag', none: '(no tag)' },
  name: { heading: 'Job name', none: '(deleted jobs)' },
  month: { heading: 'Month', none: '' },
};

export const HOURS_HEADINGS = { cpuHours: 'CPU hours', gpuHours: 'GPU hours', billingHours: 'Billing hours' };
export type HoursKind = keyof typeof HOURS_HEADINGS;

export function labelOf(row: Labels, dimension: Dimension): string {
  const value = row[dimension] ?? null;
  if (value === null) return DIMENSION_WORDS[dimension].none;
  return dimension === 'cluster' ? clusterLabel(value) : value;
}

/** Billing hours are worth a column only where a site's weights make them differ from CPU hours. */
export function kindsOf({ billingHours, cpuHours, unbilledCpuHours }: Hours): HoursKind[] {
  const isWeighted = Math.abs(billingHours - (cpuHours - unbilledCpuHours)) > 1e-6 * cpuHours;
  return isWeighted ? ['cpuHours', 'gpuHours', 'billingHours'] : ['cpuHours', 'gpuHours'];
}

export function figureHeadings(kinds: HoursKind[]): string[] {
  return [...kinds.map((kind) => HOURS_HEADINGS[kind]), 'Runs started'];
}

export function hoursText(hours: number): string {
  return hours > 0 && hours < 0.05
    ? '<0.1'
    : hours.toLocaleString('en', { maximumFractionDigits: hours < 100 ? 1 : 0 });
}

/** A sum that lacks some runs must not pass for the whole. */
export function hoursCell(hours: Hours, kind: HoursKind): string {
  if (kind !== 'billingHours' || hours.unbilledCpuHours === 0) return hoursText(hours[kind]);
  return hours.billingHours === 0 ? 'not known' : `at least ${hoursText(hours.billingHours)}`;
}

export const timeText = (instant: number): string => new Date(instant).toLocaleString('sv').slice(0, 16);

/** Such as `Account: physics`, for each thing that the report is narrowed to. */
export function describeScope(only: ReportScope): string[] {
  return DIMENSIONS.flatMap((dimension) =>
    dimension === 'month' || only[dimension] === undefined
      ? []
      : `${DIMENSION_WORDS[dimension].heading}: ${labelOf(only, dimension)}`,
  );
}

export function describeGap(gap: Gap): string {
  const cluster = clusterLabel(gap.cluster);
  switch (gap.kind) {
    case 'not-imported':
      return gap.until === null
        ? `The accounting of ${cluster} has not been read yet.`
        : `Jobs that ended on ${cluster} before ${timeText(gap.until)} may be missing.`;
    case 'not-checked':
      return gap.since === null
        ? `${cluster} has never been checked.`
        : `Nothing is known of ${cluster} after ${timeText(gap.since)}.`;
    case 'no-accounting':
      return `${cluster} keeps no accounting, so only the jobs that Jobdeck has seen are counted.`;
    case 'counting':
      return `The stored jobs of ${cluster} are still being counted.`;
  }
}

/** What a reader must know to take the figures rightly, besides the gaps. */
export function notesOf({ unmeasuredRuns }: Hours, by: Dimension[]): string[] {
  return [
    ...(unmeasuredRuns > 0
      ? [`The CPU hours leave out ${plural(unmeasuredRuns, 'run')} of unknown size or length.`]
      : []),
    ...(by.includes('tag')
      ? ['A job with several tags counts under each of them, and once in the total.']
      : []),
  ];
}
