import { SegmentedControl } from '@mantine/core';
import { Settings } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { type Cluster, clusterLabel } from '../../shared/model/cluster.ts';
import { ClusterSummary } from '../clusters/cluster-status.tsx';
import { openClusterDialog } from '../clusters/clusters-store.ts';
import { showView, useNavigation, type View } from '../navigation/navigation-store.ts';
import { IconButton } from '../ui/icon-button.tsx';

const PAGES: { value: View; label: string }[] = [
  { value: 'jobs', label: 'Jobs' },
  { value: 'cluster', label: 'Capacity' },
];

/** `chosen` is undefined when all clusters are shown. */
export function ClusterHeader({
  chosen,
  clusters,
  children,
}: {
  chosen: Cluster | undefined;
  clusters: Cluster[];
  children?: ReactNode;
}): ReactElement {
  const view = useNavigation((state) => state.view);
  return (
    <header className="view-header">
      <div>
        <h1 className="clipped">{chosen ? clusterLabel(chosen.name) : 'All jobs'}</h1>
        <ClusterSummary clusters={clusters} />
      </div>
      {children}
      {chosen?.scheduler.hasQueue && (
        <SegmentedControl
          className="page-switch"
          size="xs"
          aria-label="Page"
          data={PAGES}
          value={view}
          onChange={showView}
        />
      )}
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
