import { NativeSelect } from '@mantine/core';
import type { ReactNode } from 'react';
import { clusterLabel } from '../../shared/model/cluster.ts';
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
  // One that has been removed since stays in the list, or it could not be taken off.
  const names = [...new Set([...clusters.map(({ name }) => name), ...(value ? [value] : [])])];
  return (
    (names.length > 1 || value !== undefined) && (
      <NativeSelect
        size="xs"
        aria-label="Cluster"
        data={[
          { value: '', label: 'All clusters' },
          ...names.map((name) => ({ value: name, label: clusterLabel(name) })),
        ]}
        value={value ?? ''}
        onChange={(event) => onChange(event.currentTarget.value || undefined)}
      />
    )
  );
}
