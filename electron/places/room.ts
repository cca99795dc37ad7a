// A job's size against the nodes of a queue.
import { formatMegabytes } from '../../shared/format/size.ts';
import { plural } from '../../shared/format/words.ts';
import type { NodeCapacity } from '../../shared/model/capacity.ts';
import { sumsOf } from '../../shared/model/capacity-sums.ts';
import type { Place } from '../../shared/model/places.ts';
import type { Resources } from '../../shared/model/request.ts';
import type { Applicant } from '../schedulers/scheduler.ts';

/** The totals of the job, and how its resources lay them out. */
export type Size = Pick<Applicant, 'cpus' | 'gpus' | 'memoryMb'> & { layout: Resources };

const sum = (amounts: number[]): number => amounts.reduce((a, b) => a + b, 0);
const gpusOn = ({ gpus }: NodeCapacity, which: 'free' | 'total'): number =>
  sum(gpus.map((kind) => kind[which]));

function hasRoom(nodes: NodeCapacity[], { cpus, gpus, layout }: Size): boolean {
  const { cpus: perTask = 1, gpus: perNode = 0, nodes: count } = layout;
  const usable = nodes
    .filter((node) => node.isUp && node.freeCpus >= perTask && gpusOn(node, 'free') >= perNode)
    .toSorted((a, b) => b.freeCpus - a.freeCpus)
    .slice(0, count);
  return (
    usable.length >= (count ?? 1) &&
    sum(usable.map(({ freeCpus }) => freeCpus - (freeCpus % perTask))) >= cpus &&
    sum(usable.map((node) => gpusOn(node, 'free'))) >= gpus
  );
}

export function freeFor(nodes: NodeCapacity[], size: Size): Place['free'] {
  if (nodes.length === 0) return null;
  const { cpus, gpus } = sumsOf(nodes);
  return { cpus, gpus: size.gpus > 0 ? gpus : [], hasRoom: hasRoom(nodes, size) };
}

/** What not even idle nodes could give. Some schedulers accept such a job, and let it wait for ever. */
export function beyondNodes(nodes: NodeCapacity[], { layout: { cpus = 1, gpus = 0 } }: Size): string[] {
  const lacks = (what: string, has: (node: NodeCapacity) => boolean): string[] =>
    nodes.length === 0 || nodes.some(has) ? [] : [`None of its nodes lists ${what}.`];
  return [
    ...lacks(plural(cpus, 'CPU'), (node) => node.cpus >= cpus),
    ...lacks(plural(gpus, 'GPU'), (node) => gpusOn(node, 'total') >= gpus),
  ];
}

export function doubtsAboutNodes(nodes: NodeCapacity[], { memoryMb }: Size): string[] {
  if (nodes.length === 0) return [];
  if (!nodes.some(({ isUp }) => isUp)) return ['None of its nodes is up.'];
  // Some sites count virtual memory.
  return memoryMb && nodes.every((node) => (node.memoryMb ?? Infinity) < memoryMb)
    ? [`None of its nodes lists ${formatMegabytes(memoryMb)} of memory.`]
    : [];
}

export const allHaveGpus = (nodes: NodeCapacity[]): boolean =>
  nodes.length > 0 && nodes.every(({ gpus }) => gpus.length > 0);
