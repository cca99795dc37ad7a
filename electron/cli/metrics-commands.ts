// What goes on inside jobs: usage, the numbers in their logs, and which run was best.
import { type Command, Option } from 'commander';
import type { JobCurves } from '../../shared/api/metrics.ts';
import { formatDuration } from '../../shared/format/duration.ts';
import { formatNumber } from '../../shared/format/number.ts';
import { formatMegabytes } from '../../shared/format/size.ts';
import {
  type Comparison,
  comparisonCsv,
  formatValue,
  type Goal,
  groupsOver,
  numberIn,
  ranked,
  usualGoal,
  valueIn,
  wentWrong,
} from '../../shared/model/comparison.ts';
import {
  AXES,
  type Axis,
  describeProgress,
  pointsOf,
  outlookOf,
  thinned,
} from '../../shared/model/curves.ts';
import { problem } from '../../shared/model/failure.ts';
import type { Job, Task } from '../../shared/model/job.ts';
import { formatCores, type UsageSample } from '../../shared/model/usage.ts';
import { withEngine } from './engine-client.ts';
import { countOption, repeatedOption } from './option-values.ts';
import { type JsonOption, print, printNotice, table, withProgress } from './output.ts';

const SAMPLES_SHOWN = 24;
const VALUES_SHOWN = 6;

interface RunOptions extends JsonOption {
  task?: number;
}

interface CompareOptions extends JsonOption, Partial<Record<Goal, boolean>> {
  by?: string;
  over?: string;
  where?: string[];
  pattern?: string;
  csv?: boolean;
}

function sampleTable(samples: UsageSample[]): string {
  const size = (megabytes: number | null): string => (megabytes === null ? '-' : formatMegabytes(megabytes));
  const hasGpus = samples.some(({ gpus }) => gpus.length > 0);
  return table([
    ['AT', 'HOST', 'CORES', 'MEMORY', ...(hasGpus ? ['GPUS'] : [])],
    ...thinned(samples, SAMPLES_SHOWN).map(({ at, host, cpuCores, memoryMb, gpus }) => [
      new Date(at).toLocaleString('sv'),
      host,
      cpuCores === null ? '-' : formatCores(cpuCores),
      size(memoryMb),
      ...(hasGpus ? [gpus.map((gpu) => `${gpu.percent ?? '-'}% ${size(gpu.memoryMb)}`).join(', ')] : []),
    ]),
  ]);
}

function usage(id: string, { task, ...options }: RunOptions): Promise<void> {
  return withEngine(async (api) => {
    const found = await api.readUsage({ id, task, signIn: true });
    const { samples, source, isSummary, allNodes, notice } = found;
    if (notice) printNotice(notice);
    const subject = found.task === null ? id : `Task ${found.task} of ${id}`;
    const meaning = isSummary ? ', as the mean of the cores and the peak of the memory' : '';
    print(options, found, () =>
      [
        source
          ? `${subject}, measured by ${source}${meaning}:\n${sampleTable(samples)}`
          : `${subject} was not measured.`,
        ...(allNodes ? [`All nodes, measured by ${allNodes.source}:\n${sampleTable(allNodes.samples)}`] : []),
      ].join('\n\n'),
    );
  });
}

function progressLine({ progress }: JobCurves, job: Job | null, run: Job | Task | undefined): string[] {
  if (!progress || !job || !run?.runningSince) return [];
  const elapsed = (Date.now() - Date.parse(run.runningSince)) / 1000;
  const { left, excess } = outlookOf(progress, job, elapsed);
  const outlook = left === null ? '' : `, about ${formatDuration(left)} left`;
  return [`At ${describeProgress(progress)}${outlook}${excess > 0 ? ', which is past its time limit' : ''}.`];
}

function metrics(
  id: string,
  { task, pattern, axis, ...options }: RunOptions & { pattern?: string; axis?: Axis },
): Promise<void> {
  return withEngine(async (api) => {
    const found = await api.readCurves({ id, task, pattern, signIn: true });
    if (found.notice) printNotice(found.notice);
    const series = Object.fromEntries(found.series.map((one) => [one.name, pointsOf(one, axis)]));
    const axes = Object.fromEntries(found.series.map((one) => [one.name, axis ?? one.axis]));
    const job = options.json ? null : await api.showJob({ id });
    const run = found.task === null ? job : job?.tasks.find(({ index }) => index === found.task);
    const rows = Object.entries(series).flatMap(([name, points]) => {
      const values = points.flatMap(([, value]) => value ?? []);
      const [first, last] = [points[0], points.at(-1)];
      if (!first || !last) return [];
      const figures = [
        first[1],
        last[1],
        ...(values.length > 0 ? [Math.min(...values), Math.max(...values)] : [null, null]),
      ];
      return [[name, ...figures.map(formatNumber), `${axes[name]} ${formatNumber(last[0])}`]];
    });
    print(options, { task: found.task, series, axes, progress: found.progress, notice: found.notice }, () =>
      [
        rows.length > 0
          ? table([['NAME', 'FIRST', 'LAST', 'LOWEST', 'HIGHEST', 'UP TO'], ...rows])
          : `No numbers were found.${found.notice ? '' : ' If its log has some, describe their line with --pattern.'}`,
        ...progressLine(found, job, run ?? undefined),
      ].join('\n'),
    );
  });
}

function chosen(name: string, among: string[], what: string): string {
  if (among.includes(name)) return name;
  throw problem(
    'invalid',
    `These runs have no ${what} “${name}”.`,
    `They have: ${among.join(', ') || 'none'}.`,
  );
}

function groupTable(comparison: Comparison, over: string, by: string, goal: Goal): string {
  return table([
    [
      ...comparison.parameters.filter((name) => name !== over),
      'RUNS',
      `MEAN ${by}`,
      'DEVIATION',
      'WENT WRONG',
    ],
    ...groupsOver(comparison, over, by, goal).map(({ parameters, count, mean, deviation, faulty }) => [
      ...parameters,
      String(count),
      ...[mean, deviation].map((figure) => (figure === null ? '-' : formatNumber(figure))),
      String(faulty),
    ]),
  ]);
}

function runTable({ runs, parameters, valueNames }: Comparison, by: string | undefined): string {
  const names = [...new Set([...(by === undefined ? [] : [by]), ...valueNames])].slice(0, VALUES_SHOWN);
  return table([
    ['RUN', ...parameters, ...names, 'STATE'],
    ...runs.map(({ label, parameters: cells, values, state }) => [
      label,
      ...cells,
      ...names.map((name) => formatValue(valueIn(values, name)) || '-'),
      state,
    ]),
  ]);
}

function compare(ids: string[], { where = [], pattern, csv, ...options }: CompareOptions): Promise<void> {
  return withEngine(async (api) => {
    const found = await withProgress(
      api.compareRuns({ ids, filter: { where }, pattern, signIn: true }),
      'Reading their logs…',
    );
    if (found.notice) printNotice(found.notice);
    const names = [
      ...new Set([...found.valueNames, ...found.runs.flatMap(({ values }) => Object.keys(values))]),
    ];
    const numeric = names.filter((name) => found.runs.some(({ values }) => numberIn(values, name) !== null));
    const by = options.by === undefined ? numeric[0] : chosen(options.by, numeric, 'number named');
    const goal = options.lowest ? 'lowest' : options.highest ? 'highest' : usualGoal(by ?? '');
    const over = options.over && chosen(options.over, found.parameters, 'differing parameter');
    const comparison = { ...found, runs: by === undefined ? found.runs : ranked(found.runs, by, goal) };
    if (csv) return void process.stdout.write(comparisonCsv(comparison));
    const groups = over && by ? groupsOver(comparison, over, by, goal) : null;
    const brief = groups?.map(({ runs, ...group }) => ({
      ...group,
      runs: runs.map(({ id, task }) => ({ id, task })),
    }));
    print(options, { ...comparison, by: by ?? null, goal, groups: brief ?? null }, () =>
      [
        over && by ? groupTable(comparison, over, by, goal) : runTable(comparison, by),
        by === undefined
          ? 'They have no results, and no numbers in their logs.'
          : `The ${goal} ${by} comes first${found.runs.some((run) => wentWrong(run, by)) ? ', and runs that went wrong come last' : ''}.`,
      ].join('\n'),
    );
  });
}

export function addMetricsCommands(program: Command): void {
  const patternOption = (): Option =>
    new Option(
      '--pattern <text>',
      'find numbers in lines like "cycle {step}: E is {energy}" (repeatable)',
    ).argParser((text, earlier: string | undefined) =>
      earlier === undefined ? text : `${earlier}\n${text}`,
    );
  const ofRun = (form: string, description: string): Command =>
    program
      .command(form)
      .description(description)
      .option('--task <index>', 'the task of an array', countOption)
      .option('--json', 'print JSON');
  ofRun('usage <id>', 'show a job’s CPU, memory and GPUs over time').action(usage);
  ofRun('metrics <id>', 'show the numbers in a job’s log, and how far it has got')
    .addOption(patternOption())
    .addOption(new Option('--axis <axis>', 'what to count along').choices(AXES))
    .action(metrics);
  program
    .command('compare <id...>')
    .description('set jobs, or the tasks of arrays, side by side with the best first')
    .option('--by <name>', 'the result or the number in the log that decides')
    .addOption(new Option('--lowest', 'the lowest is best').conflicts('highest'))
    .option('--highest', 'the highest is best')
    .option('--over <parameter>', 'give the mean and deviation over this parameter, such as a seed')
    .option('--where <NAME=VALUE>', 'only tasks with this parameter (repeatable)', repeatedOption)
    .addOption(patternOption())
    .addOption(new Option('--csv', 'print every run as CSV').conflicts(['json', 'over']))
    .option('--json', 'print JSON')
    .action(compare);
}
