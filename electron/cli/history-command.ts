import { type Command, Option } from 'commander';
import { readHistory } from '../../shared/api/read-history.ts';
import { plural } from '../../shared/format/words.ts';
import { problem } from '../../shared/model/failure.ts';
import { jobsCsv } from '../../shared/model/job-csv.ts';
import { withEngine } from './engine-client.ts';
import { type FilterOptions, historyFilter, withFilterOptions } from './history-options.ts';
import { importDays } from './import-days.ts';
import { countOption } from './option-values.ts';
import { jobTable, type JsonOption, print, printNotice } from './output.ts';

const DEFAULT_LIMIT = 100;

interface HistoryOptions extends JsonOption, FilterOptions {
  limit: number;
  import?: number;
  csv?: boolean;
}

function history({ json, csv, limit, import: days, ...chosen }: HistoryOptions): Promise<void> {
  return withEngine(async (api) => {
    const filter = await historyFilter(api, chosen);
    if (days !== undefined) {
      if (filter.cluster === undefined)
        throw problem('invalid', 'An import needs a cluster.', 'Add --cluster NAME.');
      await importDays(api, filter.cluster, days);
    }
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
