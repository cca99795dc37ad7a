import { Check, CircleOff, Users } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import {
  type NodeCapacity,
  type QueueChoice,
  queueState,
  queuesWithNodes,
} from '../../shared/model/capacity.ts';
import { formatDuration } from '../../shared/format/duration.ts';
import { searchWords } from '../../shared/model/job-search.ts';
import { formatMegabytes } from '../../shared/format/size.ts';
import { Meter } from '../ui/meter.tsx';
import { openDialog } from '../jobs/dialog-store.ts';
import { SearchBox } from '../jobs/job-filters.tsx';
import { FILTERS } from '../jobs/job-query.ts';
import { useRecentJobs } from '../jobs/jobs-store.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { VirtualTable } from '../ui/virtual-table.tsx';
import { type Amount, amountText, gpusText, sumsOf } from '../../shared/model/capacity-sums.ts';

function Free({ amount }: { amount: Amount }): ReactElement {
  return (
    <td className="numeric">
      <div className="free-amount">
        <Meter share={amount.free / amount.total} />
        {amountText(amount)}
      </div>
    </td>
  );
}

export function QueueTable({
  cluster,
  nodes,
  queues,
}: {
  cluster: string;
  nodes: NodeCapacity[];
  queues: QueueChoice[];
}): ReactElement {
  const mine = useRecentJobs(cluster);
  const rows = queuesWithNodes({ nodes, queues }).map(({ name, choice, nodes: own }): ReactElement => {
    const { isDefault, maxSeconds } = choice ?? {};
    const sums = sumsOf(own);
    const yours = (['running', 'pending'] as const).flatMap((filter) => {
      const count = mine.filter(
        (job) => job.queue?.split(',').includes(name) && FILTERS[filter].test(job),
      ).length;
      return count > 0 ? `${count.toLocaleString()} ${filter}` : [];
    });
    const hasNodes = sums.nodes.total > 0;
    return (
      <tr key={name}>
        <td title={name}>
          <b>{name}</b> {isDefault && <span className="tag">default</span>}
          {choice && !choice.isOpen && <span className="tag">{queueState(choice)}</span>}
        </td>
        <td className="numeric">{hasNodes && amountText(sums.nodes)}</td>
        {hasNodes ? <Free amount={sums.cpus} /> : <td className="muted">Not tied to nodes</td>}
        <td className="numeric" title={gpusText(sums.gpus)}>
          {gpusText(sums.gpus)}
        </td>
        <td className="numeric">
          {maxSeconds ? formatDuration(maxSeconds) : <span className="muted">–</span>}
        </td>
        <td className="numeric" title={yours.join(', ')}>
          {yours.join(', ')}
        </td>
        <td className="row-action">
          <IconButton
            Icon={Users}
            label={`Other users’ jobs in ${name}`}
            onClick={() => openDialog({ kind: 'others', cluster, queue: name })}
          />
        </td>
      </tr>
    );
  });
  return (
    <section className="card queues read-only" aria-label="Queues">
      <div className="scrolls">
        <table className="data-table" aria-label="Queues">
          <thead>
            <tr>
              <th>Queue</th>
              <th style={{ width: '11%' }}>Nodes up</th>
              <th style={{ width: '21%' }}>Free CPUs</th>
              <th>Free GPUs</th>
              <th style={{ width: '10%' }}>Longest</th>
              <th>Your jobs</th>
              <th style={{ width: 60 }}>Others</th>
            </tr>
          </thead>
          <tbody>{rows}</tbody>
        </table>
      </div>
    </section>
  );
}

function NodeState({ isUp, text }: { isUp: boolean; text: string }): ReactElement {
  return (
    <span className="state-count" data-tone={isUp ? 'good' : 'warn'}>
      {isUp ? (
        <Check size={12} strokeWidth={2.6} aria-label="up" />
      ) : (
        <CircleOff size={12} strokeWidth={2.6} aria-label="takes no jobs" />
      )}
      {text}
    </span>
  );
}

function nodeRow({ name, isUp, state, cpus, freeCpus, memoryMb, gpus, queues }: NodeCapacity): ReactElement {
  return (
    <tr key={name}>
      <td title={`${name}, in ${queues.join(', ') || 'no queue'}`}>
        <b>{name}</b>
      </td>
      <td title={state}>
        <NodeState isUp={isUp} text={state} />
      </td>
      <Free amount={{ free: freeCpus, total: cpus }} />
      <td className="numeric" title={gpusText(gpus)}>
        {gpusText(gpus)}
      </td>
      <td className="numeric right">{memoryMb !== null && formatMegabytes(memoryMb)}</td>
    </tr>
  );
}

const NODE_HEADER = (
  <>
    <th>Node</th>
    <th>State</th>
    <th style={{ width: '25%' }}>Free CPUs</th>
    <th style={{ width: '22%' }}>Free GPUs</th>
    <th className="right" style={{ width: 84 }}>
      Memory
    </th>
  </>
);

export function NodeTable({ nodes }: { nodes: NodeCapacity[] }): ReactElement {
  const [search, setSearch] = useState('');
  const words = searchWords(search);
  const found = nodes.filter(({ name, state, queues, gpus }) => {
    const text = [name, state, ...queues, ...gpus.map(({ type }) => type ?? 'gpu')].join('\n').toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const states = [...Map.groupBy(nodes, ({ state }) => state)].toSorted(
    ([, a], [, b]) => b.length - a.length,
  );
  return (
    <section className="card panel nodes" aria-label="Nodes">
      <header>
        <div>
          <h2>Nodes</h2>
          <p className="numeric">
            {states.map(([state, group]) => (
              <NodeState
                key={state}
                isUp={group[0]!.isUp}
                text={`${group.length.toLocaleString()} ${state}`}
              />
            ))}
          </p>
        </div>
        <SearchBox
          label="Search nodes"
          placeholder="Name, state, queue…"
          value={search}
          onChange={setSearch}
        />
      </header>
      <VirtualTable
        label="Nodes"
        className="read-only"
        header={NODE_HEADER}
        rows={found}
        renderRow={nodeRow}
        scrollKey={search}
        isFocusable
      />
    </section>
  );
}
