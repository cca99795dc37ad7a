import { Autocomplete } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ClipboardEvent, type ReactElement, type ReactNode } from 'react';
import {
  type CapacityFigures,
  type NodeCapacity,
  nodesOf,
  type QueueChoice,
} from '../../shared/model/capacity.ts';
import type { Cluster } from '../../shared/model/cluster.ts';
import { formatDuration } from '../../shared/format/duration.ts';
import { formatMegabytes } from '../../shared/format/size.ts';
import { plural } from '../../shared/format/words.ts';
import { engineQuery, failureOf } from '../engine/queries.ts';
import { inForm } from './draft-store.ts';
import { typeInto, useFillable } from './form-field.ts';
import { openDestination } from './opening.ts';

const isDestination = (text: string): boolean => /^\s*[\w+-]+:\/\//.test(text);

function limitsOf({ closedAs, maxSeconds, maxNodes, maxCpus, maxMemoryMb }: QueueChoice): string {
  const perNode = [maxCpus && plural(maxCpus, 'CPU'), maxMemoryMb && formatMegabytes(maxMemoryMb)].filter(
    Boolean,
  );
  const limits = [
    maxSeconds && formatDuration(maxSeconds),
    maxNodes && plural(maxNodes, 'node'),
    perNode.length > 0 && `${perNode.join(' and ')} per node`,
  ].filter(Boolean);
  return [closedAs && `Starts no jobs: ${closedAs}`, limits.length > 0 && `Up to ${limits.join(', ')}`]
    .filter(Boolean)
    .join(' · ');
}

function freeOn(nodes: NodeCapacity[]): string {
  const share = (noun: string, of: (node: NodeCapacity) => { free: number; total: number }[]): string => {
    const total = nodes.flatMap(of).reduce((sum, part) => sum + part.total, 0);
    const free = nodes
      .flatMap((node) => (node.isUp ? of(node) : []))
      .reduce((sum, part) => sum + part.free, 0);
    return total > 0 ? `${free.toLocaleString('en')} of ${plural(total, noun)}` : '';
  };
  const shares = [
    share('CPU', ({ cpus, freeCpus }) => [{ total: cpus, free: freeCpus }]),
    share('GPU', ({ gpus }) => gpus),
  ];
  return shares.some(Boolean) ? `${shares.filter(Boolean).join(' and ')} free` : '';
}

/** The whole list stays on offer once one of its names is in the field. */
export function matching<Option extends { value: string }>(options: Option[], search: string): Option[] {
  const typed = search.trim().toLowerCase();
  const isChosen = options.some(({ value }) => value.toLowerCase() === typed);
  return options.filter(({ value }) => isChosen || value.toLowerCase().includes(typed));
}

/** Asked when the form opens and on request, never on a timer. */
function useCapacity({ name, link }: Cluster): [figures: CapacityFigures | undefined, lookAgain: () => void] {
  const isConnected = link === 'connected';
  const query = useQuery({ ...engineQuery('clusterCapacity', { cluster: name }), enabled: isConnected });
  const figures = isConnected && !failureOf(query) ? query.data : undefined;
  return [figures, () => void (isConnected && query.refetch())];
}

/** For a scheduler that has no queues to choose among. */
export function FreeInPool({ cluster }: { cluster: Cluster }): ReactNode {
  const free = freeOn(useCapacity(cluster)[0]?.nodes ?? []);
  return free && <p className="wide muted form-hint">{free}</p>;
}

export function QueueField({
  cluster,
  queues: listed,
}: {
  cluster: Cluster;
  queues: QueueChoice[];
}): ReactElement {
  const { scheduler } = cluster;
  const [figures, lookAgain] = useCapacity(cluster);
  // The form's lists are as old as the form.
  const { nodes = [], queues = listed } = figures ?? {};
  const usual = queues.find(({ isDefault }) => isDefault);
  const field = useFillable(scheduler)('queue', usual?.name ?? 'Default');
  const facts = (queue: QueueChoice | undefined, origin?: string): ReactElement[] =>
    [origin, queue && limitsOf(queue), queue && freeOn(nodesOf(nodes, queue.name))].flatMap((fact) =>
      fact ? (
        <span key={fact} className="queue-fact">
          {fact}
        </span>
      ) : (
        []
      ),
    );
  const named = (text: string): QueueChoice | undefined => queues.find((queue) => queue.name === text.trim());
  const chosenFacts = facts(named(field.value.trim() || (field.placeholder ?? '')), field.description);
  const onPaste = (event: ClipboardEvent): void => {
    const text = event.clipboardData.getData('text');
    if (!isDestination(text)) return;
    event.preventDefault();
    void inForm(() => openDestination(text));
  };
  return (
    <Autocomplete
      {...field}
      className="wide"
      label={scheduler.fields.queue}
      description={chosenFacts.length > 0 ? chosenFacts : undefined}
      data={queues.map((queue) => queue.name)}
      filter={({ options, search }) => matching(options as { value: string; label: string }[], search)}
      comboboxProps={{ shadow: 'md' }}
      maxDropdownHeight={320}
      renderOption={({ option: { value } }) => (
        <div>
          <strong className="queue-name">{value}</strong>
          {value === usual?.name && <span className="muted"> default</span>}
          <small className="muted">{facts(named(value))}</small>
        </div>
      )}
      onDropdownOpen={lookAgain}
      onChange={(text) => typeInto('queue', scheduler.family, text)}
      onPaste={onPaste}
      onBlur={() => isDestination(field.value) && void inForm(() => openDestination(field.value))}
    />
  );
}
