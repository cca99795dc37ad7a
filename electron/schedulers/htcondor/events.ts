// The endings of our own jobs, from their event logs: for pools whose history is off, or has been rotated away.
import type { SchedulerRow } from '../../../shared/model/scheduler-status.ts';
import { commandLine, withoutComments } from '../../../shared/format/shell.ts';
import { instantOf, newStatus } from '../rows.ts';
import type { Handle } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import source from './events.sh?raw';
import endingsTemplate from './queue-endings.sh?raw';
import { type Ad, adIn } from './records.ts';
import { completion, DROPPED, type Meaning, removal } from './states.ts';
import { isWhole, numberOf } from './values.ts';

export const EVENT_LOG = 'events.log';
export const READ_EVENTS = withoutComments(source);

// oxfmt-ignore
const COLUMNS = {
  cluster: '', proc: '', token: '', isArray: '', how: '', code: '', starts: '',
  queuedAt: '', startedAt: '', endedAt: '', host: '', cpuSeconds: '', usedMb: '', reason: '',
};

/** Prints the endings of those submissions for whose id the shell function `wanted` succeeds. */
export function printEndings(handles: Handle[], wanted: string): string | null {
  const reads = handles.flatMap(({ schedulerId, token, directory }) =>
    token && directory
      ? `! ${commandLine([wanted, schedulerId ?? '-'])} || ${commandLine(['jd_events', `${directory}/${EVENT_LOG}`, token])}`
      : [],
  );
  if (reads.length === 0) return null;
  return fillShell(endingsTemplate, { readEvents: READ_EVENTS, reads: reads.join('\n') });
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
    status: newStatus('accounting', {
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
