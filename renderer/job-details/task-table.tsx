import type { ReactElement } from 'react';
import { formatDuration } from '../../shared/duration.ts';
import { type Job, MAX_LISTED_TASKS, type Task } from '../../shared/job.ts';
import { useElapsed } from '../jobs/walltime.tsx';
import { StateBadge } from '../ui/state-badge.tsx';
import { VirtualTable } from '../ui/virtual-table.tsx';

interface TaskTableProps {
  job: Job;
  tasks: Task[];
  showLog: (index: number) => void;
}

function TaskRow({ job, task, showLog }: Omit<TaskTableProps, 'tasks'> & { task: Task }): ReactElement {
  const elapsed = useElapsed(job, task);
  const { index, indexes } = task;
  return (
    <tr onClick={() => index !== null && showLog(index)}>
      <td className="numeric" title={indexes}>
        {index === null ? (
          indexes
        ) : (
          <button type="button" className="plain-button" aria-label={`Log of task ${index}`}>
            {index}
          </button>
        )}
      </td>
      <td>
        <StateBadge state={task.state} />
      </td>
      <td className="muted" title={task.reason ?? undefined}>
        {task.reason ?? task.hosts}
      </td>
      <td className="right numeric">{elapsed !== null && formatDuration(elapsed)}</td>
    </tr>
  );
}

export function TaskTable({ tasks, ...rest }: TaskTableProps): ReactElement {
  const header = (
    <>
      <th style={{ width: 84 }}>Task</th>
      <th style={{ width: 140 }}>State</th>
      <th>Detail</th>
      <th style={{ width: 84 }} className="right">
        Used
      </th>
    </>
  );
  return (
    <>
      <VirtualTable
        label="Tasks"
        header={header}
        rows={tasks}
        renderRow={(task) => <TaskRow key={task.indexes} task={task} {...rest} />}
      />
      {tasks.length === MAX_LISTED_TASKS && (
        <p className="muted details-footnote">
          The first {MAX_LISTED_TASKS.toLocaleString()} are listed, unsuccessful ones first.
        </p>
      )}
    </>
  );
}
