import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import { readHistory } from '../../shared/api/read-history.ts';
import type { Api } from '../../shared/api/contract.ts';
import { plural } from '../../shared/format/words.ts';
import { problem } from '../../shared/model/failure.ts';
import { jobsCsv } from '../../shared/model/job-csv.ts';
import { withEngine } from './engine-client.ts';
import { type FilterOptions, historyFilter, withFilterOptions } from './history-options.ts';
import { countOption } from './option-values.ts';
import { jobTable, type JsonOption, print, printNotice, withProgress } from './output.ts';

const DEFAULT_LIMIT = 100;
const LOOK_MS = 500;

interface HistoryOptions extends JsonOption, FilterOptions {
  limit: number;
  import?: number;
  csv?: boolean;
}

async function importDays(api: Api, cluster: string | undefined, days: number): Promise<void> {
  if (cluster === undefined) throw problem('invalid', 'An import needs a cluster.', 'Add --cluster NAME.');
  await api.signIn({ cluster });
  await api.refresh({ cluster });
  await api.importHistory({ cluster, days });
  for (; ; await sleep(LOOK_MS)) {
    const status = (await api.listImports({})).find((one) => one.cluster === cluster);
    if (status?.state === 'paused')
      return printNotice(
        `The import has paused, so jobs may be missing. ${status.failure?.message ?? `${cluster} does not answer.`}`,
      );
    if (status?.state === 'idle') return;
    if (!status || status.state === 'unavailable')
      throw problem('invalid', `${cluster} keeps no accounting to import.`, 'Leave out --import.');
  }
}

function history({ json, csv, limit, import: days, ...chosen }: HistoryOptions): Promise<void> {
  return withEngine(async (api) => {
    const filter = await historyFilter(api, chosen);
    if (days !== undefined)
      await withProgress(importDays(api, filter.cluster, days), 'Reading its accounting, slice by slice…');
    const total = Object.values(await api.countHistory({ filter })).reduce((sum, count) => sum + count);
    const { jobs } = await readHistory(api, { filter }, Math.min(limit || total, total));
    if (jobs.length < total && !json)
      printNotice(`These are the latest of ${plural(total, 'job')}. --limit 0 lists them all.`);
    if (csv) return void process.stdout.write(jobsCsv(jobs));
    print({ json }, { jobs, total }, () =>
      jobs.length > 0
        ? jobTable(jobs, { showsEnd: true })
        : 'No ended job matches. --import reads earlier ones from a cluster’s accounting.',
    );
  });
}

export function addHistoryCommand(program: Command): void {
  withFilterOptions(
    program.command('history').description('list ended jobs, the latest first; works offline'),
  )
    .option('--limit <count>', 'at most so many; 0 is all', countOption, DEFAULT_LIMIT)
    .option('--import <days>', 'first read so many days of the cluster’s accounting', countOption)
    .addOption(new Option('--csv', 'print CSV, as the app exports it').conflicts('json'))
    .option('--json', 'print JSON')
    .action(history);
}
