import { Checkbox } from '@mantine/core';
import { ArrowDown, ArrowUp, TriangleAlert } from 'lucide-react';
import { memo, type ReactElement, type ReactNode } from 'react';
import { clusterLabel } from '../../shared/cluster.ts';
import type { Job } from '../../shared/job.ts';
import { openJob, useNavigation } from '../shell/navigation-store.ts';
import { fullTime, shortTime } from '../ui/clock.ts';
import { VirtualTable } from '../ui/virtual-table.tsx';
import type { SortKey } from './job-query.ts';
import { JobStateBadge, statusLine } from './job-status.tsx';
import { selectOnly, sortBy, toggleSelected, useJobs } from './jobs-store.ts';
import { Walltime } from './walltime.tsx';

interface Column {
  key: SortKey;
  title: string;
  cell: (job: Job) => ReactNode;
}

function NameCell({ job }: { job: Job }): ReactElement {
  const tasks = Object.values(job.taskCounts ?? {}).reduce((sum, count) => sum + count, 0);
  return (
    <button type="button" className="plain-button job-name" title={job.name}>
      <span className="clipped">{job.name}</span>
      {tasks > 0 && <span className="task-total numeric">×{tasks.toLocaleString()}</span>}
      {job.warnings.length > 0 && <TriangleAlert size={13} aria-label="has warnings" />}
    </button>
  );
}

const COLUMNS: Column[] = [
  { key: 'name', title: 'Name', cell: (job) => <NameCell job={job} /> },
  { key: 'state', title: 'State', cell: (job) => <JobStateBadge job={job} /> },
  { key: 'reason', title: 'Detail', cell: (job) => <span title={statusLine(job)}>{statusLine(job)}</span> },
  { key: 'cluster', title: 'Cluster', cell: (job) => clusterLabel(job.cluster) },
  { key: 'schedulerId', title: 'Job id', cell: (job) => job.schedulerIds.at(-1) },
  { key: 'queue', title: 'Queue', cell: (job) => job.queue },
  { key: 'elapsed', title: 'Used / limit', cell: (job) => <Walltime job={job} /> },
  {
    key: 'submitted',
    title: 'Submitted',
    cell: ({ submittedAt }) =>
      submittedAt && <span title={fullTime(submittedAt)}>{shortTime(submittedAt)}</span>,
  },
];

const COLUMNS_OF_ONE_CLUSTER = COLUMNS.filter(({ key }) => key !== 'cluster');

const Row = memo(function Row({ job, columns }: { job: Job; columns: Column[] }): ReactElement {
  const isOpen = useNavigation(({ openJobId }) => openJobId === job.id);
  const isSelected = useJobs(({ selectedIds }) => selectedIds.has(job.id));
  return (
    // The name is a button, whose click arrives here, so the keyboard can open the job too.
    <tr
      data-open={isOpen || undefined}
      onClick={(event) => !(event.target instanceof HTMLInputElement) && openJob(job.id)}
    >
      <td className="column-select">
        <Checkbox
          size="xs"
          radius="sm"
          aria-label={`Select ${job.name}`}
          checked={isSelected}
          onChange={() => toggleSelected(job.id)}
        />
      </td>
      {columns.map(({ key, cell }) => (
        <td key={key} className={`column-${key}`}>
          {cell(job)}
        </td>
      ))}
    </tr>
  );
});

function Heading({ column: { key, title } }: { column: Column }): ReactElement {
  const descending = useJobs(({ sort }) => (sort.key === key ? sort.descending : null));
  const Arrow = descending ? ArrowDown : ArrowUp;
  return (
    <th
      className={`column-${key}`}
      aria-sort={descending === null ? undefined : descending ? 'descending' : 'ascending'}
    >
      <button type="button" className="plain-button sort-button" onClick={() => sortBy(key)}>
        {title}
        {descending !== null && <Arrow size={12} aria-hidden />}
      </button>
    </th>
  );
}

export function JobTable({
  jobs,
  selectedCount,
  showCluster,
}: {
  jobs: Job[];
  selectedCount: number;
  showCluster: boolean;
}): ReactElement {
  const columns = showCluster ? COLUMNS : COLUMNS_OF_ONE_CLUSTER;
  const header = (
    <>
      <th className="column-select">
        <Checkbox
          size="xs"
          radius="sm"
          aria-label="Select all shown"
          checked={selectedCount === jobs.length}
          indeterminate={selectedCount > 0 && selectedCount < jobs.length}
          onChange={() => selectOnly(selectedCount > 0 ? [] : jobs.map(({ id }) => id))}
        />
      </th>
      {columns.map((column) => (
        <Heading key={column.key} column={column} />
      ))}
    </>
  );
  return (
    <VirtualTable
      label="Jobs"
      className="job-table"
      header={header}
      rows={jobs}
      renderRow={(job) => <Row key={job.id} job={job} columns={columns} />}
    />
  );
}
