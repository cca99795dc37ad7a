import './job-list.css';
import { ActionIcon, Button, Menu } from '@mantine/core';
import { useDebouncedValue, useViewportSize } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { Combine, Download, Ellipsis, Group, RefreshCw, SearchX, Users } from 'lucide-react';
import { type ReactElement, useCallback, useMemo } from 'react';
import { useShallow } from 'zustand/shallow';
import { searchJobs } from '../../shared/model/job-search.ts';
import { type Cluster, clusterLabel } from '../../shared/model/cluster.ts';
import type { ColumnKey } from '../../shared/api/dashboard.ts';
import type { Job, Task } from '../../shared/model/job.ts';
import { titleOf } from '../../shared/model/pipeline.ts';
import { plural } from '../../shared/format/words.ts';
import { ClusterNotices } from '../clusters/cluster-status.tsx';
import { useCluster, useClusters } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { keepPreviousOf, useRefetchOnChange } from '../engine/queries.ts';
import { showHistory } from '../history/history-store.ts';
import { useNavigation } from '../navigation/navigation-store.ts';
import { useMembership } from '../pipelines/membership.ts';
import { cancelWithRuns, setGrouped } from '../pipelines/pipeline-actions.ts';
import { PipelinePanel } from '../pipelines/pipeline-panel.tsx';
import { foldPipelines, withPipelinesFound } from '../pipelines/pipeline-rows.tsx';
import { usePipelines } from '../pipelines/pipelines-store.ts';
import { attempt } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { saveFile } from '../ui/save-file.ts';
import { ClusterHeader } from '../jobs/cluster-header.tsx';
import { openDialog } from '../jobs/dialog-store.ts';
import { DisplayMenu } from '../jobs/display-menu.tsx';
import { WiderCancelContext } from '../jobs/job-actions.tsx';
import { widthOf } from '../jobs/job-columns.tsx';
import { jobsCsv } from '../../shared/model/job-csv.ts';
import { JobFilters } from '../jobs/job-filters.tsx';
import { rowsOf } from '../jobs/job-groups.ts';
import { FILTERS, sortJobs } from '../jobs/job-query.ts';
import { JobTable } from '../jobs/job-table.tsx';
import { clearFilters, sortBy, useJobs, useRecentJobs } from '../jobs/jobs-store.ts';
import { NoJobs } from './no-jobs.tsx';
import { usePreferences } from '../jobs/preferences-store.ts';
import { SavedViews } from './saved-views.tsx';
import { WalltimeChart } from './walltime-chart.tsx';
import { WithDetails } from '../job-details/with-details.tsx';

// oxfmt-ignore
const USUAL_COLUMNS: ColumnKey[] = ['name', 'state', 'schedulerId', 'reason', 'elapsed', 'cluster', 'submitted', 'queue'];
const USUAL_ON_ONE_CLUSTER = USUAL_COLUMNS.filter((key) => key !== 'cluster');
const SIDEBAR_AND_CHART_WIDTH = 640;
const CHART_DELAY_MS = 250;
const NO_TASKS = new Map<string, Task[]>();

function MoreMenu({ clusters, shown }: { clusters: Cluster[]; shown: Job[] }): ReactElement {
  const queued = clusters.filter(({ scheduler }) => scheduler.hasQueue);
  const ungrouped = [...usePipelines((state) => state.pipelines).values()].filter(
    ({ isGrouped, cluster }) => !isGrouped && clusters.some(({ name }) => name === cluster),
  );
  return (
    <Menu position="bottom-end" shadow="md" withInitialFocusPlaceholder={false}>
      <Menu.Target>
        <ActionIcon variant="default" size={30} aria-label="More">
          <Ellipsis size={15} aria-hidden />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item
          leftSection={<Download size={14} aria-hidden />}
          onClick={() => saveFile('jobs.csv', jobsCsv(shown))}
        >
          Export {plural(shown.length, 'job')} as CSV
        </Menu.Item>
        {queued[0] && (
          <Menu.Item
            leftSection={<Combine size={14} aria-hidden />}
            onClick={() => openDialog({ kind: 'follow', cluster: queued[0]!.name })}
          >
            Follow jobs as one…
          </Menu.Item>
        )}
        {ungrouped.map((pipeline) => (
          <Menu.Item
            key={pipeline.id}
            leftSection={<Group size={14} aria-hidden />}
            onClick={() => attempt(setGrouped(pipeline, true))}
          >
            Group {titleOf(pipeline)} again
          </Menu.Item>
        ))}
        {queued.map(({ name }) => (
          <Menu.Item
            key={name}
            leftSection={<Users size={14} aria-hidden />}
            onClick={() => openDialog({ kind: 'others', cluster: name, queue: null })}
          >
            Other users’ jobs on {clusterLabel(name)}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

/** Asked again whenever one of the opened arrays changes. */
function useTasksOfOpenArrays(): ReadonlyMap<string, Task[]> {
  const arrays = useJobs(
    useShallow(({ jobs, openGroups }) => [...openGroups].flatMap((key) => jobs.get(key) ?? [])),
  );
  const ids = arrays.map(({ id }) => id);
  const query = useQuery({
    queryKey: ['tasksOfArrays', ids],
    queryFn: async () => {
      const shown = await Promise.all(ids.map((id) => api.showJob({ id })));
      return new Map(shown.map(({ id, tasks }) => [id, tasks]));
    },
    ...keepPreviousOf(),
  });
  useRefetchOnChange(query, arrays);
  return query.data ?? NO_TASKS;
}

export function JobsView(): ReactElement {
  const chosen = useCluster(useNavigation((state) => state.cluster));
  const hasDetails = useNavigation(({ openJobId }) => openJobId !== null);
  const allClusters = useClusters((state) => state.clusters);
  const clusters = chosen ? [chosen] : allClusters;
  const jobs = useRecentJobs(chosen?.name);
  const filter = useJobs((state) => state.filter);
  const sort = useJobs((state) => state.sort);
  const openGroups = useJobs((state) => state.openGroups);
  const search = useJobs((state) => state.search);
  const grouping = usePreferences((state) => state.grouping ?? 'none');
  const chosenColumns = usePreferences((state) => state.jobColumns ?? null);
  const tasks = useTasksOfOpenArrays();

  const pipelines = usePipelines((state) => state.pipelines);
  const openPipeline = pipelines.get(usePipelines((state) => state.openId) ?? '');
  const members = useMembership();

  const sorted = useMemo(() => sortJobs(jobs, sort), [jobs, sort]);
  const found = useMemo(
    () => withPipelinesFound(sorted, searchJobs(sorted, search), members, search),
    [sorted, search, members],
  );
  const shown = useMemo(() => found.filter(FILTERS[filter].test), [found, filter]);
  const rows = useMemo(
    () => foldPipelines(shown, members, openGroups, (others) => rowsOf(others, grouping, openGroups, tasks)),
    [shown, members, grouping, openGroups, tasks],
  );
  const widerCancel = useCallback(
    (selected: Job[]) => cancelWithRuns(selected, shown, members),
    [shown, members],
  );
  // The chart takes longer to draw than the rows, so it follows them.
  const [charted] = useDebouncedValue(shown, CHART_DELAY_MS);
  const usualColumns = clusters.length > 1 ? USUAL_COLUMNS : USUAL_ON_ONE_CLUSTER;
  const leastWidth = chosenColumns ? widthOf(chosenColumns) + SIDEBAR_AND_CHART_WIDTH : 0;
  const hasRoomForChart = useViewportSize().width >= leastWidth;
  const lookFurther = (): void => showHistory({ cluster: chosen?.name, search });
  const isChecking = clusters.some(({ checking }) => checking);
  return (
    <div className="view">
      <ClusterHeader chosen={chosen} clusters={clusters}>
        {jobs.length > 0 && <SavedViews />}
        {jobs.length > 0 && <DisplayMenu table="jobColumns" defaultColumns={usualColumns} />}
        <Button
          size="xs"
          variant="default"
          leftSection={<RefreshCw size={13} className={isChecking ? 'spins' : undefined} aria-hidden />}
          onClick={() => attempt(api.refresh({ cluster: chosen?.name }))}
        >
          Refresh
        </Button>
        <MoreMenu clusters={clusters} shown={shown} />
      </ClusterHeader>
      <div className="cluster-notices">
        {clusters.map((cluster) => (
          <ClusterNotices key={cluster.name} cluster={cluster} />
        ))}
      </div>
      {jobs.length === 0 && !hasDetails ? (
        <div className="card view">
          <NoJobs cluster={chosen} />
        </div>
      ) : (
        <WiderCancelContext value={widerCancel}>
          <JobFilters jobs={found} />
          <WithDetails
            aside={
              openPipeline?.isGrouped ? (
                <PipelinePanel key={openPipeline.id} pipeline={openPipeline} />
              ) : (
                hasRoomForChart && <WalltimeChart jobs={charted} />
              )
            }
          >
            <JobTable
              label="Jobs"
              jobs={shown}
              rows={rows}
              chosenColumns={chosenColumns}
              defaultColumns={usualColumns}
              sort={sort}
              sorterOf={(key) => () => sortBy(key)}
              queryKey={JSON.stringify([chosen?.name, filter, search, sort, grouping])}
              empty={
                <Placeholder Icon={SearchX} title="No job matches">
                  <Button size="xs" variant="default" onClick={clearFilters}>
                    Clear search and filter
                  </Button>
                </Placeholder>
              }
              footer={
                <>
                  <span className="clipped">{plural(shown.length, 'job')}, live or recently ended</span>
                  <button type="button" className="plain-button text-link" onClick={lookFurther}>
                    {search ? 'Search all of history' : 'Older jobs'}
                  </button>
                </>
              }
            />
          </WithDetails>
        </WiderCancelContext>
      )}
    </div>
  );
}
