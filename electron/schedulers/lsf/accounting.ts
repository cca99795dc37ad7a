import type { SchedulerRow } from '../../../shared/model/scheduler-status.ts';
import { commandLine, type Query } from '../../../shared/format/shell.ts';
import type { AccountingSelection, Listing, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import recentTemplate from './accounting.sh?raw';
import { framed, LISTING_LIMITS } from './commands.ts';
import type { Dialect } from './dialect.ts';
import { readListing } from './rows.ts';
import { calendarParts } from './values.ts';

/** The event log is missing or closed to users. */
const NO_HISTORY =
  /lsb\.events.*(No such file|Permission denied)|LSB_SHAREDIR not defined|bhist: (command )?not found/i;

function historyCommand(
  { isIbm }: Dialect,
  { user, traits }: Target,
  selection: AccountingSelection,
): string {
  const bhist = ['bhist', isIbm ? '-UF' : '-l', '-u', user];
  // One malformed id would fail the whole call. 0 stands for all jobs, so an id that cannot exist fills in.
  if ('ids' in selection)
    return commandLine([
      ...bhist,
      '-a',
      '-n',
      0,
      ...selection.ids.map((id) => (/^[1-9]\d{0,9}$/.test(id) ? id : 2 ** 31 - 1)),
    ]);

  const { endedSince, endedBefore } = selection;
  const moment = (instant: number): string =>
    calendarParts(instant)
      .join('/')
      .replace(/\/(\d+)$/, ':$1');
  const interval = `${moment(endedSince)},${endedBefore ? moment(endedBefore + 60_000) : ''}`;
  const fromLogs = commandLine([...bhist, '-C', interval, ...(endedBefore ? ['-n', 0] : [])]);
  const remembered = Number(traits.rememberedSeconds);
  if (!isIbm || endedBefore || !remembered) return fromLogs;
  const forgetsAt = Math.floor(endedSince / 1000) + remembered;
  const fromDaemon = commandLine(['bjobs', '-d', '-UF', '-u', user]);
  return fillShell(recentTemplate, { forgetsAt, fromDaemon, fromLogs });
}

/** bhist selects by the minute. */
function isSelected(selection: AccountingSelection, { status: { endedAt } }: SchedulerRow): boolean {
  return 'ids' in selection || (endedAt ?? 0) < (selection.endedBefore ?? Infinity);
}

export function accounting(
  dialect: Dialect,
  target: Target,
  selection: AccountingSelection,
): Query<Listing | null> {
  return {
    purpose: 'Read the history',
    script: framed(historyCommand(dialect, target, selection)),
    ...LISTING_LIMITS,
    parse: (output) => {
      if (NO_HISTORY.test(output.stderr)) return null;
      const { rows, unreadable } = readListing({ dialect, target, source: 'accounting' }, 'bhist', output);
      return { rows: rows.filter((row) => isSelected(selection, row)), unreadable };
    },
  };
}
