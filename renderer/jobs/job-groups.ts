// The table's rows, once jobs have been grouped.
import type { ReactElement } from 'react';
import type { ColumnKey, Grouping } from '../../shared/api/dashboard.ts';
import type { Job, Task } from '../../shared/model/job.ts';

export interface GroupRow {
  kind: 'group';
  key: string;
  title: string;
  /** Set for the jobs of one workflow run. */
  run: string | undefined;
  jobs: Job[];
  isOpen: boolean;
}

export interface JobRow {
  kind: 'job';
  key: string;
  job: Job;
  /** How many rows it stands under. */
  depth?: number;
  /** Set for an array that can show its tasks. */
  isOpen?: boolean;
}

export interface TaskRow {
  kind: 'task';
  key: string;
  job: Job;
  /** Null for a group of waiting tasks. */
  index: number | null;
}

export interface RowPlace {
  columns: ColumnKey[];
  position: number;
}

/** One that another feature draws. */
interface CustomRow {
  kind: 'custom';
  key: string;
  render: (place: RowPlace) => ReactElement;
}

export type TableRow = GroupRow | JobRow | TaskRow | CustomRow;

export function jobRow(job: Job): JobRow {
  return { kind: 'job', key: job.id, job };
}

// oxfmt-ignore
const NOT_OF_A_TASK = {
  taskCounts: null, startedAt: null, endedAt: null, waitSeconds: null, attempts: 1, tags: [], note: null, warnings: [], alerts: [], session: null,
};

/** The array, with the task's own facts in place of its totals. */
export function jobOfTask(array: Job, { indexes, index, schedulerId, ...facts }: Task): Job {
  const isMeasured = facts.cpuSeconds !== null && facts.elapsedSeconds && array.cpus;
  return {
    ...array,
    ...facts,
    name: `${index === null ? 'Tasks' : 'Task'} ${indexes}`,
    schedulerIds: schedulerId ? [schedulerId] : [],
    cpuEfficiency: isMeasured ? facts.cpuSeconds! / (facts.elapsedSeconds! * array.cpus!) : null,
    ...NOT_OF_A_TASK,
  };
}

function taskRow(array: Job, task: Task): TaskRow {
  return { kind: 'task', key: `${array.id}/${task.indexes}`, job: jobOfTask(array, task), index: task.index };
}

function groupOf({ id, name, partOf }: Job, grouping: Grouping): { key: string; title: string } {
  if (grouping === 'name') return { key: `name ${name}`, title: name };
  return partOf
    ? { key: `run ${partOf.run}`, title: `${partOf.workflow} · ${partOf.run}` }
    : { key: id, title: '' };
}

/** A group stands where its first job would. A name that only one job has makes no group. */
export function rowsOf(
  jobs: Job[],
  grouping: Grouping,
  open: ReadonlySet<string>,
  tasksOf: ReadonlyMap<string, Task[]>,
): TableRow[] {
  if (grouping === 'none') return jobs.map(jobRow);
  if (grouping === 'array')
    return jobs.flatMap((job): TableRow[] => {
      if (!job.taskCounts) return [jobRow(job)];
      const tasks = open.has(job.id) ? (tasksOf.get(job.id) ?? []) : [];
      return [{ ...jobRow(job), isOpen: open.has(job.id) }, ...tasks.map((task) => taskRow(job, task))];
    });
  return [...Map.groupBy(jobs, (job) => groupOf(job, grouping).key)].flatMap(([key, members]): TableRow[] => {
    const first = members[0]!;
    if (grouping === 'name' ? members.length === 1 : !first.partOf) return [jobRow(first)];
    const isOpen = open.has(key);
    return [
      {
        kind: 'group',
        key,
        title: groupOf(first, grouping).title,
        run: grouping === 'workflow' ? first.partOf?.run : undefined,
        jobs: members,
        isOpen,
      },
      ...(isOpen ? members.map((job) => ({ ...jobRow(job), depth: 1 })) : []),
    ];
  });
}
