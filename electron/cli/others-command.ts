import type { Command } from 'commander';
import { withEngine } from './engine-client.ts';
import { durationCell, type JsonOption, print, table } from './output.ts';

interface OthersOptions extends JsonOption {
  cluster: string;
  queue?: string;
}

function others({ cluster, queue, ...options }: OthersOptions): Promise<void> {
  return withEngine(async (api) => {
    const jobs = await api.listOtherJobs({ cluster, queue: queue ?? null });
    const rows = jobs.map((job) => [
      job.schedulerId,
      job.user,
      job.name.slice(0, 40),
      job.queue ?? '-',
      job.state ?? '-',
      String(job.cpus ?? '-'),
      durationCell(job.elapsedSeconds),
      durationCell(job.limitSeconds),
    ]);
    print(options, { jobs }, () =>
      rows.length > 0
        ? table([['SCHEDULER ID', 'USER', 'NAME', 'QUEUE', 'STATE', 'CPUS', 'USED', 'LIMIT'], ...rows])
        : 'The scheduler shows no jobs of other users. Some sites hide them.',
    );
  });
}

export function addOthersCommand(program: Command): void {
  program
    .command('others')
    .description('list other users’ jobs, asking the scheduler once')
    .requiredOption('--cluster <name>', 'the cluster to ask')
    .option('--queue <queue>', 'only this queue')
    .option('--json', 'print JSON')
    .action(others);
}
