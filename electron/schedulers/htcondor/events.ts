// The endings of our own jobs, from their event logs: for pools whose history is off, or has been rotated away.
import type { SchedulerRow } from '../../../shared/evidence.ts';
import { commandLine, withoutComments } from '../../../shared/shell.ts';
import { instantOf, newSighting } from '../rows.ts';
import type { Handle } from '../scheduler.ts';
import { type Ad, adIn, isWhole, numberOf } from './ads.ts';
import source from './events.sh?raw';
import { completion, DROPPED, type Meaning, removal } from './states.ts';

export const EVENT_LOG = 'events.log';
export const READ_EVENTS = withoutComments(source);

// prettier-ignore
const COLUMNS = {
  cluster: '', proc: '', token: '', isArray: '', how: '', code: '', starts: '',
  queuedAt: '', startedAt: '', endedAt: '', host: '', cpuSeconds: '', usedMb: '', reason: '',
};

/** The log has the login node's local time, which only that node can turn into instants. */
const TO_EPOCH = `times=$(echo "$events" | cut -d "$s" -f 9-11 | tr "$s" '\\n' | grep '^2' | sort -u | date -f - '+%FT%T %s' 2>/dev/null)
printf '%s\\n' "$times" "$events" | awk -F "$s" -v OFS="$s" '
  NF == 1 { split($0, pair, " "); epoch[pair[1]] = pair[2] }
  NF > 1 { for (field = 9; field <= 11; field++) $field = epoch[$field]; print }'`;

/** Prints the endings of those submissions for whose id the shell function `wanted` succeeds. */
export function printEndings(handles: Handle[], wanted: string): string[] {
  const reads = handles.flatMap(({ schedulerId, token, directory }) =>
    token && directory
      ? `! ${commandLine([wanted, schedulerId ?? '-'])} || ${commandLine(['jd_events', `${directory}/${EVENT_LOG}`, token])}`
      : [],
  );
  if (reads.length === 0) return [];
  return [
    READ_EVENTS,
    `jd_read() {\n${reads.join('\n')}\n}`,
    `events=$(jd_read 2>/dev/null | grep -a '^event') || exit 0`,
    TO_EPOCH,
  ];
}

function meaningOf({ how, code, starts, reason }: Ad<typeof COLUMNS>): Meaning | null {
  if (how === 'removed' || how === 'unmade') return removal(reason);
  if (how !== 'exit' && how !== 'signal') return null;
  if (starts === '0') return DROPPED;
  return how === 'exit' ? completion(numberOf(code), null) : completion(null, numberOf(code));
}

export function eventRowIn(line: string): SchedulerRow | null {
  const ad = adIn(line, 'event', COLUMNS);
  const meaning = ad && meaningOf(ad);
  if (!ad?.token || !meaning || !isWhole(ad.cluster)) return null;
  const startedAt = instantOf(ad.startedAt);
  const endedAt = instantOf(ad.endedAt);
  const isTask = isWhole(ad.proc);
  return {
    schedulerId: ad.cluster,
    token: ad.token,
    // Without indexes, a row stands for all the tasks that never started.
    indexes: isTask && ad.isArray ? [[Number(ad.proc), Number(ad.proc)]] : null,
    description: null,
    sighting: newSighting('accounting', {
      ...meaning,
      // The log does not tell whether a removal ended a run, or the wait for the next one.
      restarts: ad.code === undefined ? null : Math.max(0, (numberOf(ad.starts) ?? 0) - 1),
      startedAt,
      endedAt,
      elapsedSeconds: startedAt && endedAt && (endedAt - startedAt) / 1000,
      hosts: ad.host ?? null,
      taskId: isTask ? `${ad.cluster}.${ad.proc}` : null,
      cpuSeconds: numberOf(ad.cpuSeconds) || null,
      peakMemoryMb: numberOf(ad.usedMb) || null,
    }),
  };
}
