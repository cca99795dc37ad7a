import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Api } from '../../shared/api/contract.ts';
import { LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { problem, toFailure } from '../../shared/model/failure.ts';
import { reportCsv } from '../../shared/model/report-csv.ts';
import { type Dates, dayOf, monthOf, spansOf, timeZone } from '../../shared/model/report-dates.ts';
import { reportPage } from '../../shared/model/report-page.ts';
import {
  describeGap,
  describeScope,
  DIMENSION_WORDS,
  HOURS_HEADINGS,
  hoursCell,
  kindsOf,
  labelOf,
  notesOf,
} from '../../shared/model/report-words.ts';
import {
  type Dimension,
  DIMENSIONS,
  type Hours,
  type Report,
  type ReportScope,
} from '../../shared/model/report.ts';
import { withEngine } from './engine-client.ts';
import { importDays } from './import-days.ts';
import { dayOption } from './option-values.ts';
import { type JsonOption, print, printFailure, printNotice, table, withProgress } from './output.ts';

interface DateOptions {
  from?: number;
  to?: number;
  month?: Dates;
}

interface ReportOptions extends JsonOption, DateOptions, ReportScope {
  by: Dimension[];
  import?: boolean;
  cached?: boolean;
  csv?: boolean;
  html?: boolean;
}

function monthOption(text: string): Dates {
  if (text === 'last') return monthOf(dayOf(Date.now()), -1);
  if (/^[1-9]\d{3}-(0[1-9]|1[0-2])$/.test(text)) return monthOf(`${text}-01`);
  throw new InvalidArgumentError('Write it like 2026-03, or say “last”.');
}

function dimensionsOption(text: string): Dimension[] {
  const known = text.split(',').map((word) => DIMENSIONS.find((dimension) => dimension === word.trim()));
  if (known.every((dimension) => dimension !== undefined)) return [...new Set(known)];
  throw new InvalidArgumentError(`Give any of ${DIMENSIONS.join(', ')}, with commas between them.`);
}

function datesOf({ from, to, month }: DateOptions): Dates {
  if (from !== undefined) return { first: dayOf(from), last: dayOf(to ?? Math.max(from, Date.now())) };
  if (to !== undefined) throw problem('invalid', '--to needs --from.', 'Add --from DATE.');
  return month ?? monthOf(dayOf(Date.now()));
}

/** Days that were over at a cluster's last poll need no new one. */
async function pollIfBehind(api: Api, cluster: string | undefined, below: number): Promise<void> {
  const clusters = await api.listClusters({ cluster });
  if (
    clusters.some(({ name, checkedAt }) =>
      checkedAt ? Date.parse(checkedAt) < below : name !== LOCAL_CLUSTER,
    )
  )
    await withProgress(api.refresh({ cluster }), 'Waiting for the queue to be listed…');
}

async function readCounted(api: Api, request: Parameters<Api['readReport']>[0]): Promise<Report> {
  for (;;) {
    // Each call waits a while for the counting, so this needs no pause.
    const report = await api.readReport(request);
    if (!report.gaps.some(({ kind }) => kind === 'counting')) return report;
  }
}

function describe(
  { rows, total }: Report,
  { first, last }: Dates,
  by: Dimension[],
  only: ReportScope,
): string {
  const scope = describeScope(only);
  if (rows.length === 0)
    return `No job ${scope.length > 0 ? `that matches (${scope.join(', ')}) ` : ''}is known to have run from ${first} to ${last}.`;
  const kinds = kindsOf(total);
  const figures = (hours: Hours): string[] => [
    ...kinds.map((kind) => hoursCell(hours, kind)),
    hours.runs.toLocaleString('en'),
  ];
  const headings = [
    ...by.map((dimension) => DIMENSION_WORDS[dimension].heading),
    ...kinds.map((kind) => HOURS_HEADINGS[kind]),
    'Runs',
  ];
  return [
    `${first} to ${last} (${timeZone()})`,
    ...scope,
    table([
      headings.map((heading) => heading.toUpperCase()),
      ...rows.map((row) => [...by.map((dimension) => labelOf(row, dimension)), ...figures(row)]),
      [...by.map((_, column) => (column === 0 ? 'Total' : '')), ...figures(total)],
    ]),
    ...notesOf(total, by),
  ].join('\n');
}

function report(options: ReportOptions): Promise<void> {
  const { by, cluster, account, queue, tag, name } = options;
  const dates = datesOf(options);
  const only = { cluster, account, queue, tag: tag?.normalize().replace(/^#/, ''), name };
  const request = { spans: spansOf(dates, by.includes('month')), by, only };
  return withEngine(async (api) => {
    const read = (): Promise<Report> => withProgress(readCounted(api, request), 'Counting the stored jobs…');
    if (!options.cached) await pollIfBehind(api, cluster, request.spans.at(-1)!.below);
    let result = await read();
    const lacking = options.import ? result.gaps.filter((gap) => gap.kind === 'not-imported') : [];
    for (const gap of lacking)
      await importDays(api, gap.cluster, gap.days).catch((error: unknown) =>
        printFailure(toFailure(error), gap.cluster),
      );
    if (lacking.length > 0) result = await read();

    const gaps = result.gaps.map((gap) => ({ ...gap, message: describeGap(gap) }));
    for (const { kind, message } of gaps)
      printNotice(
        `Incomplete: ${message}${kind === 'not-imported' ? ' --import reads them from accounting.' : ''}`,
      );
    if (options.csv) return void process.stdout.write(reportCsv(result.rows, by));
    if (options.html) return void process.stdout.write(reportPage(result, dates, by, only));
    const period = { from: dates.first, to: dates.last, timeZone: timeZone() };
    print(options, { ...period, ...result, isComplete: gaps.length === 0, gaps }, () =>
      describe(result, dates, by, only),
    );
  });
}

export function addReportCommand(program: Command): void {
  program
    .command('report')
    .description('add up the CPU and GPU hours used in some days, by default this month')
    .option('--from <date>', 'the first day', dayOption)
    .option('--to <date>', 'the last day, by default today', dayOption)
    .addOption(
      new Option('--month <month>', 'a calendar month, such as 2026-03, or “last”')
        .argParser(monthOption)
        .conflicts(['from', 'to']),
    )
    .addOption(
      new Option('--by <list>', `a row for each ${DIMENSIONS.join(', ')}`)
        .argParser(dimensionsOption)
        .default(['cluster', 'account'], 'cluster,account'),
    )
    .option('--cluster <name>', 'only this cluster')
    .option('--account <account>', 'only this account')
    .option('--queue <queue>', 'only this queue')
    .option('--tag <tag>', 'only jobs with this tag')
    .option('--name <name>', 'only jobs of this name')
    .option('--import', 'first read what history lacks for these days from accounting')
    .addOption(
      new Option('--cached', 'use what is known now, without waiting for a poll').conflicts('import'),
    )
    .addOption(new Option('--csv', 'print CSV').conflicts(['html', 'json']))
    .addOption(new Option('--html', 'print a page for printing').conflicts('json'))
    .option('--json', 'print JSON')
    .action(report);
}
