import type { SchedulerRow } from '../../../shared/model/scheduler-status.ts';
import { type Query, quote } from '../../../shared/format/shell.ts';
import { notAListing, requireSuccess } from '../command-errors.ts';
import { newDescription, newStatus } from '../rows.ts';
import type { AccountingSelection, Listing, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { tokenIn } from '../token.ts';
import template from './accounting.sh?raw';
import { COMMON_FOLDER, LABEL, PLAIN_OUTPUT } from './commands.ts';
import { endingIn } from './endings.ts';
import { sizeOf } from './site.ts';
import { megabytesOf, named, requestsIn, secondsOf, settingsIn, timeOf } from './values.ts';

// qacct reads the whole file, often gigabytes, whatever it is asked. So it is given only the records that matter.
const RECENT_BYTES = 32 * 1024 * 1024;
const SEARCHED_BYTES = 512 * 1024 * 1024;

// oxfmt-ignore
const FIELDS = ['qname', 'hostname', 'project', 'jobname', 'jobnumber', 'taskid', 'account', 'qsub_time', 'start_time', 'end_time', 'granted_pe', 'slots', 'failed', 'exit_status', 'ru_wallclock', 'cpu', 'maxvmem', 'category'];
const ABSENT = 'no accounting';
const END = 'end of records';

function rowIn(text: string, { traits }: Target): SchedulerRow | null {
  const record = settingsIn(text);
  const hardRequests = record.category?.split('-soft')[0]?.match(/(?<=-l )\S+/)?.[0];
  const requests = requestsIn(hardRequests);
  const ending = endingIn(record, requests);
  if (!ending || !record.jobname || !/^\d+$/.test(record.jobnumber ?? '')) return null;
  const index = Number(record.taskid);
  const startedAt = timeOf(record.start_time);
  return {
    schedulerId: record.jobnumber!,
    token: tokenIn(record.account ?? ''),
    indexes: index > 0 ? [[index, index]] : null,
    status: newStatus('accounting', {
      ...ending,
      queuedAt: timeOf(record.qsub_time),
      ...(startedAt && {
        startedAt,
        endedAt: timeOf(record.end_time),
        elapsedSeconds: secondsOf(record.ru_wallclock),
        hosts: named(record.hostname),
        cpuSeconds: secondsOf(record.cpu),
        peakMemoryMb: megabytesOf(record.maxvmem),
      }),
    }),
    description: newDescription({
      name: record.jobname,
      queue: named(record.qname),
      account: named(record.project),
      ...sizeOf(requests, Number(record.slots) || 1, named(record.granted_pe), traits),
    }),
  };
}

/** A failure to start counts only as a task's last word, and `qmod -rj` leaves a record without any times. */
function withoutFalseStarts(rows: SchedulerRow[]): SchedulerRow[] {
  const keyOf = ({ schedulerId, indexes }: SchedulerRow): string => `${schedulerId}.${indexes?.[0]?.[0]}`;
  const last = new Map(rows.map((row) => [keyOf(row), row]));
  return rows.filter(
    (row) => row.status.startedAt !== null || (row.status.queuedAt !== null && last.get(keyOf(row)) === row),
  );
}

export function accounting(target: Target, selection: AccountingSelection): Query<Listing | null> {
  const ids = 'ids' in selection ? selection.ids : [];
  const { endedSince = 0, endedBefore = 8e15 } = 'ids' in selection ? { endedBefore: 0 } : selection;
  const isRecent = !('ids' in selection) && selection.endedBefore === undefined;
  const { accountingFile } = target.traits;
  const wanted = new Set(ids);
  const isWanted = ({ schedulerId, status: { endedAt } }: SchedulerRow): boolean =>
    wanted.has(schedulerId) || (endedAt !== null && endedAt > endedSince - 1000 && endedAt < endedBefore);
  return {
    purpose: 'Ask how jobs ended',
    script: fillShell(template, {
      environment: PLAIN_OUTPUT,
      file: accountingFile ? quote(accountingFile) : `"${COMMON_FOLDER}/accounting"`,
      owner: quote(target.user),
      ids: quote(ids.join(' ')),
      since: Math.floor(endedSince / 1000),
      before: Math.ceil(endedBefore / 1000),
      bytes: isRecent ? RECENT_BYTES : SEARCHED_BYTES,
      fields: FIELDS.join('|'),
      absent: ABSENT,
      end: END,
    }),
    timeoutSeconds: 120,
    maxBytes: 128 * 1024 * 1024,
    schedulerCalls: 1,
    parse: (output) => {
      const stdout = requireSuccess(LABEL, 'qacct', output);
      if (stdout.includes(`${ABSENT}\n`)) return null;
      if (!stdout.includes(`${END}\n`)) throw notAListing('qacct', stdout);
      const records = stdout.split(/^(?=qname )/m).filter((text) => /^(qname|jobnumber) /m.test(text));
      const rows = records.map((text) => rowIn(text, target));
      return {
        rows: withoutFalseStarts(rows.filter((row) => row !== null)).filter(isWanted),
        unreadable: records.filter((_, at) => !rows[at]).map((text) => text.replace(/\s+/g, ' ')),
      };
    },
  };
}
