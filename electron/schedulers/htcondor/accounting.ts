import { commandLine, type Query, quote } from '../../../shared/format/shell.ts';
import type { AccountingSelection, Listing, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import template from './accounting.sh?raw';
import { amongClusters, IS_NO_GATE, LISTING_LIMITS, ownedBy } from './commands.ts';
import { SET_SEPARATOR } from './records.ts';
import { PRINT_JOBS, readListing } from './rows.ts';

const NO_HISTORY = 'history is off';

function historyOptions(user: string, selection: AccountingSelection): string[] {
  const own = `${ownedBy(user)} && ${IS_NO_GATE}`;
  if ('ids' in selection) return ['-constraint', `${own} && ${amongClusters(selection.ids)}`];
  const since = Math.floor(selection.endedSince / 1000);
  const before = selection.endedBefore
    ? ` && EnteredCurrentStatus < ${Math.ceil(selection.endedBefore / 1000)}`
    : '';
  return [
    '-constraint',
    `${own} && EnteredCurrentStatus >= ${since}${before}`,
    // The file is in order of leaving the queue, so a job that lingered there must not stop the scan.
    '-since',
    `EnteredCurrentStatus < ${since} && member(unparse(LeaveJobInQueue), {"", "false"})`,
  ];
}

export function accounting({ user }: Target, selection: AccountingSelection): Query<Listing | null> {
  return {
    purpose: 'Read the history',
    script: fillShell(template, {
      setSeparator: SET_SEPARATOR,
      noHistory: quote(NO_HISTORY),
      options: commandLine(historyOptions(user, selection)),
      printJobs: PRINT_JOBS,
    }),
    ...LISTING_LIMITS,
    timeoutSeconds: 120,
    parse: (output) =>
      output.stdout.split('\n').includes(NO_HISTORY)
        ? null
        : readListing('condor_history', output, 'accounting'),
  };
}
