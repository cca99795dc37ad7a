import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import { readHistory } from '../../shared/api/read-history.ts';
import type { Api } from '../../shared/api/contract.ts';
import { plural } from '../../shared/format/words.ts';
import { problem } from '../../shared/model/failure.ts';
import { type HistoryFilter, OUTCOMES } from '../../shared/model/history.ts';
import { jobsCsv } from '../../shared/model/job-csv.ts';
import { withEngine } from './engine-client.ts';
import { countOption, dayOption } from './option-values.ts';
import { jobTable, type JsonOption, print, printNotice, withProgress } from './output.ts';

const DEFAULT_LIMIT = 100;
const LOOK_MS = 500;

interface HistoryOptions
  extends JsonOption, Pick<HistoryFilter, 'cluster' | 'search' | 'outcome' | 'name' | 'queue' | 'account'> {
  from?: number;
  to?: number;
  limit: number;
  import?: number;
  csv?: boolean;
}

function endOfDay(start: number): number {
  const day = new Date(start);
  return day.setDate(day.getDate() + 1);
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

function history({ json, csv, limit, import: days, from, to, ...chosen }: HistoryOptions): Promise<void> {
  if ((from ?? -Infinity) > (to ?? Infinity))
    throw problem('invalid', '--from is later than --to.', 'Swap them.');
  return withEngine(async (api) => {
    const cluster = chosen.cluster && (await api.listClusters({ cluster: chosen.cluster }))[0]!.name;
    if (days !== undefined)
      await withProgress(importDays(api, cluster, days), 'Reading its accounting, slice by slice…');
    const ended = { from, below: to === undefined ? undefined : endOfDay(to) };
    const filter = { ...chosen, cluster, ranges: (from ?? to) === undefined ? undefined : { ended } };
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
  program
    .command('history')
    .description('list ended jobs, the latest first; works offline')
    .option('--cluster <name>', 'only this cluster')
    .addOption(new Option('--outcome <outcome>', 'only jobs that ended so').choices(OUTCOMES))
    .option('--name <name>', 'only jobs of this name')
    .option('--queue <queue>', 'only jobs in this queue')
    .option('--account <account>', 'only jobs of this account')
    .option('--search <words>', 'only jobs that hold all these words, as in the app')
    .option('--from <date>', 'only jobs that ended on this day or later', dayOption)
    .option('--to <date>', 'only jobs that ended on this day or earlier', dayOption)
    .option('--limit <count>', 'at most so many; 0 is all', countOption, DEFAULT_LIMIT)
    .option('--import <days>', 'first read so many days of the cluster’s accounting', countOption)
    .addOption(new Option('--csv', 'print CSV, as the app exports it').conflicts('json'))
    .option('--json', 'print JSON')
    .action(history);
}
