import './jobs.css';
import { Button } from '@mantine/core';
import { RefreshCw, SearchX, Settings, X } from 'lucide-react';
import { type ReactElement, useDeferredValue, useMemo } from 'react';
import { type Cluster, clusterLabel } from '../../shared/cluster.ts';
import type { Job } from '../../shared/job.ts';
import { ClusterNotices, ClusterSummary } from '../clusters/cluster-status.tsx';
import { openClusterDialog, useCluster, useClusters } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { DetailsPanel } from '../job-details/details-panel.tsx';
import { useNavigation } from '../shell/navigation-store.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { attempt } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { JobActions } from './job-actions.tsx';
import { JobFilters } from './job-filters.tsx';
import { FILTERS, searchJobs, sortJobs } from './job-query.ts';
import { JobTable } from './job-table.tsx';
import { clearFilters, selectOnly, useJobs } from './jobs-store.ts';
import { NoJobs } from './no-jobs.tsx';
import { WalltimeChart } from './walltime-chart.tsx';

function Header({ chosen, clusters }: { chosen: Cluster | undefined; clusters: Cluster[] }): ReactElement {
  const isChecking = clusters.some(({ checking }) => checking);
  return (
    <header className="view-header">
      <div>
        <h1>{chosen ? clusterLabel(chosen.name) : 'All jobs'}</h1>
        <ClusterSummary clusters={clusters} />
      </div>
      <Button
        size="xs"
        variant="default"
        leftSection={<RefreshCw size={13} className={isChecking ? 'spins' : undefined} aria-hidden />}
        onClick={() => attempt(api.refresh({ cluster: chosen?.name }))}
      >
        Refresh
      </Button>
      {chosen && (
        <IconButton
          framed
          Icon={Settings}
          label="Cluster settings"
          onClick={() => openClusterDialog(chosen)}
        />
      )}
    </header>
  );
}

function TableCard({ jobs, showCluster }: { jobs: Job[]; showCluster: boolean }): ReactElement {
  const selectedIds = useJobs((state) => state.selectedIds);
  // Only what is on screen can be acted on.
  const selected = jobs.filter(({ id }) => selectedIds.has(id));
  return (
    <div className="card">
      {jobs.length > 0 ? (
        <JobTable jobs={jobs} selectedCount={selected.length} showCluster={showCluster} />
      ) : (
        <Placeholder Icon={SearchX} title="No job matches">
          <Button size="xs" variant="default" onClick={clearFilters}>
            Clear search and filter
          </Button>
        </Placeholder>
      )}
      {selected.length > 0 && (
        <div className="selection-bar" role="toolbar" aria-label="Selected jobs">
          <IconButton Icon={X} label="Clear selection" onClick={() => selectOnly([])} />
          <b className="numeric">{selected.length.toLocaleString()} selected</b>
          <JobActions jobs={selected} />
        </div>
      )}
    </div>
  );
}

function useClusterJobs(chosen: string | undefined): Job[] {
  const jobs = useJobs((state) => state.jobs);
  // The jobs of a removed cluster go with it.
  const names = useClusters(({ clusters }) => chosen ?? clusters.map(({ name }) => name).join('\n'));
  return useMemo(() => {
    const shown = new Set(names.split('\n'));
    return [...jobs.values()].filter(({ cluster }) => shown.has(cluster));
  }, [jobs, names]);
}

export function JobsView(): ReactElement {
  const { cluster: name, openJobId } = useNavigation();
  const chosen = useCluster(name);
  const allClusters = useClusters((state) => state.clusters);
  const clusters = chosen ? [chosen] : allClusters;
  const jobs = useClusterJobs(chosen?.name);
  const filter = useJobs((state) => state.filter);
  const sort = useJobs((state) => state.sort);
  const search = useDeferredValue(useJobs((state) => state.search));
  const found = useMemo(() => searchJobs(jobs, search), [jobs, search]);
  const shown = useMemo(() => sortJobs(found.filter(FILTERS[filter].test), sort), [found, filter, sort]);
  const open = jobs.find(({ id }) => id === openJobId);
  return (
    <div className="view">
      <Header chosen={chosen} clusters={clusters} />
      {clusters.map((cluster) => (
        <ClusterNotices key={cluster.name} cluster={cluster} />
      ))}
      {jobs.length === 0 ? (
        <div className="card view">
          <NoJobs cluster={chosen} />
        </div>
      ) : (
        <>
          <JobFilters jobs={found} />
          <div className="jobs-body" data-details={open ? '' : undefined}>
            <TableCard jobs={shown} showCluster={clusters.length > 1} />
            {open ? <DetailsPanel key={open.id} job={open} /> : <WalltimeChart jobs={shown} />}
          </div>
        </>
      )}
    </div>
  );
}
