import type { Command } from 'commander';
import { queueState, queuesWithNodes } from '../../shared/model/capacity.ts';
import { amountText, gpusText, sumsOf } from '../../shared/model/capacity-sums.ts';
import { problem } from '../../shared/model/failure.ts';
import { withEngine } from './engine-client.ts';
import { durationCell, type JsonOption, print, table } from './output.ts';

function capacity({ cluster, ...options }: JsonOption & { cluster: string }): Promise<void> {
  return withEngine(async (api) => {
    const { name, scheduler } = (await api.listClusters({ cluster }))[0]!;
    if (!scheduler.hasQueue)
      throw problem(
        'invalid',
        `${name} has no scheduler to tell its capacity.`,
        'Choose a cluster with a queue.',
      );
    await api.signIn({ cluster });
    const figures = await api.clusterCapacity({ cluster });
    const { nodes, standing, askedAt } = figures;
    const queues = queuesWithNodes(figures).map((queue) => ({
      name: queue.name,
      state: queue.choice ? queueState(queue.choice) : null,
      maxSeconds: queue.choice?.maxSeconds ?? null,
      ...sumsOf(queue.nodes),
    }));
    const total = sumsOf(nodes);
    const rows = [...queues, { name: 'In all', state: null, maxSeconds: null, ...total }].map((sums) => [
      sums.name,
      amountText(sums.nodes),
      amountText(sums.cpus),
      gpusText(sums.gpus) || '-',
      durationCell(sums.maxSeconds),
      sums.state ?? '-',
    ]);
    print(options, { total, queues, nodes, standing, askedAt }, () =>
      [
        table([['QUEUE', 'NODES UP', 'FREE CPUS', 'FREE GPUS', 'LONGEST', 'STATE'], ...rows]),
        table(standing.map(({ label, value }) => [label, value])),
      ]
        .filter(Boolean)
        .join('\n\n'),
    );
  });
}

export function addCapacityCommand(program: Command): void {
  program
    .command('capacity')
    .description('show a cluster’s free CPUs and GPUs, and your share and limits')
    .requiredOption('--cluster <name>', 'the cluster to ask')
    .option('--json', 'print JSON')
    .action(capacity);
}
