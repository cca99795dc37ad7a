import { ChevronDown, ChevronRight, StickyNote, TriangleAlert } from 'lucide-react';
import { memo, type MouseEvent, type ReactElement } from 'react';
import type { ColumnKey } from '../../shared/api/dashboard.ts';
import { countTasks, type Job, JOB_STATES } from '../../shared/model/job.ts';
import { plural } from '../../shared/format/words.ts';
import { openJob, useNavigation } from '../navigation/navigation-store.ts';
import { STATE_LOOKS } from '../ui/states.ts';
import { showWorkflowPage } from '../navigation/navigation-store.ts';
import { COLUMNS, Tags } from './job-columns.tsx';
import type { GroupRow } from './job-groups.ts';
import { setSelected, toggleGroup, useJobs } from './jobs-store.ts';

export function cellClass(key: ColumnKey): string {
  return `column-${key}${COLUMNS[key].isNumber ? ' right numeric' : ''}`;
}

interface SelectBoxProps {
  label: string;
  jobs: Job[];
  /** Where there are more than these, which have yet to be read. */
  selectAll?: () => void;
}

export function SelectBox({ label, jobs, selectAll }: SelectBoxProps): ReactElement {
  const selectedIds = useJobs((state) => state.selectedIds);
  const count = selectedIds.size === 0 ? 0 : jobs.filter(({ id }) => selectedIds.has(id)).length;
  return (
    <input
      type="checkbox"
      className="row-box"
      aria-label={label}
      checked={count === jobs.length}
      ref={(box) => {
        if (box) box.indeterminate = count > 0 && count < jobs.length;
      }}
      onChange={() =>
        count === 0 && selectAll
          ? selectAll()
          : setSelected(
              jobs.map(({ id }) => id),
              count === 0,
            )
      }
    />
  );
}

/** A row's buttons leave their click to the row, so the keyboard does what the mouse does. */
export const unlessOnBox = (action: () => void) => (event: MouseEvent) => {
  if (!(event.target instanceof HTMLInputElement)) action();
};

export function Chevron({ isOpen }: { isOpen: boolean }): ReactElement {
  return isOpen ? <ChevronDown size={14} aria-hidden /> : <ChevronRight size={14} aria-hidden />;
}

export function GroupLine({
  group,
  columns,
  position,
}: {
  group: GroupRow;
  columns: ColumnKey[];
  position: number;
}): ReactElement {
  const { run } = group;
  const byState = Map.groupBy(group.jobs, ({ state }) => state);
  return (
    <tr
      className="group-row"
      aria-rowindex={position + 2}
      onClick={unlessOnBox(() => toggleGroup(group.key))}
    >
      <td className="column-select">
        <SelectBox label={`Select all of ${group.title}`} jobs={group.jobs} />
      </td>
      {/* oxlint-disable-next-line jsx-a11y/control-has-associated-label -- its text lies deeper than the rule looks */}
      <td colSpan={columns.length}>
        <div className="group-cell">
          <button
            type="button"
            className="plain-button job-name"
            aria-expanded={group.isOpen}
            title={group.title}
          >
            <Chevron isOpen={group.isOpen} />
            <span className="clipped">{group.title}</span>
            <span className="task-total numeric">{plural(group.jobs.length, 'job')}</span>
          </button>
          <span className="clipped">
            {JOB_STATES.filter((state) => byState.has(state)).map((state) => {
              const { tone, Icon, label } = STATE_LOOKS[state];
              return (
                <span key={state} className="state-count numeric" data-tone={tone}>
                  <Icon size={12} strokeWidth={2.6} aria-hidden />
                  {byState.get(state)!.length.toLocaleString()} {label.toLowerCase()}
                </span>
              );
            })}
          </span>
          {run && (
            <button
              type="button"
              className="plain-button text-link"
              onClick={() => showWorkflowPage({ kind: 'run', id: run })}
            >
              Open run
            </button>
          )}
        </div>
      </td>
    </tr>
  );
}

interface JobLineProps {
  job: Job;
  columns: ColumnKey[];
  position: number;
  /** Undefined for the row of a job, and null for that of several tasks. */
  task: number | null | undefined;
  depth: number;
  /** Undefined unless it is an array that can show its tasks. */
  showsTasks: boolean | undefined;
  select: (job: Job, isSelected: boolean, isRange: boolean) => void;
}

export const JobLine = memo(function JobLine({
  job,
  columns,
  position,
  task,
  depth,
  showsTasks,
  select,
}: JobLineProps): ReactElement {
  const isTask = task !== undefined;
  const isOpen = useNavigation(
    ({ openJobId, openTask }) => openJobId === job.id && (!isTask || (task !== null && task === openTask)),
  );
  const isSelected = useJobs(({ selectedIds }) => selectedIds.has(job.id));
  const tasks = countTasks(job);
  const toggleTasks = (event: MouseEvent): void => {
    event.stopPropagation();
    toggleGroup(job.id);
  };
  return (
    <tr
      data-open={isOpen || undefined}
      aria-rowindex={position + 2}
      onClick={unlessOnBox(() => openJob(job.id, task))}
    >
      <td className="column-select">
        {!isTask && (
          <input
            type="checkbox"
            className="row-box"
            aria-label={`Select ${job.name}`}
            checked={isSelected}
            onChange={({ nativeEvent }) => select(job, !isSelected, (nativeEvent as PointerEvent).shiftKey)}
          />
        )}
      </td>
      <td>
        <div className="name-cell" data-depth={depth} data-task={isTask || undefined}>
          {showsTasks !== undefined && (
            <button
              type="button"
              className="plain-button expander"
              aria-label={`Tasks of ${job.name}`}
              aria-expanded={showsTasks}
              onClick={toggleTasks}
            >
              <Chevron isOpen={showsTasks} />
            </button>
          )}
          <button type="button" className="plain-button job-name" title={job.name}>
            <span className="clipped">{job.name}</span>
            {tasks > 0 && <span className="task-total numeric">×{tasks.toLocaleString()}</span>}
            {job.warnings.length + job.alerts.length > 0 && (
              <TriangleAlert size={13} className="has-warnings" aria-label="has warnings" />
            )}
          </button>
          {job.note && !columns.includes('note') && (
            <span className="has-note" title={job.note}>
              <StickyNote size={13} aria-label="has a note" />
            </span>
          )}
          {job.tags.length > 0 && !columns.includes('tags') && (
            <span className="name-tags" title={job.tags.join(', ')}>
              <Tags tags={job.tags} />
            </span>
          )}
        </div>
      </td>
      {columns.slice(1).map((key) => (
        <td key={key} className={cellClass(key)}>
          {COLUMNS[key].cell(job)}
        </td>
      ))}
    </tr>
  );
});
