import './capacity.css';
import { Button } from '@mantine/core';
import { CloudOff, Server } from 'lucide-react';
import type { ReactElement } from 'react';
import type { Capacity } from '../../shared/capacity.ts';
import { type Cluster, clusterLabel } from '../../shared/cluster.ts';
import { Meter } from '../charts/meter.tsx';
import { ClusterNotices } from '../clusters/cluster-status.tsx';
import { useCluster } from '../clusters/clusters-store.ts';
import { ClusterHeader } from '../jobs/cluster-header.tsx';
import { JobsView } from '../jobs/jobs-view.tsx';
import { useNavigation } from '../shell/navigation-store.ts';
import { useAge } from '../ui/clock.ts';
import { FailureNotice } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { type Amount, sumsOf } from './capacity-sums.ts';
import { NodeTable, QueueTable } from './capacity-tables.tsx';
import { type CapacityFigures, useCapacity } from './use-capacity.ts';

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

function Standing({ standing, askedAt }: Pick<Capacity, 'standing'> & { askedAt: string }): ReactElement {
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
        <Standing {...value} />
      </div>
    </div>
  );
}

function Answered({ cluster }: { cluster: Cluster }): ReactElement {
  const { value, failure, ask } = useCapacity(cluster);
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
            <Button size="compact-xs" variant="default" onClick={ask}>
              Ask again
            </Button>
          }
        />
      )}
      {value ? (
        <Figures cluster={cluster.name} value={value} />
      ) : (
        !failure && <Placeholder text={`Asking ${clusterLabel(cluster.name)} about its nodes…`} />
      )}
    </>
  );
}

export function CapacityView(): ReactElement {
  const cluster = useCluster(useNavigation((state) => state.cluster));
  if (!cluster?.scheduler.hasQueue) return <JobsView />;
  return (
    <div className="view">
      <ClusterHeader chosen={cluster} clusters={[cluster]} />
      <ClusterNotices cluster={cluster} />
      <Answered key={cluster.name} cluster={cluster} />
    </div>
  );
}
