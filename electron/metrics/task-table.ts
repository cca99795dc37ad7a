// The tasks of an array as a table: parameters, outcome, usage, and then results and last values.
import {
  type SweepTask,
  type TaskFilter,
  type TaskPage,
  TASKS_PER_PAGE,
  type TaskSort,
} from '../../shared/api/tasks.ts';
import { csvText } from '../../shared/format/csv.ts';
import { formatRanges, unionOf } from '../../shared/format/ranges.ts';
import { csvCell, sortedBy, valueIn } from '../../shared/model/comparison.ts';
import { problem } from '../../shared/model/failure.ts';
import { elapsedAt, isFinal } from '../../shared/model/job.ts';
import { MEASUREMENT_NAMES, MEASUREMENTS } from '../../shared/model/measurements.ts';
import { taskOf } from '../jobs/details.ts';
import type { Run } from '../jobs/runs.ts';
import { iso, publicId } from '../jobs/summary.ts';
import { cellsOf, columnsOf, matchingRuns } from '../jobs/task-list.ts';
import type { JobRecord } from '../store/records.ts';
import { valueNamesOf } from './compare.ts';
import type { MetricsReader } from './metrics-reader.ts';
import { type Brief, valuesOf } from './stored.ts';

interface Choice {
  filter: TaskFilter;
  sort?: TaskSort;
}

interface Row {
  run: Run;
  brief: Brief | undefined;
}

function sorted(job: JobRecord, rows: Row[], { column, descending }: NonNullable<TaskSort>): Row[] {
  const position = columnsOf(job).indexOf(column);
  if (position >= 0) return sortedBy(rows, ({ run }) => cellsOf(run)[position], descending);
  const values = new Map(rows.map((row) => [row, valueIn(valuesOf(row.brief), column)]));
  const names = [
    ...columnsOf(job),
    ...valueNamesOf(
      rows.map(({ brief }) => brief),
      columnsOf(job),
    ),
  ];
  // Tasks that have not started have no values to tell a wrong name by.
  if (values.values().some((value) => value !== undefined) || !rows.some(({ brief }) => brief?.hadEnded))
    return sortedBy(rows, (row) => values.get(row), descending);
  throw problem(
    'invalid',
    `These tasks of ${publicId(job)} have no parameter or value “${column}”.`,
    `Sort by one of: ${names.join(', ') || 'none'}.`,
    'sort',
  );
}

function tableOf(
  job: JobRecord,
  metrics: MetricsReader,
  { filter, sort }: Choice,
): { rows: Row[]; valueColumns: string[] } {
  const runs = matchingRuns(job, filter);
  const briefs = metrics.briefs(runs);
  const rows = runs.map((run, at) => ({ run, brief: briefs[at] }));
  return { rows: sort ? sorted(job, rows, sort) : rows, valueColumns: valueNamesOf(briefs, columnsOf(job)) };
}

function sweepTask({ run, brief }: Row): SweepTask {
  const index = run.task!;
  return {
    ...taskOf(run.job, { ...run.part, indexes: [[index, index]] }),
    index,
    cells: cellsOf(run),
    results: brief?.results ?? null,
    values: valuesOf(brief),
  };
}

export function taskPage(job: JobRecord, metrics: MetricsReader, choice: Choice, offset: number): TaskPage {
  const { rows, valueColumns } = tableOf(job, metrics, choice);
  const live = rows.filter(({ run }) => !isFinal(run.part.status.state));
  return {
    columns: columnsOf(job),
    valueColumns,
    tasks: rows.slice(offset, offset + TASKS_PER_PAGE).map(sweepTask),
    total: rows.length,
    live: { tasks: formatRanges(unionOf(live.map(({ run }) => [run.task!, run.task!]))), count: live.length },
  };
}

// A parameter's name holds no space, so these cannot repeat one.
// oxfmt-ignore
const OUTCOME_COLUMNS = ['task state', 'task reason', 'exit code', 'scheduler id', 'task hosts', 'started at', 'ended at', 'elapsed seconds'];
const MEASURED_COLUMNS = MEASUREMENT_NAMES.map((name) => MEASUREMENTS[name].csvHeading);

export function tasksCsv(job: JobRecord, metrics: MetricsReader, choice: Choice): string {
  const now = Date.now();
  const { rows, valueColumns } = tableOf(job, metrics, choice);
  return csvText([
    ['task number', ...columnsOf(job), ...OUTCOME_COLUMNS, ...MEASURED_COLUMNS, ...valueColumns],
    ...rows.map((row) => {
      const task = sweepTask(row);
      const { startedAt, endedAt } = row.run.part.status;
      const outcome = [
        task.state,
        task.reason,
        task.exitCode,
        task.schedulerId,
        task.hosts,
        iso(startedAt),
        iso(endedAt),
      ];
      return [
        task.index,
        ...task.cells,
        ...outcome,
        elapsedAt(task, now),
        ...MEASUREMENT_NAMES.map((name) => task[name]),
        ...valueColumns.map((name) => csvCell(valueIn(task.values, name))),
      ];
    }),
  ]);
}
