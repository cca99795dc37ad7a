import './capacity.css';
import { Button } from '@mantine/core';
import { useDocumentVisibility } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { CloudOff, Server } from 'lucide-react';
import { type ReactElement, type ReactNode, useEffect } from 'react';
import type { CapacityFigures } from '../../shared/model/capacity.ts';
import { type Cluster, clusterLabel } from '../../shared/model/cluster.ts';
import { Meter } from '../ui/meter.tsx';
import { ClusterNotices } from '../clusters/cluster-status.tsx';
import { useCluster } from '../clusters/clusters-store.ts';
import { ClusterHeader } from '../jobs/cluster-header.tsx';
import { showView, useNavigation } from '../navigation/navigation-store.ts';
import { useAge } from '../ui/clock.ts';
import { FailureNotice } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { type Amount, sumsOf } from '../../shared/model/capacity-sums.ts';
import { NodeTable, QueueTable } from './capacity-tables.tsx';
import { capacityQuery } from './capacity-query.ts';

function Tile({ label, amount }: { label: string; amount: Amount }): ReactElement {
  return (
    <section className="card tile" aria-label={label}>
      <h3 className="muted clipped">{label}</h3>
      <p className="numeric">
        <b>{amount.free.toLocaleString()}</b>{' '}
        <span className="muted">of {amount.total.toLocaleString()}</span>
      </p>
      <Meter share={amount.free / amount.total} />
    </section>
  );
}

function ShareAndLimits({ standing, askedAt }: CapacityFigures): ReactElement {
  const age = useAge(askedAt);
  return (
    <section className="card panel standing" aria-label="Your share and limits">
      <header>
        <h2>Your share and limits</h2>
      </header>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- so that the keyboard can scroll it */}
      <div className="scrolls" tabIndex={0}>
        {standing.length === 0 && (
          <p className="muted">The scheduler tells of no fair share or limit for you.</p>
        )}
        <dl>
          {standing.map(({ label, value }) => (
            <div key={label}>
              <dt className="muted">{label}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      </div>
      <footer className="muted numeric">Asked {age}</footer>
    </section>
  );
}

function Figures({ cluster, value }: { cluster: string; value: CapacityFigures }): ReactElement {
  const { nodes, queues } = value;
  if (nodes.length + queues.length === 0)
    return <Placeholder Icon={Server} text="The scheduler lists no nodes or queues." />;
  const sums = sumsOf(nodes);
  return (
    <div className="capacity scrolls">
      <div className="tiles">
        <Tile label="Nodes up" amount={sums.nodes} />
        <Tile label="Free CPUs" amount={sums.cpus} />
        {sums.gpus.map((gpus) => (
          <Tile key={gpus.type} label={gpus.type ? `Free ${gpus.type} GPUs` : 'Free GPUs'} amount={gpus} />
        ))}
      </div>
      {queues.length + nodes.flatMap((node) => node.queues).length > 0 && (
        <QueueTable cluster={cluster} nodes={nodes} queues={queues} />
      )}
      <div className="capacity-lower">
        <NodeTable nodes={nodes} />
        <ShareAndLimits {...value} />
      </div>
    </div>
  );
}

function ClusterCapacity({ cluster }: { cluster: Cluster }): ReactElement {
  const { data, isFetching, refetch } = useQuery(
    capacityQuery(cluster, useDocumentVisibility() === 'visible'),
  );
  const failure = isFetching ? undefined : data?.failure;
  if (cluster.link !== 'connected')
    return (
      <Placeholder
        Icon={CloudOff}
        title="Not connected"
        text="Nodes and queues are asked for afresh, so they need a connection."
      />
    );
  return (
    <>
      {failure && (
        <FailureNotice
          failure={failure}
          action={
            <Button size="compact-xs" variant="default" onClick={() => void refetch()}>
              Ask again
            </Button>
          }
        />
      )}
      {data?.figures ? (
        <Figures cluster={cluster.name} value={data.figures} />
      ) : (
        !failure && <Placeholder text={`Asking ${clusterLabel(cluster.name)} about its nodes…`} />
      )}
    </>
  );
}

export function CapacityView(): ReactNode {
  const cluster = useCluster(useNavigation((state) => state.cluster));
  const hasCapacity = cluster?.scheduler.hasQueue ?? false;
  // The cluster may be removed while its page is open.
  useEffect(() => {
    if (!hasCapacity) showView('jobs');
  }, [hasCapacity]);
  if (!cluster || !hasCapacity) return null;
  return (
    <div className="view">
      <ClusterHeader chosen={cluster} clusters={[cluster]} />
      <ClusterNotices cluster={cluster} />
      <ClusterCapacity key={cluster.name} cluster={cluster} />
    </div>
  );
}
