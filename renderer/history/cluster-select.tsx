import { NativeSelect } from '@mantine/core';
import type { ReactNode } from 'react';
import { clusterLabel } from '../../shared/cluster.ts';
import { useClusters } from '../clusters/clusters-store.ts';

/** Undefined stands for all clusters. */
export function ClusterSelect({
  value,
  onChange,
}: {
  value: string | undefined;
  onChange: (cluster: string | undefined) => void;
}): ReactNode {
  const clusters = useClusters((state) => state.clusters);
  return (
    (clusters.length > 1 || value !== undefined) && (
      <NativeSelect
        size="xs"
        aria-label="Cluster"
        data={[
          { value: '', label: 'All clusters' },
          ...clusters.map(({ name }) => ({ value: name, label: clusterLabel(name) })),
        ]}
        value={value ?? ''}
        onChange={(event) => onChange(event.currentTarget.value || undefined)}
      />
    )
  );
}
