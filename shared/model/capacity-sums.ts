import type { NodeCapacity } from './capacity.ts';

export interface Amount {
  free: number;
  total: number;
}

export interface Sums {
  /** `free` are those that take jobs. */
  nodes: Amount;
  cpus: Amount;
  gpus: (Amount & { type: string | null })[];
}

function added(amounts: Amount[]): Amount {
  return amounts.reduce((sum, { free, total }) => ({ free: sum.free + free, total: sum.total + total }), {
    free: 0,
    total: 0,
  });
}

export function sumsOf(nodes: NodeCapacity[]): Sums {
  const byType = Map.groupBy(
    nodes.flatMap(({ gpus }) => gpus),
    ({ type }) => type,
  );
  return {
    nodes: { free: nodes.filter(({ isUp }) => isUp).length, total: nodes.length },
    cpus: added(nodes.map(({ freeCpus, cpus }) => ({ free: freeCpus, total: cpus }))),
    gpus: Array.from(byType, ([type, amounts]) => ({ type, ...added(amounts) })).toSorted(
      (a, b) => b.total - a.total,
    ),
  };
}

export const amountText = ({ free, total }: Amount): string =>
  `${free.toLocaleString()} of ${total.toLocaleString()}`;

export function gpusText(gpus: Sums['gpus']): string {
  return gpus.map((amount) => [amountText(amount), amount.type].filter(Boolean).join(' ')).join(', ');
}
