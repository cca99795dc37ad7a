// Which of the resources that a waiting job asks for are in short supply.
import { formatMegabytes } from '../../../shared/format/size.ts';
import { plural } from '../../../shared/format/words.ts';
import { taggedRecords } from './commands.ts';
import { gpusIn } from './gres.ts';
import { resourcesOf } from './values.ts';

export const NODE_COLUMNS = ['NodeList', 'CPUsState', 'Memory', 'AllocMem', 'Gres', 'GresUsed'] as const;

const countGpus = (gres: string): number => gpusIn(gres).reduce((sum, { count }) => sum + count, 0);

/** Reads the `size` and `node` lines of why-waiting.sh. It names only what certainly falls short. */
export function shortages(stdout: string, partition: string): string[] {
  const tres = taggedRecords(stdout, 'size', ['tres'])[0]?.tres ?? '';
  const { cpus, memoryMb, gpus } = resourcesOf(tres);
  const nodeCount = Number(/(?:^|,)node=(\d+)/.exec(tres)?.[1]) || 1;
  // sinfo gives a row for each partition that a node is in.
  const nodes = [
    ...new Map(taggedRecords(stdout, 'node', NODE_COLUMNS).map((node) => [node.NodeList, node])).values(),
  ];
  if (nodes.length === 0) return [];
  const sum = (amounts: number[]): number => amounts.reduce((a, b) => a + b, 0);
  const freeGpus = sum(nodes.map(({ Gres, GresUsed }) => countGpus(Gres) - countGpus(GresUsed)));
  const allGpus = sum(nodes.map(({ Gres }) => countGpus(Gres)));
  const cpusIn = (state: number): number =>
    sum(nodes.map(({ CPUsState }) => Number(CPUsState.split('/')[state])));
  const [freeCpus, allCpus] = [cpusIn(1), cpusIn(3)];
  const freeMb = nodes
    .map(({ Memory, AllocMem }) => Number(Memory) - Number(AllocMem))
    .toSorted((a, b) => b - a);
  const tooFew = (asked: number | null, free: number, all: number, noun: string): string[] =>
    asked && free < asked
      ? [`It asks for ${plural(asked, noun)}, and ${partition} has ${free} of its ${all} free.`]
      : [];
  return [
    ...tooFew(gpus, freeGpus, allGpus, 'GPU'),
    ...tooFew(cpus, freeCpus, allCpus, 'CPU'),
    ...(memoryMb && (freeMb[nodeCount - 1] ?? Infinity) < memoryMb
      ? [
          `It asks for ${formatMegabytes(memoryMb)} of memory on ${plural(nodeCount, 'node')}, and too few nodes of ${partition} have that much free.`,
        ]
      : []),
  ];
}
