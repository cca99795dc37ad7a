import { csvText } from '../format/csv.ts';
import { countTasks, elapsedAt, hoursAt, type Job } from './job.ts';
import { EFFICIENCIES, type Measurement, MEASUREMENT_NAMES, MEASUREMENTS } from './measurements.ts';

const rounded = (value: number | null): number | null => (value === null ? null : Number(value.toFixed(4)));

const { ofGpus = [], others = [] } = Object.groupBy(MEASUREMENT_NAMES, (name) =>
  MEASUREMENTS[name].isOfGpus ? 'ofGpus' : 'others',
);
const measured = (names: Measurement[]): Record<string, (job: Job) => number | null> =>
  Object.fromEntries(names.map((name) => [MEASUREMENTS[name].csvHeading, (job: Job) => rounded(job[name])]));

/** Numbers carry their unit in the heading, and what is missing is an empty cell. */
const FIELDS: Record<string, (job: Job, now: number) => string | number | null> = {
  id: (job) => job.id,
  cluster: (job) => job.cluster,
  'scheduler id': (job) => job.schedulerIds.join(' '),
  name: (job) => job.name,
  state: (job) => job.state,
  reason: (job) => job.reason,
  'exit code': (job) => job.exitCode,
  tasks: (job) => job.taskCounts && countTasks(job),
  workflow: (job) => job.partOf?.workflow ?? null,
  queue: (job) => job.queue,
  account: (job) => job.account,
  nodes: (job) => job.hosts,
  'submitted at': (job) => job.submittedAt,
  'started at': (job) => job.startedAt,
  'ended at': (job) => job.endedAt,
  'waited seconds': (job) => job.waitSeconds,
  'elapsed seconds': elapsedAt,
  'limit seconds': (job) => job.limitSeconds,
  CPUs: (job) => job.cpus,
  GPUs: (job) => job.gpus,
  'memory MB': (job) => job.memoryMb,
  ...measured(others),
  ...Object.fromEntries(
    EFFICIENCIES.flatMap(({ csvHeading, of }) =>
      csvHeading ? [[csvHeading, (job: Job) => rounded(of(job))]] : [],
    ),
  ),
  'CPU hours': (job, now) => rounded(hoursAt(job, now).cpuHours),
  'GPU hours': (job, now) => rounded(hoursAt(job, now).gpuHours),
  tags: (job) => job.tags.join(' '),
  note: (job) => job.note,
  // New columns go last, as scripts may count them.
  ...measured(ofGpus),
};

/** Without the byte-order mark, Excel garbles every letter beyond ASCII. */
export function jobsCsv(jobs: Job[], now = Date.now()): string {
  const cellsOf = (job: Job): (string | number | null)[] =>
    Object.values(FIELDS).map((valueOf) => valueOf(job, now));
  return `\uFEFF${csvText([Object.keys(FIELDS), ...jobs.map(cellsOf)])}`;
}
