import './history.css';
import { Button, Pill } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { Archive, Download, SearchX } from 'lucide-react';
import { type ReactElement, useMemo } from 'react';
import { api } from '../engine/engine-store.ts';
import { readHistory } from '../../shared/api/read-history.ts';
import type { ColumnKey } from '../../shared/api/dashboard.ts';
import { problem } from '../../shared/model/failure.ts';
import { HISTORY_SORTS, OUTCOMES } from '../../shared/model/history.ts';
import { isFinal } from '../../shared/model/job.ts';
import { plural } from '../../shared/format/words.ts';
import { engineQuery } from '../engine/queries.ts';
import { DisplayMenu } from '../jobs/display-menu.tsx';
import type { Job } from '../../shared/model/job.ts';
import { jobsCsv } from '../../shared/model/job-csv.ts';
import { FilterButton, SearchBox } from '../jobs/job-filters.tsx';
import { jobRow } from '../jobs/job-groups.ts';
import { FILTERS, nextSort } from '../jobs/job-query.ts';
import { JobTable } from '../jobs/job-table.tsx';
import { selectOnly, useJobs } from '../jobs/jobs-store.ts';
import { usePreferences } from '../jobs/preferences-store.ts';
import { WithDetails } from '../job-details/with-details.tsx';
import { attempt, FailureNotice, showFailure } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { saveFile } from '../ui/save-file.ts';
import { ClusterSelect } from './cluster-select.tsx';
import { conditionsOf } from './filter-words.ts';
import { narrowHistory, useHistory } from './history-store.ts';
import { ImportMenu, useImportNote } from './import-menu.tsx';
import { useHistoryPages, useHistoryRevision, useHistoryQuery } from './use-history.ts';

const MOST_EXPORTED = 100_000;
const MOST_SELECTED = 10_000;
// oxfmt-ignore
const USUAL_COLUMNS: ColumnKey[] = [
  'name', 'state', 'ended', 'elapsed', 'cpuEfficiency', 'memoryEfficiency', 'schedulerId', 'cluster', 'reason', 'queue', 'wait', 'account',
];

function requireAtMost(most: number, count: number, done: 'exported' | 'selected'): void {
  if (count <= most) return;
  throw problem(
    'invalid',
    `At most ${plural(most, 'job')} can be ${done} at once.`,
    'Choose a cluster or an outcome, or search.',
  );
}

async function matchingJobs(most: number): Promise<Job[]> {
  const { filter, sort } = useHistory.getState();
  return (await readHistory(api, { filter, sort }, most)).jobs;
}

async function exportAll(count: number): Promise<void> {
  requireAtMost(MOST_EXPORTED, count, 'exported');
  saveFile('history.csv', jobsCsv(await matchingJobs(MOST_EXPORTED)));
}

async function selectAll(count: number, readUpTo: (count: number) => void): Promise<void> {
  requireAtMost(MOST_SELECTED, count, 'selected');
  readUpTo(count);
  selectOnly((await matchingJobs(count)).map(({ id }) => id));
}

function ExportButton({ count }: { count: number }): ReactElement {
  const { mutate, isPending } = useMutation({ mutationFn: exportAll, onError: showFailure });
  return (
    <Button
      size="xs"
      variant="default"
      leftSection={<Download size={13} aria-hidden />}
      loading={isPending}
      disabled={count === 0}
      onClick={() => mutate(count)}
    >
      Export CSV
    </Button>
  );
}

function sorterOf(column: ColumnKey): (() => void) | null {
  const key = HISTORY_SORTS.find((candidate) => candidate === column);
  return key ? () => useHistory.setState(({ sort }) => ({ sort: nextSort(sort, key) })) : null;
}

function NoHistory({ isNarrowed }: { isNarrowed: boolean }): ReactElement {
  return isNarrowed ? (
    <Placeholder Icon={SearchX} title="No job matches">
      <Button size="xs" variant="default" onClick={() => useHistory.setState({ filter: {} })}>
        Clear search and filter
      </Button>
    </Placeholder>
  ) : (
    <Placeholder
      Icon={Archive}
      title="No job has ended yet"
      text="Ended jobs are kept here, with those that a cluster’s accounting remembers."
    />
  );
}

export function HistoryView(): ReactElement {
  const { filter, sort } = useHistory();
  const revision = useHistoryRevision();
  const { pages, failure, more, readUpTo } = useHistoryPages(filter, sort, revision);
  // Counting reads every job, so it waits for the rows, and is not repeated for another outcome or order.
  const counted = { ...(pages?.filter ?? filter), outcome: undefined };
  const { data: counts } = useHistoryQuery(
    engineQuery('countHistory', { filter: counted }),
    revision,
    filter.cluster,
  );
  const chosenColumns = usePreferences((state) => state.historyColumns ?? null);
  const known = useJobs((state) => state.jobs);
  const deletedIds = useJobs((state) => state.deletedIds);
  // The page hears of a change at once, and the list is read again only later.
  const jobs = useMemo(
    () =>
      (pages?.jobs ?? [])
        .map((job) => known.get(job.id) ?? job)
        .filter(({ id, state }) => isFinal(state) && !deletedIds.has(id)),
    [pages, known, deletedIds],
  );
  const rows = useMemo(() => jobs.map(jobRow), [jobs]);
  const total = counts ? counts.succeeded + counts.problems + counts.cancelled : undefined;
  const count = (filter.outcome ? counts?.[filter.outcome] : total) ?? jobs.length;
  const conditions = conditionsOf(filter);
  const importNote = useImportNote();
  return (
    <div className="view">
      <header className="view-header">
        <div>
          <h1>History</h1>
          <p className="muted clipped sentence">{importNote ?? 'Every ended job, kept on this computer'}</p>
        </div>
        <ClusterSelect value={filter.cluster} onChange={(cluster) => narrowHistory({ cluster })} />
        <DisplayMenu table="historyColumns" defaultColumns={USUAL_COLUMNS} />
        <ImportMenu />
        <ExportButton count={count} />
      </header>
      {failure && <FailureNotice failure={failure} />}
      <div className="job-filters">
        <FilterButton
          label="All"
          count={total}
          isChosen={!filter.outcome}
          onClick={() => narrowHistory({ outcome: undefined })}
        />
        {OUTCOMES.map((outcome) => (
          <FilterButton
            key={outcome}
            label={FILTERS[outcome].label}
            count={counts?.[outcome]}
            isChosen={filter.outcome === outcome}
            onClick={() => narrowHistory({ outcome })}
          />
        ))}
        <SearchBox
          label="Search history"
          value={filter.search ?? ''}
          onChange={(search) => narrowHistory({ search })}
        />
      </div>
      {conditions.length > 0 && (
        <Pill.Group className="conditions">
          {conditions.map(({ text, without }) => (
            <Pill
              key={text}
              withRemoveButton
              removeButtonProps={{ 'aria-label': `Remove: ${text}`, 'aria-hidden': false, tabIndex: 0 }}
              onRemove={() => narrowHistory(without)}
            >
              {text}
            </Pill>
          ))}
        </Pill.Group>
      )}
      <WithDetails>
        <JobTable
          label="History"
          jobs={jobs}
          rows={rows}
          chosenColumns={chosenColumns}
          defaultColumns={USUAL_COLUMNS}
          sort={sort}
          sorterOf={sorterOf}
          queryKey={pages?.key ?? ''}
          onNearEnd={jobs.length < count ? more : undefined}
          selectAll={jobs.length < count ? () => attempt(selectAll(count, readUpTo)) : undefined}
          empty={
            pages ? (
              <NoHistory
                isNarrowed={
                  conditions.length > 0 || Boolean(filter.search || filter.outcome || filter.cluster)
                }
              />
            ) : (
              !failure && <Placeholder />
            )
          }
          footer={
            jobs.length < count
              ? `${jobs.length.toLocaleString()} of ${plural(count, 'job')}; ${pages?.isAtEnd ? 'the others ended since this list was read' : 'scroll for more'}`
              : plural(jobs.length, 'job')
          }
        />
      </WithDetails>
    </div>
  );
}
