import { parseClock } from '../../../shared/duration.ts';
import { commandLine, type Query } from '../../../shared/shell.ts';
import type { AccountingSelection, Listing, Target } from '../scheduler.ts';
import { tokenIn } from '../token.ts';
import { CLEAN_ENVIRONMENT, requireAnswer, serverOption } from './commands.ts';
import { type ComponentRow, joinComponents } from './heterogeneous.ts';
import { optionsInSubmitLine } from './options.ts';
import { toRow } from './rows.ts';
import { meaningOf } from './states.ts';
import { readTable } from './table.ts';
import { type Step, usageOf } from './usage.ts';

// prettier-ignore
export const ACCOUNTING_COLUMNS = [
  'JobID', 'JobIDRaw', 'State', 'ExitCode', 'Submit', 'Start', 'End', 'Elapsed', 'Timelimit', 'Partition',
  'Account', 'NodeList', 'AllocTRES', 'ReqTRES', 'TotalCPU', 'MaxRSS', 'NNodes', 'TRESUsageInTot', 'WorkDir',
  'JobName', 'SubmitLine',
] as const;

/** Naming the states is the only way to get jobs that were cancelled before they could start. */
const ENDED_STATES = 'BF,CA,CD,DL,F,NF,OOM,PR,RQ,TO';

function selectionOptions(selection: AccountingSelection): string[] {
  if ('ids' in selection) return [`--jobs=${selection.ids.join(',')}`];
  // Without a start, sacct begins at midnight; without an end, --state finds nothing.
  const timeOf = (instant: number): string => new Date(instant).toISOString().slice(0, 19);
  const end = selection.endedBefore === undefined ? 'now' : timeOf(selection.endedBefore);
  return [`--starttime=${timeOf(selection.endedSince)}`, `--endtime=${end}`, `--state=${ENDED_STATES}`];
}

type Column = (typeof ACCOUNTING_COLUMNS)[number];

function jobRow(record: Record<Column, string>, submitLine: string): ComponentRow | null {
  const options = optionsInSubmitLine(submitLine);
  return toRow({
    source: 'accounting',
    id: record.JobID,
    rawId: record.JobIDRaw,
    token: tokenIn(submitLine),
    meaning: meaningOf(record.State, record.ExitCode),
    restarts: null,
    submit: record.Submit,
    start: record.Start,
    end: record.End,
    elapsedSeconds: parseClock(record.Elapsed),
    limit: record.Timelimit,
    partition: record.Partition,
    account: record.Account,
    nodes: record.NodeList,
    // The first mention counts. A job that never ran has no allocation, and some sites allocate no memory.
    tres: `${record.AllocTRES},${record.ReqTRES}`,
    workdir: record.WorkDir,
    name: record.JobName,
    stdout: options.get('output'),
    stderr: options.get('error'),
  });
}

/** Each attempt of a job is followed by its steps. */
function readListing(stdout: string, columns: Column[]): Listing {
  const attempts: { rawId: string; row: ComponentRow; steps: Step[] }[] = [];
  const { unreadable } = readTable('sacct', stdout, columns, (record) => {
    const [rawId = '', step] = record.JobIDRaw.split('.');
    if (step === undefined) {
      const row = jobRow(record, columns.includes('SubmitLine') ? record.SubmitLine : '');
      return row && attempts.push({ rawId, row, steps: [] });
    }
    const attempt = attempts.at(-1);
    return attempt?.rawId === rawId ? attempt.steps.push(record) : null;
  });
  const rows = attempts.map(({ row, steps }) => ({
    ...row,
    sighting: { ...row.sighting, ...usageOf(steps) },
  }));
  return { rows: joinComponents(rows), unreadable };
}

export function accounting(
  { server, version }: Target,
  selection: AccountingSelection,
): Query<Listing | null> {
  const hasSubmitLine = Number.parseFloat(version) >= 21.08;
  const columns = ACCOUNTING_COLUMNS.filter((column) => hasSubmitLine || column !== 'SubmitLine');
  const sacct = commandLine([
    'sacct',
    ...serverOption(server),
    '--noconvert',
    '--duplicates',
    '--noheader',
    '--parsable',
    ...selectionOptions(selection),
    `--format=${columns.join(',')}`,
  ]);
  return {
    purpose: 'ids' in selection ? 'Ask accounting about particular jobs' : 'Ask accounting what has ended',
    script: `${CLEAN_ENVIRONMENT}\n${sacct} --user="$(id -u)" --delimiter=$'\\037'`,
    maxBytes: 128 * 1024 * 1024,
    schedulerCalls: 1,
    parse: (output) => {
      if (output.status === 127 || /accounting storage is disabled/i.test(output.stderr)) return null;
      return readListing(requireAnswer('sacct', output), columns);
    },
  };
}
