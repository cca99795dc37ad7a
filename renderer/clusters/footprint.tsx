import { Button, Group } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactElement } from 'react';
import { describeFootprint } from '../../shared/api/clusters.ts';
import { api } from '../engine/engine-store.ts';
import { engineQuery, failureOf } from '../engine/queries.ts';
import { confirmFirst } from '../ui/confirm.tsx';

function clear(cluster: string, measure: () => Promise<unknown>): void {
  confirmFirst({
    title: 'Clear the folders of ended jobs?',
    text: 'The jobs stay in your history, and no file in a working folder is touched. The copies of their logs are lost, as are the logs of jobs that ran without a scheduler.',
    confirmLabel: 'Clear folders',
    action: () => api.clearJobFolders({ cluster }).then(() => measure()),
  });
}

/** Measured only on request, as that reads every job's folder. */
export function FootprintLine({ cluster }: { cluster: string }): ReactElement {
  const query = useQuery({ ...engineQuery('clusterFootprint', { cluster }), enabled: false });
  const { data, isFetching, refetch } = query;
  const text =
    failureOf(query)?.message ??
    (data ? describeFootprint(data) : 'Job folders take up disk space on the cluster.');
  return (
    <Group justify="space-between" wrap="nowrap">
      <span className="muted">{text}</span>
      <Button
        size="compact-sm"
        variant="default"
        flex="none"
        loading={isFetching}
        onClick={() => (data ? clear(cluster, refetch) : void refetch())}
      >
        {data ? 'Clear…' : 'Measure'}
      </Button>
    </Group>
  );
}
