import type { ReactElement, ReactNode } from 'react';
import { clusterLabel } from '../../shared/model/cluster.ts';
import type { ColumnKey } from '../../shared/api/dashboard.ts';
import { formatDuration } from '../../shared/format/duration.ts';
import { countTasks, isFailure, isFinal, type Job, shownSchedulerId } from '../../shared/model/job.ts';
import { formatMegabytes } from '../../shared/format/size.ts';
import { formatShare, memoryEfficiencyOf } from '../../shared/model/usage.ts';
import { fullTime, shortTime } from '../ui/clock.ts';
import { describeTasks, JobStateBadge, statusLine } from './job-status.tsx';
import { TaskBar, useTimeLeftOfTasks } from './task-progress.tsx';
import { TimeUsed } from './walltime.tsx';

export interface Column {
  title: string;
  /** In pixels; the least, for one that `grows`. */
  width: number;
  grows?: true;
  isNumber?: true;
  cell: (job: Job) => ReactNode;
}

const text = (value: string | null | undefined): ReactNode => value && <span title={value}>{value}</span>;

function time(title: string, instantOf: (job: Job) => string | null): Column {
  const cell = (job: Job): ReactNode => {
    const instant = instantOf(job);
    return instant && <span title={fullTime(instant)}>{shortTime(instant)}</span>;
  };
  return { title, width: 112, isNumber: true, cell };
}

function efficiency(title: string, shareOf: (job: Job) => number | null): Column {
  const cell = (job: Job): ReactNode => {
    const share = shareOf(job);
    if (share !== null) return formatShare(share);
    return (
      isFinal(job.state) &&
      job.startedAt !== null && (
        <span className="muted" title="Not measured">
          n/a
        </span>
      )
    );
  };
  return { title, width: 92, isNumber: true, cell };
}

/** In short, so that the failures and the time left fit the column. */
function LiveArray({ job }: { job: Job }): ReactElement {
  const left = useTimeLeftOfTasks(job);
  const failed = countTasks(job, isFailure);
  const ended = `${countTasks(job, isFinal).toLocaleString()}/${countTasks(job).toLocaleString()}`;
  return (
    <span
      className="with-task-bar numeric"
      title={[describeTasks(job), left && `about ${left} to go`].filter(Boolean).join(' · ')}
    >
      <TaskBar job={job} />
      <span className="clipped">
        {[failed > 0 && `${failed.toLocaleString()} failed`, ended, left && `~${left}`]
          .filter(Boolean)
          .join(' · ')}
      </span>
    </span>
  );
}

function detailOf(job: Job): ReactNode {
  const line = statusLine(job);
  const isUnderWay = countTasks(job) > 1 && job.startedAt !== null && !isFinal(job.state);
  return isUnderWay && line === describeTasks(job) ? <LiveArray job={job} /> : text(line);
}

export function Tags({ tags }: { tags: string[] }): ReactElement {
  return (
    <>
      {tags.map((tag) => (
        <span key={tag} className="tag">
          {tag}
        </span>
      ))}
    </>
  );
}

/** In the order in which they are shown. The name's cell belongs to the row. */
export const COLUMNS: Record<ColumnKey, Column> = {
  name: { title: 'Name', width: 180, grows: true, cell: () => null },
  state: { title: 'State', width: 134, cell: (job) => <JobStateBadge job={job} /> },
  reason: { title: 'Detail', width: 140, grows: true, cell: detailOf },
  tags: { title: 'Tags', width: 140, cell: (job) => <Tags tags={job.tags} /> },
  note: { title: 'Note', width: 160, grows: true, cell: (job) => text(job.note) },
  workflow: { title: 'Workflow', width: 130, cell: (job) => text(job.partOf?.workflow) },
  cluster: { title: 'Cluster', width: 112, cell: (job) => text(clusterLabel(job.cluster)) },
  schedulerId: { title: 'Job id', width: 92, cell: (job) => text(shownSchedulerId(job)) },
  queue: { title: 'Queue', width: 96, cell: (job) => text(job.queue) },
  account: { title: 'Account', width: 104, cell: (job) => text(job.account) },
  hosts: { title: 'Nodes', width: 120, cell: (job) => text(job.hosts) },
  cpus: { title: 'CPUs', width: 68, isNumber: true, cell: (job) => job.cpus?.toLocaleString() },
  memory: {
    title: 'Memory',
    width: 86,
    isNumber: true,
    cell: ({ memoryMb }) => memoryMb !== null && formatMegabytes(memoryMb),
  },
  gpus: { title: 'GPUs', width: 68, isNumber: true, cell: (job) => job.gpus },
  exitCode: { title: 'Exit code', width: 90, isNumber: true, cell: (job) => job.exitCode },
  cpuEfficiency: efficiency('CPU use', (job) => job.cpuEfficiency),
  memoryEfficiency: { ...efficiency('Memory use', memoryEfficiencyOf), width: 106 },
  gpuEfficiency: efficiency('GPU use', (job) => job.gpuUse),
  wait: {
    title: 'Waited',
    width: 84,
    isNumber: true,
    cell: ({ waitSeconds }) => waitSeconds !== null && formatDuration(waitSeconds),
  },
  elapsed: { title: 'Used / limit', width: 136, isNumber: true, cell: (job) => <TimeUsed job={job} /> },
  submitted: time('Submitted', (job) => job.submittedAt),
  started: time('Started', (job) => job.startedAt),
  ended: time('Ended', (job) => job.endedAt),
};

export const COLUMN_ORDER = Object.keys(COLUMNS) as ColumnKey[];
export const SELECT_WIDTH = 30;

export function widthOf(keys: ColumnKey[]): number {
  return keys.reduce((sum, key) => sum + COLUMNS[key].width, SELECT_WIDTH);
}

export function inOrder(keys: ColumnKey[]): ColumnKey[] {
  return COLUMN_ORDER.filter((key) => key === 'name' || keys.includes(key));
}

/** As many of `wanted` as fit, which lists the most telling first. */
export function fittingColumns(wanted: ColumnKey[], width: number): ColumnKey[] {
  return inOrder(
    wanted.filter((_, position) => position < 2 || widthOf(wanted.slice(0, position + 1)) <= width),
  );
}
