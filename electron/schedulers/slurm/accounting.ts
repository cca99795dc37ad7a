import { parseClock } from '../../../shared/format/duration.ts';
import { commandLine, type Query } from '../../../shared/format/shell.ts';
import { spanTooLong } from '../command-errors.ts';
import type { AccountingSelection, Listing, Target } from '../scheduler.ts';
import { tokenIn, tokenInPath } from '../token.ts';
import { CLEAN_ENVIRONMENT, requireAnswer, serverOption } from './commands.ts';
import { type ComponentRow, joinComponents } from './heterogeneous.ts';
import { chosenLog } from './queue.ts';
import { readTable } from './records.ts';
import { toRow } from './rows.ts';
import { meaningOf } from './states.ts';
import { type Step, usageOf } from './steps.ts';
import { optionsInSubmitLine } from './submit-line.ts';

// oxfmt-ignore
export const ACCOUNTING_COLUMNS = [
  'JobID', 'JobIDRaw', 'State', 'ExitCode', 'Submit', 'Start', 'End', 'Elapsed', 'Timelimit', 'Partition',
  'Account', 'NodeList', 'AllocTRES', 'ReqTRES', 'TotalCPU', 'MaxRSS', 'NNodes', 'TRESUsageInTot', 'WorkDir',
  'JobName', 'SubmitLine', 'StdOut', 'StdErr', 'SLUID', 'OriginalSLUID',
] as const;

/** The version that brought each of the newer columns. */
const SINCE: Partial<Record<Column, number>> = {
  SubmitLine: 21.08,
  StdOut: 24.05,
  StdErr: 24.05,
  SLUID: 25.11,
  OriginalSLUID: 26.05,
};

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

/** Before 25.11, sacct takes 128 off a higher exit code. These are the codes that more often come about that way. */
const AMBIGUOUS_CODES = new Set([6, 9, 11, 15, 127]);

function meaningIn(record: Record<Column, string>, version: number): ReturnType<typeof meaningOf> {
  const meaning = meaningOf(record.State, record.ExitCode);
  const { state, reason, exitCode } = meaning;
  if (state !== 'failed' || reason !== null) return meaning;
  // Its exit code of 1 is the controller's, as no script ran.
  if (record.NodeList === 'None assigned')
    return { ...meaning, reason: 'Never started: Slurm could not give it what it asked for' };
  return exitCode !== null && version < 25.11 && AMBIGUOUS_CODES.has(exitCode)
    ? {
        ...meaning,
        reason: `Exit code ${exitCode} or ${exitCode + 128}, which accounting does not tell apart`,
      }
    : meaning;
}

function jobRow(record: Record<Column, string>, version: number): ComponentRow | null {
  const newer: Partial<Record<Column, string>> = record;
  const { SubmitLine: submitLine = '', StdOut = '', StdErr = '' } = newer;
  const options = optionsInSubmitLine(submitLine);
  const row = toRow({
    source: 'accounting',
    id: record.JobID,
    rawId: record.JobIDRaw,
    // A requeue changes the one, while the log keeps the other.
    sluid: newer.OriginalSLUID ?? newer.SLUID,
    token: tokenIn(submitLine) ?? tokenInPath(submitLine),
    meaning: meaningIn(record, version),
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
    stdout: chosenLog(StdOut, record.WorkDir) ?? options.get('output'),
    stderr: chosenLog(StdErr, record.WorkDir) ?? options.get('error'),
  });
  return row && submitLine ? { ...row, command: submitLine } : row;
}

/** Each attempt of a job is followed by its steps. */
function readListing(stdout: string, columns: Column[], version: number): Listing {
  const attempts: { rawId: string; row: ComponentRow; steps: Step[] }[] = [];
  const { unreadable } = readTable('sacct', stdout, columns, (record) => {
    const [rawId = '', step] = record.JobIDRaw.split('.');
    if (step === undefined) {
      const row = jobRow(record, version);
      return row && attempts.push({ rawId, row, steps: [] });
    }
    const attempt = attempts.at(-1);
    return attempt?.rawId === rawId ? attempt.steps.push(record) : null;
  });
  const rows = attempts.map(({ row, steps }) => ({
    ...row,
    status: { ...row.status, ...usageOf(steps) },
  }));
  return { rows: joinComponents(rows), unreadable };
}

export function accounting(
  { server, version }: Target,
  selection: AccountingSelection,
): Query<Listing | null> {
  const release = Number.parseFloat(version);
  const columns = ACCOUNTING_COLUMNS.filter((column) => !SINCE[column] || release >= SINCE[column]);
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
      if (output.stderr.includes('Too wide of a date range')) throw spanTooLong('sacct', output);
      return readListing(requireAnswer('sacct', output), columns, release);
    },
  };
}
