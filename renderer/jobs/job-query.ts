// Which jobs the table shows, and in what order.
import { clusterLabel } from '../../shared/cluster.ts';
import { elapsedAt, type Job, JOB_STATES, type JobState } from '../../shared/job.ts';

const inStates =
  (...states: JobState[]) =>
  (job: Job): boolean =>
    !job.dismissed && states.includes(job.state);

export const FILTERS = {
  all: { label: 'All', test: inStates(...JOB_STATES) },
  running: { label: 'Running', test: inStates('running', 'suspended', 'finishing') },
  pending: {
    label: 'Pending',
    test: inStates('waiting', 'submitting', 'unconfirmed', 'queued', 'held', 'blocked'),
  },
  succeeded: { label: 'Succeeded', test: inStates('succeeded') },
  problems: {
    label: 'Problems',
    test: inStates('failed', 'timed_out', 'out_of_memory', 'unknown', 'blocked', 'unconfirmed'),
  },
  cancelled: { label: 'Cancelled', test: inStates('cancelled', 'skipped') },
  dismissed: { label: 'Dismissed', test: (job: Job): boolean => job.dismissed },
};

type SortValue = string | number | null;

const SORT_VALUES = {
  name: (job) => job.name,
  state: (job) => JOB_STATES.indexOf(job.state),
  reason: (job) => job.reason,
  schedulerId: (job) => job.schedulerId,
  cluster: (job) => clusterLabel(job.cluster),
  queue: (job) => job.queue,
  elapsed: (job, now) => elapsedAt(job, now),
  submitted: (job) => (job.submittedAt === null ? null : Date.parse(job.submittedAt)),
} satisfies Record<string, (job: Job, now: number) => SortValue>;

export type FilterName = keyof typeof FILTERS;
export type SortKey = keyof typeof SORT_VALUES;

export interface Sort {
  key: SortKey;
  descending: boolean;
}

const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: 'base' });

/** Every word must occur somewhere in the job. */
export function searchJobs(jobs: Job[], search: string): Job[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return jobs;
  return jobs.filter((job) => {
    const text = [
      job.name,
      job.id,
      ...job.schedulerIds,
      job.state.replaceAll('_', ' '),
      job.reason,
      clusterLabel(job.cluster),
      job.queue,
      job.account,
      job.hosts,
    ]
      .join('\n')
      .toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

/** Jobs without a value come last either way, and equal ones newest first. */
export function sortJobs(jobs: Job[], { key, descending }: Sort, now = Date.now()): Job[] {
  const compare = (a: SortValue, b: SortValue): number => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return (
      (typeof a === 'number' && typeof b === 'number' ? a - b : collator.compare(String(a), String(b))) *
      (descending ? -1 : 1)
    );
  };
  return jobs
    .map((job) => ({ job, value: SORT_VALUES[key](job, now), serial: Number(job.id.slice(1)) }))
    .toSorted(
      (a, b) =>
        compare(a.value, b.value) ||
        collator.compare(b.job.schedulerId ?? '', a.job.schedulerId ?? '') ||
        b.serial - a.serial,
    )
    .map(({ job }) => job);
}
