import type { ReactElement } from 'react';
import { formatDuration } from '../../shared/format/duration.ts';
import type { Job } from '../../shared/model/job.ts';
import type { SweepTask } from '../../shared/api/tasks.ts';
import { useElapsed } from '../jobs/walltime.tsx';
import { StateBadge } from '../ui/state-badge.tsx';
import { VirtualTable } from '../ui/virtual-table.tsx';

export interface TaskListProps {
  job: Job;
  columns: string[];
  tasks: SweepTask[];
  showLog: (index: number) => void;
}

const SAMPLED_ROWS = 100;

function TaskRow({
  job,
  task,
  showLog,
}: Pick<TaskListProps, 'job' | 'showLog'> & { task: SweepTask }): ReactElement {
  const elapsed = useElapsed(job, task);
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
      <td className="right numeric">{elapsed !== null && formatDuration(elapsed)}</td>
      <td className="muted" title={task.reason ?? undefined}>
        {task.reason ?? task.hosts}
      </td>
    </tr>
  );
}

export function TaskTable({ job, columns, tasks, showLog }: TaskListProps): ReactElement {
  const widthOf = (name: string, column: number): string => {
    const longest = Math.max(
      name.length,
      ...tasks.slice(0, SAMPLED_ROWS).map(({ cells }) => cells[column]!.length),
    );
    return `${Math.min(longest, 32) * 1.1 + 4}ch`;
  };
  const header = (
    <>
      <th style={{ width: 64 }}>Task</th>
      <th style={{ width: 144 }}>State</th>
      {columns.map((name, column) => (
        <th key={name} style={{ width: widthOf(name, column) }} title={name}>
          {name}
        </th>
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
      renderRow={(task) => <TaskRow key={task.index} job={job} task={task} showLog={showLog} />}
    />
  );
}
