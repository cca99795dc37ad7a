import './cluster-status.css';
import { Button } from '@mantine/core';
import type { ReactElement } from 'react';
import { type Cluster, clusterLabel } from '../../shared/model/cluster.ts';
import { plural } from '../../shared/format/words.ts';
import { api } from '../engine/engine-store.ts';
import { useAge } from '../ui/clock.ts';
import { attempt, Notice, WithCode } from '../ui/notice.tsx';

function describeCluster({ scheduler, settings, host }: Cluster): string {
  const { connection, maxActiveJobs } = settings;
  const kind = scheduler.hasQueue
    ? `${scheduler.label} ${host?.schedulerVersion ?? ''}`
    : `Plain processes in ${plural(maxActiveJobs ?? host?.cpus ?? 1, 'slot')}`;
  return connection.kind === 'ssh' ? `${kind} · ${host?.user}@${connection.host}` : kind;
}

/** Says how old the states on screen are: as old as the least recently checked cluster. */
export function ClusterSummary({ clusters }: { clusters: Cluster[] }): ReactElement {
  const polled = clusters.filter(({ scheduler }) => scheduler.hasQueue);
  const age = useAge(polled.flatMap(({ checkedAt }) => checkedAt ?? []).toSorted()[0] ?? null);
  const parts = [
    clusters.length === 1 ? describeCluster(clusters[0]!) : plural(clusters.length, 'cluster'),
    age && `checked ${age}`,
    clusters.some(({ link }) => link === 'connecting') && 'connecting…',
    clusters.length === 1 && polled[0]?.settings.pollSeconds === null && 'polled only when you ask',
  ];
  return <p className="muted clipped numeric">{parts.filter(Boolean).join(' · ')}</p>;
}

export function ClusterNotices({ cluster }: { cluster: Cluster }): ReactElement {
  const { name, error, link, checkedAt, checking, warnings } = cluster;
  const age = useAge(checkedAt);
  const retry = (
    <Button
      size="xs"
      variant={link === 'signed-out' ? 'filled' : 'default'}
      loading={link === 'connecting' || checking}
      onClick={() => attempt(api.refresh({ cluster: name }))}
    >
      {link === 'signed-out' && cluster.settings.connection.kind === 'ssh' ? 'Sign in' : 'Try now'}
    </Button>
  );
  return (
    <>
      {error && (
        <Notice
          tone="warn"
          title={
            age
              ? `${clusterLabel(name)} is stale: last checked ${age === 'just now' ? 'a moment ago' : age}`
              : `${clusterLabel(name)} has not been checked yet`
          }
          action={retry}
          isCompact
        >
          <WithCode text={`${error.message} ${error.nextStep}`} />
        </Notice>
      )}
      {warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          <b>{clusterLabel(name)}:</b> <WithCode text={warning} />
        </Notice>
      ))}
    </>
  );
}
