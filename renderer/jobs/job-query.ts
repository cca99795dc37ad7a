// Which jobs the table shows, and in what order.
import { clusterLabel } from '../../shared/model/cluster.ts';
import type { ColumnKey, FilterName } from '../../shared/api/dashboard.ts';
import { OUTCOME_STATES } from '../../shared/model/history.ts';
import {
  elapsedAt,
  type Job,
  JOB_STATES,
  jobNumber,
  type JobState,
  shownSchedulerId,
  usedBy,
} from '../../shared/model/job.ts';
import { memoryEfficiencyOf } from '../../shared/model/usage.ts';

const inStates =
  (...states: JobState[]) =>
  (job: Job): boolean =>
    !job.dismissed && states.includes(job.state);

export const FILTERS: Record<FilterName, { label: string; test: (job: Job) => boolean }> = {
  all: { label: 'All', test: (job) => !job.dismissed },
  running: { label: 'Running', test: inStates('running', 'suspended', 'finishing') },
  pending: {
    label: 'Pending',
    test: inStates('waiting', 'submitting', 'unconfirmed', 'queued', 'held', 'blocked'),
  },
  succeeded: { label: 'Succeeded', test: inStates(...OUTCOME_STATES.succeeded) },
  problems: { label: 'Problems', test: inStates(...OUTCOME_STATES.problems, 'blocked', 'unconfirmed') },
  cancelled: { label: 'Cancelled', test: inStates(...OUTCOME_STATES.cancelled) },
  dismissed: { label: 'Dismissed', test: (job) => job.dismissed },
};

type SortValue = string | number | null;

const instant = (time: string | null): SortValue => (time === null ? null : Date.parse(time));
const schedulerNumber = (job: Job): number => Number.parseInt(shownSchedulerId(job) ?? '') || 0;

const SORT_VALUES: Record<ColumnKey, (job: Job, now: number) => SortValue> = {
  name: (job) => job.name,
  state: (job) => JOB_STATES.indexOf(job.state),
  reason: (job) => job.reason,
  schedulerId: (job) => schedulerNumber(job) || null,
  cluster: (job) => clusterLabel(job.cluster),
  queue: (job) => job.queue,
  account: (job) => job.account,
  workflow: (job) => job.partOf?.workflow ?? null,
  hosts: (job) => job.hosts,
  tags: (job) => job.tags.join(' ') || null,
  note: (job) => job.note,
  cpus: (job) => job.cpus,
  memory: (job) => job.memoryMb,
  gpus: (job) => job.gpus,
  exitCode: (job) => job.exitCode,
  cpuEfficiency: (job) => job.cpuEfficiency,
  memoryEfficiency: memoryEfficiencyOf,
  gpuEfficiency: (job) => job.gpuUse,
  wait: (job) => job.waitSeconds,
  elapsed: (job, now) => usedBy(job, elapsedAt(job, now)),
  submitted: (job) => instant(job.submittedAt),
  started: (job) => instant(job.startedAt),
  ended: (job) => instant(job.endedAt),
};

// oxfmt-ignore
const GREATEST_FIRST: ColumnKey[] = ['cpus', 'memory', 'gpus', 'wait', 'elapsed', 'submitted', 'started', 'ended'];

export interface Sort<Key extends ColumnKey = ColumnKey> {
  key: Key;
  descending: boolean;
}

/** After a click on a column's heading. */
export function nextSort<Key extends ColumnKey>(sort: Sort<Key>, key: Key): Sort<Key> {
  return { key, descending: sort.key === key ? !sort.descending : GREATEST_FIRST.includes(key) };
}

const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: 'base' });
/** Collation is slow and names repeat, so each distinct text is ranked once. */
function ranked(values: SortValue[]): (number | null)[] {
  const texts = [...new Set(values.filter((value) => typeof value === 'string'))].toSorted(collator.compare);
  const ranks = new Map(texts.map((text, rank) => [text, rank]));
  return values.map((value) => (typeof value === 'string' ? ranks.get(value)! : value));
}

const tieOrders = new WeakMap<Job[], Job[]>();

/** Kept for each list, as it is the same whichever column is sorted by. */
function newestFirst(jobs: Job[]): Job[] {
  const ordered =
    tieOrders.get(jobs) ??
    jobs
      .map((job) => ({ job, number: schedulerNumber(job), serial: jobNumber(job.id) }))
      .toSorted((a, b) => b.number - a.number || b.serial - a.serial)
      .map(({ job }) => job);
  tieOrders.set(jobs, ordered);
  return ordered;
}

/** Jobs without a value come last either way, and equal ones newest first. */
export function sortJobs(jobs: Job[], { key, descending }: Sort, now = Date.now()): Job[] {
  const ordered = newestFirst(jobs);
  const values = Float64Array.from(
    ranked(ordered.map((job) => SORT_VALUES[key](job, now))).map((value) =>
      value === null ? Number.MAX_VALUE : descending ? -value : value,
    ),
  );
  return ordered
    .map((_, position) => position)
    .toSorted((a, b) => values[a]! - values[b]!)
    .map((position) => ordered[position]!);
}
