import type { SchedulerRow } from '../../../shared/evidence.ts';
import { commandLine, type Output, type Query } from '../../../shared/shell.ts';
import { foldWaitingTasks } from '../array-tasks.ts';
import { commandFailed, notAListing } from '../replies.ts';
import type { AccountingSelection, Listing, Target } from '../scheduler.ts';
import { CLEAN_ENVIRONMENT, NO_JOBS } from './commands.ts';
import type { Dialect } from './dialect.ts';
import { readRecords } from './long-format.ts';
import { type Reading, toRow } from './rows.ts';
import { calendarParts } from './times.ts';

const LIMITS = { timeoutSeconds: 120, maxBytes: 256 * 1024 * 1024, schedulerCalls: 1 };

/** The event log is missing or closed to users. */
const NO_HISTORY =
  /lsb\.events.*(No such file|Permission denied)|LSB_SHAREDIR not defined|bhist: (command )?not found/i;

/** LSF prints neither the year nor what `$HOME` is. The tables of load thresholds are a third of the bytes. */
function framed(command: string): string {
  return [
    CLEAN_ENVIRONMENT,
    'set -o pipefail',
    'echo "Listed at $(date +%s) for $HOME"',
    `${command} | sed -e '/^ load[S]/d' -e '/^  *r15s /d' -e '/^ Combined: /d' -e '/^ Effective: /d'`,
    'status=$?',
    "echo 'End of the list'",
    'exit $status',
  ].join('\n');
}

function readListing(context: Omit<Reading, 'home' | 'now'>, program: string, output: Output): Listing {
  const [, seconds, home = '', body = ''] =
    /^Listed at (\d+) for (.*)\n([^]*)^End of the list$/m.exec(output.stdout) ?? [];
  const now = Number(seconds) * 1000;
  const { records, unreadable } = readRecords(body, new Date(now).getUTCFullYear());
  const isBlank = records.length + unreadable.length === 0;
  if (seconds && isBlank && NO_JOBS.test(`${body}\n${output.stderr}`)) return { rows: [], unreadable };
  if (output.status !== 0) throw commandFailed(context.dialect.label, program, { ...output, stdout: body });
  if (isBlank) throw notAListing(program, (seconds ? body : output.stdout).trim() || 'nothing at all');

  const reading = { ...context, home, now };
  const rows: SchedulerRow[] = [];
  for (const record of records) {
    const row = toRow(reading, record);
    if (row === null) unreadable.push(`Job <${record.id}>, ${record.header}`);
    else if (row !== 'no news') rows.push(row);
  }
  return { rows: foldWaitingTasks(rows), unreadable };
}

/** The long format, as only it has seconds, and on OpenLava exit codes and reasons. */
export function listQueue(dialect: Dialect, target: Target): Query<Listing> {
  return {
    purpose: 'List the queue',
    script: framed(commandLine(['bjobs', '-a', '-UF', '-u', target.user])),
    ...LIMITS,
    parse: (output) => readListing({ dialect, target, source: 'queue' }, 'bjobs', output),
  };
}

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
  // bhist reads every user's events, which takes minutes at a large site; the daemon has recent endings in memory.
  const forgetsAt = Math.floor(endedSince / 1000) + remembered;
  return `if [ "$(date +%s)" -lt ${forgetsAt} ]; then ${commandLine(['bjobs', '-d', '-UF', '-u', user])}; else ${fromLogs}; fi`;
}

/** bhist selects by the minute. */
function isSelected(selection: AccountingSelection, { sighting: { endedAt } }: SchedulerRow): boolean {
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
    ...LIMITS,
    parse: (output) => {
      if (NO_HISTORY.test(output.stderr)) return null;
      const { rows, unreadable } = readListing({ dialect, target, source: 'accounting' }, 'bhist', output);
      return { rows: rows.filter((row) => isSelected(selection, row)), unreadable };
    },
  };
}
