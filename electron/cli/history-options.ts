// Chooses among the ended jobs, for `history` and `charts`.
import { type Command, Option } from 'commander';
import type { Api } from '../../shared/api/contract.ts';
import { problem } from '../../shared/model/failure.ts';
import { type HistoryFilter, OUTCOMES } from '../../shared/model/history.ts';
import { dayOption } from './option-values.ts';

export interface FilterOptions extends Pick<
  HistoryFilter,
  'cluster' | 'search' | 'outcome' | 'name' | 'queue' | 'account'
> {
  from?: number;
  to?: number;
}

function endOfDay(start: number): number {
  const day = new Date(start);
  return day.setDate(day.getDate() + 1);
}

export async function historyFilter(
  api: Api,
  { from, to, ...chosen }: FilterOptions,
): Promise<HistoryFilter> {
  if ((from ?? -Infinity) > (to ?? Infinity))
    throw problem('invalid', '--from is later than --to.', 'Swap them.');
  const cluster = chosen.cluster && (await api.listClusters({ cluster: chosen.cluster }))[0]!.name;
  const ended = { from, below: to === undefined ? undefined : endOfDay(to) };
  return { ...chosen, cluster, ranges: (from ?? to) === undefined ? undefined : { ended } };
}

export function withFilterOptions(command: Command): Command {
  return command
    .option('--cluster <name>', 'only this cluster')
    .addOption(new Option('--outcome <outcome>', 'only jobs that ended so').choices(OUTCOMES))
    .option('--name <name>', 'only jobs of this name')
    .option('--queue <queue>', 'only jobs in this queue')
    .option('--account <account>', 'only jobs of this account')
    .option('--search <words>', 'only jobs that hold all these words, as in the app')
    .option('--from <date>', 'only jobs that ended on this day or later', dayOption)
    .option('--to <date>', 'only jobs that ended on this day or earlier', dayOption);
}
