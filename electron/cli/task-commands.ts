// Sheets, and the tasks of sweeps and arrays.
import { type Command, Option } from 'commander';
import type { Api } from '../../shared/api/contract.ts';
import { formatDuration } from '../../shared/format/duration.ts';
import { formatValue, valueIn } from '../../shared/model/comparison.ts';
import { problem } from '../../shared/model/failure.ts';
import { elapsedAt, JOB_STATES, usedBy } from '../../shared/model/job.ts';
import type { SweepTask, TaskFilter, TaskPage, TaskSort } from '../../shared/api/tasks.ts';
import { plural } from '../../shared/format/words.ts';
import { withEngine } from './engine-client.ts';
import { repeatedOption } from './option-values.ts';
import { type JsonOption, print, printNotice, table, withProgress } from './output.ts';
import { readSheetFile, worksheetOption } from './request-options.ts';

const PREVIEWED_ROWS = 20;
const VALUES_SHOWN = 4;

interface TasksOptions extends JsonOption, Partial<TaskFilter> {
  csv?: boolean;
  cancel?: boolean;
  sort?: string;
  descending?: boolean;
}

async function sheet(path: string, options: JsonOption & { worksheet?: string }): Promise<void> {
  const { columns, rows } = await readSheetFile(path, options.worksheet);
  const shown = rows.slice(0, PREVIEWED_ROWS).map((cells, position) => [String(position + 1), ...cells]);
  print(
    options,
    { columns, rows },
    () => `${table([['ROW', ...columns], ...shown])}\n${plural(rows.length, 'row')} in all.`,
  );
}

async function allTasks(
  api: Api,
  id: string,
  filter: Partial<TaskFilter>,
  sort: TaskSort,
): Promise<Pick<TaskPage, 'columns' | 'valueColumns' | 'tasks'>> {
  const found: SweepTask[] = [];
  for (;;) {
    const {
      columns,
      valueColumns,
      tasks: page,
      total,
    } = await api.listTasks({ id, filter, sort, offset: found.length });
    found.push(...page);
    if (found.length >= total) return { columns, valueColumns, tasks: found };
  }
}

async function cancelMatching(
  api: Api,
  id: string,
  filter: Partial<TaskFilter>,
  options: JsonOption,
): Promise<void> {
  const { live } = await api.listTasks({ id, filter });
  if (live.count === 0)
    throw problem('not-found', `No live task of ${id} matches.`, 'Leave out --cancel to see what does.');
  await api.cancelTasks({ id, tasks: live.tasks });
  print(options, { cancelled: live.tasks }, () => `Cancelling ${plural(live.count, 'task')}.`);
}

function tasks(
  id: string,
  { state, where, tasks: chosen, csv, cancel, sort: column, descending = false, ...options }: TasksOptions,
): Promise<void> {
  const filter = { state, where, tasks: chosen };
  const sort = column === undefined ? undefined : { column, descending };
  return withEngine(async (api) => {
    const [cluster] = await api.refresh({ cluster: (await api.showJob({ id })).cluster });
    if (cluster?.error) printNotice(`These are the last known states. ${cluster.error.message}`);
    if (cancel) return cancelMatching(api, id, filter, options);
    await withProgress(api.readTaskValues({ id }), 'Reading their results and logs…');
    if (csv) return void process.stdout.write(await api.exportTasks({ id, filter, sort }));
    const found = await allTasks(api, id, filter, sort);
    const values = [
      ...new Set([
        ...(column === undefined || found.columns.includes(column) ? [] : [column]),
        ...found.valueColumns,
      ]),
    ].slice(0, VALUES_SHOWN);
    const row = (task: SweepTask): string[] => {
      const seconds = usedBy(task, elapsedAt(task, Date.now()));
      return [
        String(task.index),
        ...task.cells,
        ...values.map((name) => formatValue(valueIn(task.values, name)) || '-'),
        task.state,
        seconds === null ? '-' : formatDuration(seconds),
        task.reason ?? '',
      ];
    };
    print(options, found, () =>
      table([['TASK', ...found.columns, ...values, 'STATE', 'USED', 'REASON'], ...found.tasks.map(row)]),
    );
  });
}

export function addTaskCommands(program: Command): void {
  program
    .command('sheet <file>')
    .description('show how a CSV, TSV or xlsx file is read')
    .addOption(worksheetOption())
    .option('--json', 'print JSON')
    .action(sheet);
  program
    .command('tasks <id>')
    .description('list, export or cancel the tasks of a sweep or an array')
    .addOption(new Option('--state <state>', 'only tasks in this state').choices(JOB_STATES))
    .option(
      '--where <NAME=VALUE>',
      'only tasks with this parameter, or with this text in any (repeatable)',
      repeatedOption,
    )
    .option('--tasks <list>', 'only these, such as 4,10-20')
    .option('--sort <name>', 'in order of this parameter, result or number in their logs')
    .option('--descending', 'with --sort, the highest first')
    .addOption(
      new Option('--csv', 'print parameters, outcome, usage and results as CSV').conflicts([
        'json',
        'cancel',
      ]),
    )
    .option('--cancel', 'cancel those that match')
    .option('--json', 'print JSON')
    .action(tasks);
}
