import './tasks.css';
import { NativeSelect, Pagination, SegmentedControl, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { Ban, Download, GitCompare, Search, SearchX, X } from 'lucide-react';
import { type ReactElement } from 'react';
import { isFinal, type Job, JOB_STATES } from '../../shared/model/job.ts';
import { type TaskFilter, type TaskPage, TASKS_PER_PAGE, type TaskSort } from '../../shared/api/tasks.ts';
import { plural } from '../../shared/format/words.ts';
import { api } from '../engine/engine-store.ts';
import { engineQuery, failureOf, keepPreviousOf, useRefetchOnChange } from '../engine/queries.ts';
import { ActionButton } from '../jobs/job-actions.tsx';
import { showComparison } from '../navigation/navigation-store.ts';
import { confirmFirst } from '../ui/confirm.tsx';
import { IconButton } from '../ui/icon-button.tsx';
import { attempt, FailureNotice } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { saveFile } from '../ui/save-file.ts';
import { STATE_LOOKS } from '../ui/states.ts';
import { TaskGrid } from './task-grid.tsx';
import { TaskTable } from './task-table.tsx';

/** Kept by the details panel, so that it outlasts a look at a task's log. */
export interface TaskQuery extends Pick<TaskFilter, 'state' | 'tasks'> {
  search: string;
  sort?: TaskSort;
  page: number;
  layout: 'Table' | 'Grid';
}

const READ_VALUES_MS = 15_000;

export const ALL_TASKS: TaskQuery = { search: '', page: 1, layout: 'Table' };

interface TasksViewProps {
  job: Job;
  query: TaskQuery;
  setQuery: (query: TaskQuery) => void;
  showLog: (index: number) => void;
}

/** Spaces separate terms, except between quotation marks. */
function termsIn(search: string): string[] {
  return (search.match(/(?:"[^"]*"?|[^\s"])+/g) ?? []).map((term) => term.replaceAll('"', ''));
}

function TaskFilters({
  job,
  query,
  setQuery,
  example,
}: Omit<TasksViewProps, 'showLog'> & { example: string | null }): ReactElement {
  const change = (changed: Partial<TaskQuery>): void => setQuery({ ...query, page: 1, ...changed });
  const states = JOB_STATES.filter((state) => job.taskCounts?.[state] || state === query.state).map(
    (state) => ({
      value: state,
      label: `${STATE_LOOKS[state].label} (${(job.taskCounts?.[state] ?? 0).toLocaleString()})`,
    }),
  );
  return (
    <div className="task-bar">
      <NativeSelect
        size="xs"
        aria-label="Task state"
        data={[{ value: '', label: 'Any state' }, ...states]}
        value={query.state ?? ''}
        onChange={({ currentTarget }) =>
          change({ state: JOB_STATES.find((state) => state === currentTarget.value) })
        }
      />
      <TextInput
        size="xs"
        className="task-search"
        aria-label="Filter by parameter"
        placeholder={example ?? 'Filter by parameter'}
        leftSection={<Search size={13} aria-hidden />}
        disabled={job.origin === 'outside'}
        value={query.search}
        onChange={({ currentTarget }) => change({ search: currentTarget.value })}
      />
      {query.tasks && (
        <ActionButton Icon={X} onClick={() => change({ tasks: undefined })}>
          One cause
        </ActionButton>
      )}
      <SegmentedControl
        size="xs"
        aria-label="Layout"
        data={['Table', 'Grid']}
        value={query.layout}
        onChange={(layout) => setQuery({ ...query, layout })}
      />
    </div>
  );
}

function cancelTasks(id: string, { tasks, count }: TaskPage['live']): void {
  const label = `Cancel ${plural(count, 'task')}`;
  confirmFirst({
    title: `${label}?`,
    text: 'Those that match the filter are stopped, or never start. The job’s other tasks go on.',
    confirmLabel: label,
    action: () => api.cancelTasks({ id, tasks }),
  });
}

export function TasksView({ job, query, setQuery, showLog }: TasksViewProps): ReactElement {
  const { state, tasks, sort, page, layout } = query;
  const [search] = useDebouncedValue(query.search, 150);
  const filter = { state, tasks, where: termsIn(search) };
  const listing = useQuery({
    ...engineQuery('listTasks', { id: job.id, filter, sort, offset: (page - 1) * TASKS_PER_PAGE }),
    ...keepPreviousOf(job.id),
  });
  // Reading the logs of many tasks takes a while, and the list does not wait for it.
  const values = useQuery({
    ...engineQuery('readTaskValues', { id: job.id }),
    refetchInterval: isFinal(job.state) ? false : READ_VALUES_MS,
  });
  useRefetchOnChange(values, job.state);
  useRefetchOnChange(listing, job);
  useRefetchOnChange(listing, values.dataUpdatedAt);
  const failure = failureOf(listing);
  const found = failure ? undefined : listing.data;
  const isFiltered = Boolean(state ?? tasks ?? search.trim());
  const exportCsv = async (): Promise<void> =>
    saveFile(`${job.id}-tasks.csv`, await api.exportTasks({ id: job.id, filter, sort }));
  const List = layout === 'Grid' ? TaskGrid : TaskTable;
  const first = found?.tasks[0]?.cells[0];
  return (
    <>
      <TaskFilters
        job={job}
        query={query}
        setQuery={setQuery}
        example={first ? `Filter, as in ${found.columns[0]}=${first}` : null}
      />
      <div className="task-list">
        {failure && <FailureNotice failure={failure} />}
        {found?.tasks.length === 0 && <Placeholder Icon={SearchX} title="No task matches" />}
        {found && found.tasks.length > 0 && (
          <List
            {...found}
            job={job}
            sort={sort}
            setSort={(next) => setQuery({ ...query, sort: next, page: 1 })}
            showLog={showLog}
          />
        )}
      </div>
      {found && (
        <footer className="task-bar">
          <span className="muted numeric">{plural(found.total, 'task')}</span>
          {(found.total > TASKS_PER_PAGE || page > 1) && (
            <Pagination
              size="xs"
              siblings={0}
              withControls={false}
              total={Math.ceil(found.total / TASKS_PER_PAGE)}
              value={page}
              onChange={(chosen) => setQuery({ ...query, page: chosen })}
            />
          )}
          {isFiltered && found.live.count > 0 && (
            <ActionButton Icon={Ban} onClick={() => cancelTasks(job.id, found.live)}>
              {`Cancel these ${found.live.count.toLocaleString()}`}
            </ActionButton>
          )}
          {found.total > 1 && (
            <ActionButton Icon={GitCompare} onClick={() => showComparison({ ids: [job.id], filter })}>
              Compare
            </ActionButton>
          )}
          <IconButton Icon={Download} label="Export tasks as CSV" onClick={() => attempt(exportCsv())} />
        </footer>
      )}
    </>
  );
}
