import './pipelines.css';
import type { MouseEvent, ReactElement, ReactNode } from 'react';
import type { ColumnKey } from '../../shared/api/dashboard.ts';
import { formatDuration } from '../../shared/format/duration.ts';
import { formatMegabytes } from '../../shared/format/size.ts';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { isFailure, isFinal, type Job, JOB_STATES, type JobState } from '../../shared/model/job.ts';
import {
  describeProgress,
  type Pipeline,
  type PipelineStep,
  sizeOf,
  titleOf,
} from '../../shared/model/pipeline.ts';
import { formatShare } from '../../shared/model/usage.ts';
import type { RowPlace } from '../jobs/job-groups.ts';
import { cellClass, Chevron, SelectBox, unlessOnBox } from '../jobs/job-rows.tsx';
import { toggleGroup } from '../jobs/jobs-store.ts';
import { useNavigation } from '../navigation/navigation-store.ts';
import { fullTime, shortTime, useClock } from '../ui/clock.ts';
import { StateBadge } from '../ui/state-badge.tsx';
import {
  GuessBadge,
  PipelineBadge,
  type Progress,
  ProgressBar,
  progressOf,
  shortName,
} from './pipeline-parts.tsx';
import { openPipeline, usePipelines } from './pipelines-store.ts';

type Cells = Partial<Record<ColumnKey, ReactNode>>;

interface LineProps extends RowPlace {
  /** Those of its jobs that pass the filter. */
  jobs: Job[];
  isOpen: boolean;
}

function cellsOf(columns: ColumnKey[], cells: Cells): ReactNode {
  return columns.slice(1).map((key) => (
    <td key={key} className={cellClass(key)}>
      {cells[key]}
    </td>
  ));
}

function ProgressCell(progress: Progress): ReactElement {
  return (
    <span className="with-task-bar numeric" title={describeProgress(progress)}>
      <ProgressBar {...progress} />
      <span className="clipped">{describeProgress(progress, true)}</span>
    </span>
  );
}

const timeCell = (instant: string | null): ReactNode =>
  instant && <span title={fullTime(instant)}>{shortTime(instant)}</span>;

/** Laid out as a job's time and limit are. */
function durationCell(used: string, limitSeconds: number | null | undefined, title: string): ReactElement {
  return (
    <span title={title}>
      {used}
      <span className="walltime-limit muted">{limitSeconds ? ` / ${formatDuration(limitSeconds)}` : ''}</span>
    </span>
  );
}

function Span({ pipeline: { submittedAt, endedAt, state } }: { pipeline: Pipeline }): ReactNode {
  const span = useClock(({ now }) => {
    if (!submittedAt || (isFinal(state) && !endedAt)) return null;
    return formatDuration(
      Math.max(0, (endedAt ? Date.parse(endedAt) : now) - Date.parse(submittedAt)) / 1000,
    );
  });
  return span && durationCell(span, null, 'Since its first job was submitted');
}

export function PipelineLine({
  pipeline,
  jobs,
  isOpen,
  columns,
  position,
}: LineProps & { pipeline: Pipeline }): ReactElement {
  const isJobOpen = useNavigation(({ openJobId }) => openJobId !== null);
  const isShown = usePipelines(({ openId }) => openId === pipeline.id) && !isJobOpen;
  const title = titleOf(pipeline);
  const toggle = (event: MouseEvent): void => {
    event.stopPropagation();
    toggleGroup(pipeline.id);
  };
  return (
    <tr
      data-open={isShown || undefined}
      aria-rowindex={position + 2}
      onClick={unlessOnBox(() => openPipeline(pipeline.id))}
    >
      <td className="column-select">
        <SelectBox label={`Select all of ${title}`} jobs={jobs} />
      </td>
      <td>
        <div className="name-cell">
          <button
            type="button"
            className="plain-button expander"
            aria-label={`Steps of ${title}`}
            aria-expanded={isOpen}
            onClick={toggle}
          >
            <Chevron isOpen={isOpen} />
          </button>
          <button type="button" className="plain-button job-name" title={title}>
            <span className="clipped">{title}</span>
          </button>
          <span className="muted numeric">{pipeline.id}</span>
          {pipeline.isGuess && <GuessBadge />}
        </div>
      </td>
      {cellsOf(columns, {
        state: <PipelineBadge pipeline={pipeline} />,
        reason: pipeline.cancelRequested ? 'Cancelling…' : <ProgressCell {...pipeline} />,
        cluster: clusterLabel(pipeline.cluster),
        elapsed: <Span pipeline={pipeline} />,
        submitted: timeCell(pipeline.submittedAt),
        ended: timeCell(pipeline.endedAt),
      })}
    </tr>
  );
}

/** Live before failed before the rest, as for an array. */
const STEP_STATES = [
  ...new Set<JobState>([
    'running',
    ...JOB_STATES.filter((state) => !isFinal(state)),
    ...JOB_STATES.filter(isFailure),
    'cancelled',
    'unknown',
  ]),
];

export function StepLine({
  step,
  groupKey,
  jobs,
  isOpen,
  columns,
  position,
}: LineProps & { step: PipelineStep; groupKey: string }): ReactElement {
  const { name, counts, longestSeconds, asked, cpuEfficiency, peakMemoryMb } = step;
  const state = STEP_STATES.find((one) => counts[one]) ?? (counts.succeeded === sizeOf(step) && 'succeeded');
  return (
    <tr
      className="group-row step-row"
      aria-rowindex={position + 2}
      onClick={unlessOnBox(() => toggleGroup(groupKey))}
    >
      <td className="column-select">
        {jobs.length > 0 && <SelectBox label={`Select all of ${name}`} jobs={jobs} />}
      </td>
      <td>
        <button
          type="button"
          className="plain-button job-name"
          aria-expanded={isOpen}
          disabled={jobs.length === 0}
          title={name}
        >
          <Chevron isOpen={isOpen} />
          <span className="clipped">{shortName(name)}</span>
        </button>
      </td>
      {cellsOf(columns, {
        state: state && <StateBadge state={state} />,
        reason: <ProgressCell {...progressOf(step)} />,
        elapsed:
          longestSeconds !== null &&
          durationCell(formatDuration(longestSeconds), asked?.limitSeconds, 'Its longest job'),
        cpus: asked?.cpus,
        memory: asked?.memoryMb && formatMegabytes(asked.memoryMb),
        cpuEfficiency: cpuEfficiency !== null && formatShare(cpuEfficiency),
        memoryEfficiency:
          peakMemoryMb !== null && asked?.memoryMb && formatShare(peakMemoryMb / asked.memoryMb),
      })}
    </tr>
  );
}
