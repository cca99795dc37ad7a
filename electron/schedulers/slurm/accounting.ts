import { parseClock } from '../../../shared/duration.ts';
import { commandLine, type Query } from '../../../shared/shell.ts';
import type { AccountingSelection, Listing, Target } from '../scheduler.ts';
import { tokenIn } from '../token.ts';
import { CLEAN_ENVIRONMENT, requireAnswer, serverOption } from './commands.ts';
import { optionsInSubmitLine } from './options.ts';
import { toRows } from './rows.ts';
import { meaningOf } from './states.ts';
import { readTable } from './table.ts';

// prettier-ignore
export const ACCOUNTING_COLUMNS = [
  'JobID', 'JobIDRaw', 'State', 'ExitCode', 'Submit', 'Start', 'End', 'Elapsed', 'Timelimit', 'Partition',
  'Account', 'NodeList', 'ReqTRES', 'WorkDir', 'JobName', 'SubmitLine',
] as const;

/** Naming the states is the only way to get jobs that were cancelled before they could start. */
const ENDED_STATES = 'BF,CA,CD,DL,F,NF,OOM,PR,RQ,TO';

function selectionOptions(selection: AccountingSelection): string[] {
  if ('ids' in selection) return [`--jobs=${selection.ids.join(',')}`];
  // Without a start, sacct begins at midnight; without an end, --state finds nothing.
  const start = new Date(selection.endedSince).toISOString().slice(0, 19);
  return [`--starttime=${start}`, '--endtime=now', `--state=${ENDED_STATES}`];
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
    '--allocations',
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
      return readTable('sacct', requireAnswer('sacct', output), columns, (record) => {
        const submitLine = hasSubmitLine ? record.SubmitLine : '';
        const options = optionsInSubmitLine(submitLine);
        return toRows({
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
          tres: record.ReqTRES,
          workdir: record.WorkDir,
          name: record.JobName,
          stdout: options.get('output'),
          stderr: options.get('error'),
        });
      });
    },
  };
}
