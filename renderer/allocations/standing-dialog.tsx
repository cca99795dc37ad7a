import './allocations.css';
import { Button, Modal, NativeSelect, SegmentedControl } from '@mantine/core';
import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactElement } from 'react';
import { type Cluster, clusterLabel } from '../../shared/model/cluster.ts';
import { useCluster, useClusters } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { failureOf } from '../engine/queries.ts';
import { useAge } from '../ui/clock.ts';
import { useIsConfirming } from '../ui/confirm.tsx';
import { FailureNotice, showFailure } from '../ui/notice.tsx';
import { DiskPage } from './disk-page.tsx';
import { HoursPage } from './hours-page.tsx';
import { askAgain, showStanding, type StandingPage, useStandingDialog, useStandings } from './standing.ts';

const PAGES = [
  { value: 'hours', label: 'Hours' },
  { value: 'disk', label: 'Disk' },
];

function Pages({ cluster, page }: { cluster: Cluster; page: StandingPage }): ReactElement {
  const { name, link } = cluster;
  const clusters = useClusters((state) => state.clusters);
  const { hours, disk } = useStandings([cluster])[0]!;
  const asking = useQuery({
    queryKey: ['askStanding', name, link === 'connected'],
    queryFn: () => askAgain(name, 'recent').then(() => null),
  });
  const askingAgain = useMutation({
    mutationFn: () => api.signIn({ cluster: name }).then(() => askAgain(name, 'now')),
    onError: showFailure,
  });
  const report = page === 'hours' ? hours : disk;
  const age = useAge(report?.checkedAt ?? null);
  const failure = failureOf(asking) ?? report?.error;
  return (
    <div className="standing">
      <div className="standing-bar">
        <NativeSelect
          size="xs"
          aria-label="Cluster"
          data={clusters.map((other) => ({ value: other.name, label: clusterLabel(other.name) }))}
          value={name}
          onChange={({ currentTarget }) => showStanding(currentTarget.value, page)}
        />
        <SegmentedControl
          className="page-switch"
          size="xs"
          aria-label="Subject"
          data={PAGES}
          value={page}
          onChange={(value) => showStanding(name, value as StandingPage)}
        />
        <span className="muted numeric">{age && `Read ${age}`}</span>
        <Button
          size="xs"
          variant="default"
          loading={asking.isFetching || askingAgain.isPending || link === 'connecting'}
          onClick={() => askingAgain.mutate()}
        >
          {link === 'connected' ? 'Read again' : 'Connect and read'}
        </Button>
      </div>
      {failure && <FailureNotice failure={failure} />}
      {page === 'hours' ? hours && <HoursPage report={hours} /> : disk && <DiskPage report={disk} />}
    </div>
  );
}

export function StandingDialog(): ReactElement | null {
  const { cluster: name, page } = useStandingDialog();
  const cluster = useCluster(name);
  const isConfirming = useIsConfirming();
  if (!cluster) return null;
  return (
    <Modal
      opened
      size={720}
      title="Allocations and disk"
      closeOnEscape={!isConfirming}
      onClose={() => useStandingDialog.setState({ cluster: null })}
    >
      <Pages key={cluster.name} cluster={cluster} page={page} />
    </Modal>
  );
}
