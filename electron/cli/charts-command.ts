import { type Command, Option } from 'commander';
import { formatDuration } from '../../shared/format/duration.ts';
import { plural } from '../../shared/format/words.ts';
import type { Bin, Efficiency, HistoryCharts, RunTimes } from '../../shared/model/history.ts';
import { withEngine } from './engine-client.ts';
import { type FilterOptions, historyFilter, withFilterOptions } from './history-options.ts';
import { type JsonOption, print, table } from './output.ts';

const FILTERS = ['cluster', 'outcome', 'name', 'queue', 'account', 'search', 'from', 'to'];

const percent = (value: number): string => `${value}%`;

/** Empty where no job was counted. */
function histogram(title: string, bins: Bin[], unit: (value: number) => string, missing = 0): string {
  const rows = [
    ...Map.groupBy(
      bins.toSorted((a, b) => (a.range.from ?? 0) - (b.range.from ?? 0)),
      ({ range: { from = 0, below } }) =>
        below === undefined ? `${unit(from)} or more` : `${unit(from)} to ${unit(below)}`,
    ),
  ]
    .map(([range, alike]): [string, number] => [range, alike.reduce((sum, { count }) => sum + count, 0)])
    .concat([['not measured', missing]])
    .filter(([, count]) => count > 0);
  return rows.length > 0 ? table([[title, 'JOBS'], ...rows.map((row) => row.map(String))]) : '';
}

const describeRunTimes = ({ bins, missing }: RunTimes): string =>
  histogram('RUN TIME', bins, (seconds) => formatDuration(seconds), missing);

function describe({ started, walltime, waits, cpu, memory, gpu }: HistoryCharts, runTimes: RunTimes): string {
  const efficiency = (title: string, { bins, missing }: Efficiency): string =>
    histogram(title, bins, percent, missing);
  const waitRows = waits.map(({ cluster, queue, count, medianSeconds, p90Seconds }) => [
    cluster,
    queue ?? '-',
    String(count),
    formatDuration(medianSeconds),
    formatDuration(p90Seconds),
  ]);
  return [
    `${plural(started, 'job')} ran.`,
    histogram('TIME LIMIT USED', walltime, percent),
    describeRunTimes(runTimes),
    waitRows.length > 0 &&
      table([['CLUSTER', 'QUEUE', 'JOBS', 'MEDIAN WAIT', '9 IN 10 WITHIN'], ...waitRows]),
    efficiency('CPU USED', cpu),
    efficiency('MEMORY USED', memory),
    efficiency('GPU USED', gpu),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function charts({ json, array, ...chosen }: JsonOption & FilterOptions & { array?: string }): Promise<void> {
  return withEngine(async (api) => {
    if (array !== undefined) {
      const runTimes = await api.runTimesOfTasks({ id: array });
      return print({ json }, { runTimes }, () => describeRunTimes(runTimes));
    }
    const filter = { ...(await historyFilter(api, chosen)), started: true } as const;
    const [figures, runTimes] = await Promise.all([
      api.historyCharts({ filter }),
      api.runTimesOfJobs({ filter }),
    ]);
    print({ json }, { ...figures, runTimes }, () => describe(figures, runTimes));
  });
}

export function addChartsCommand(program: Command): void {
  withFilterOptions(
    program
      .command('charts')
      .description('show the run times, waits and efficiency of ended jobs; works offline'),
  )
    .addOption(new Option('--array <id>', 'instead, the run times of this array’s tasks').conflicts(FILTERS))
    .option('--json', 'print JSON')
    .action(charts);
}
