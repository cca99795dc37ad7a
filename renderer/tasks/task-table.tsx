import type { ReactElement } from 'react';
import { formatDuration } from '../../shared/format/duration.ts';
import { formatValue, valueIn } from '../../shared/model/comparison.ts';
import { type Job, usedBy } from '../../shared/model/job.ts';
import type { SweepTask } from '../../shared/api/tasks.ts';
import { useElapsed } from '../jobs/walltime.tsx';
import { type ColumnSort, nextColumnSort, SortHeading, widthForText } from '../ui/sort-heading.tsx';
import { StateBadge } from '../ui/state-badge.tsx';
import { VirtualTable } from '../ui/virtual-table.tsx';

export interface TaskListProps {
  job: Job;
  columns: string[];
  tasks: SweepTask[];
  showLog: (index: number) => void;
}

interface TaskTableProps extends TaskListProps {
  valueColumns: string[];
  sort: ColumnSort | undefined;
  setSort: (sort: ColumnSort | undefined) => void;
}

const FIXED_WIDTH = 64 + 134 + 80 + 190;

function TaskRow({
  job,
  task,
  valueColumns,
  showLog,
}: Pick<TaskTableProps, 'job' | 'valueColumns' | 'showLog'> & { task: SweepTask }): ReactElement {
  const used = usedBy(task, useElapsed(job, task));
  const { index } = task;
  return (
    <tr onClick={() => showLog(index)}>
      <td className="numeric">
        <button type="button" className="plain-button" aria-label={`Log of task ${index}`}>
          {index}
        </button>
      </td>
      <td>
        <StateBadge state={task.state} />
      </td>
      {task.cells.map((cell, column) => (
        <td key={column} className="numeric" title={cell}>
          {cell}
        </td>
      ))}
      {valueColumns.map((name) => (
        <td key={name} className="right numeric" title={String(valueIn(task.values, name) ?? '')}>
          {formatValue(valueIn(task.values, name))}
        </td>
      ))}
      <td className="right numeric">{used !== null && formatDuration(used)}</td>
      <td className="muted" title={task.reason ?? undefined}>
        {task.reason ?? task.hosts}
      </td>
    </tr>
  );
}

export function TaskTable({
  job,
  columns,
  valueColumns,
  tasks,
  sort,
  setSort,
  showLog,
}: TaskTableProps): ReactElement {
  const sortable = [
    ...columns.map((column, at) => ({
      column,
      width: widthForText(column, tasks, ({ cells }) => cells[at]!),
    })),
    ...valueColumns.map((column) => ({
      column,
      width: widthForText(column, tasks, ({ values }) => formatValue(valueIn(values, column))),
      isNumber: true,
    })),
  ];
  const header = (
    <>
      <th style={{ width: 64 }}>Task</th>
      <th style={{ width: 134 }}>State</th>
      {sortable.map((heading) => (
        <SortHeading
          key={heading.column}
          {...heading}
          sort={sort}
          onSort={() => setSort(nextColumnSort(sort, heading.column))}
        />
      ))}
      <th style={{ width: 80 }} className="right">
        Used
      </th>
      <th style={{ width: 190 }}>Detail</th>
    </>
  );
  return (
    <VirtualTable
      label="Tasks"
      header={header}
      rows={tasks}
      renderRow={(task) => (
        <TaskRow key={task.index} job={job} task={task} valueColumns={valueColumns} showLog={showLog} />
      )}
      minWidth={sortable.reduce((sum, { width }) => sum + width, FIXED_WIDTH)}
    />
  );
}
