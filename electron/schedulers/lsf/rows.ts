// Turns the long format's records into rows.
import type { Description, SchedulerRow, SchedulerStatus } from '../../../shared/model/scheduler-status.ts';
import type { Output } from '../../../shared/format/shell.ts';
import { foldWaitingTasks } from '../array-tasks.ts';
import { commandFailed, notAListing } from '../command-errors.ts';
import { newDescription, newStatus } from '../rows.ts';
import type { Listing, Target } from '../scheduler.ts';
import { tokenIn } from '../token.ts';
import { NO_JOBS } from './commands.ts';
import type { Dialect } from './dialect.ts';
import { logPatterns } from './logs.ts';
import { isPerSlot } from './memory.ts';
import { fieldIn, type JobEvent, type JobRecord, readRecords, slotsByHost } from './records.ts';
import { reservedMemoryIn } from './requirements.ts';
import {
  AT_MEMORY_LIMIT,
  AT_RUN_LIMIT,
  causeIn,
  exitIn,
  INTERRUPTED,
  isAtRunLimit,
  liveMeaning,
  type Meaning,
  SIGINT,
} from './states.ts';

export interface Reading {
  dialect: Dialect;
  target: Target;
  source: SchedulerStatus['source'];
  home: string;
  now: number;
}

interface Attempt {
  events: JobEvent[];
  start: JobEvent | undefined;
  end: JobEvent | undefined;
  slots: Map<string, number>;
  limitSeconds: number | null;
  isOverMemory: boolean;
  token: string | null;
}

const START = /^(?:started|dispatched|the [\w -]+ command is started)\b[^<]*((?:<[^<>]+> ?)+)/i;
const END = /^(Done successfully|Exited|Completed <|Termination request issued)/;
/** bkill sends INT, TERM and KILL in turn, and so do brequeue and a memory limit. */
const SIGNALS_OF_BKILL = new Set<number | null | undefined>([2, 9, 15]);

function lastAttempt({ header, events: all, limits, peakMemoryMb }: JobRecord): Attempt {
  const events = all.slice(all.findLastIndex(({ text }) => /^pending/i.test(text)) + 1);
  const start = events.find(({ text }) => START.test(text));
  return {
    events,
    start,
    end: events.find(({ text }) => END.test(text)),
    slots: slotsByHost(START.exec(start?.text ?? '')?.[1] ?? ''),
    limitSeconds: limits.seconds,
    isOverMemory: (peakMemoryMb ?? 0) >= (limits.memoryMb ?? Infinity),
    token: tokenIn(header),
  };
}

/** What OpenLava says of a job that outlived its node's daemon, however well it ended. */
const STATUS_LOST: Meaning = { state: 'unknown', reason: 'The scheduler lost its exit status' };
const ASKING_HISTORY: Meaning = { state: 'finishing', reason: 'It has ended; asking the history why' };

function endedMeaning({ dialect, source, target }: Reading, attempt: Attempt, end: JobEvent): Meaning {
  const { events, start, limitSeconds } = attempt;
  if (/^(Done|Completed <done>)/.test(end.text)) return { state: 'succeeded', exitCode: 0 };
  // The start's own words hold paths of the user's.
  const story = events.flatMap(({ text }) => (text.includes('CWD <') ? [] : text)).join('\n');
  const cause = causeIn(story);
  if (cause) return cause;
  const exit = exitIn(story);
  if (!start) return { state: 'cancelled', reason: 'Cancelled before it started' };
  if (dialect.isIbm) return exit;
  if (isAtRunLimit(exit, (end.at - start.at) / 1000, limitSeconds)) return AT_RUN_LIMIT;
  const isBare = !(exit.signal ?? exit.exitCode);
  const awaitsHistory = source === 'queue' && target.traits.history === 'yes';
  // Killed while it is being started, a job has the signal's bare number for its exit code.
  if (exit.exitCode === SIGINT && awaitsHistory) return ASKING_HISTORY;
  if (!isBare && !SIGNALS_OF_BKILL.has(exit.signal)) return exit;
  // OpenLava does not say that it killed a job for its memory; only the figures tell.
  if (attempt.isOverMemory && target.traits.enforcesMemory === 'yes') return AT_MEMORY_LIMIT;
  if (isBare && (!awaitsHistory || attempt.token)) return STATUS_LOST;
  if (awaitsHistory) return ASKING_HISTORY;
  return source === 'queue' && exit.signal === SIGINT ? INTERRUPTED : exit;
}

function memoryOf({ target: { traits } }: Reading, record: JobRecord, slotsPerHost: number): number | null {
  const asked = reservedMemoryIn(fieldIn(record.submitted.text, 'Requested Resources') ?? '', traits);
  if (asked) return asked.megabytes * (asked.isPerSlot ? slotsPerHost : 1);
  const { memoryMb } = record.limits;
  return memoryMb && memoryMb * (isPerSlot(traits, 'limit') ? slotsPerHost : 1);
}

function describe(reading: Reading, record: JobRecord, { events, slots }: Attempt): Description {
  const { header, submitted, index } = record;
  const asked = (label: string): string | undefined => fieldIn(submitted.text, label) ?? undefined;
  const ranIn = events.map(({ text }) => fieldIn(text, 'Execution CWD')).find(Boolean);
  const counts = [...slots.values()];
  const cpus =
    counts.reduce((sum, count) => sum + count, 0) ||
    Number(/, (\d+)(?:-\d+)? (?:Task\(s\)|Processors Requested)/.exec(submitted.text)?.[1] ?? 1);
  const output = asked('Output File(?: \\(overwrite\\))?');
  // OpenLava's bhist takes the %I in a path for a format of printf.
  const isGarbled = !reading.dialect.isIbm && reading.source === 'accounting' && index !== null;
  const project = fieldIn(header, 'Project');
  return newDescription({
    name: record.name ?? fieldIn(header, 'Command(?: ?\\(Spooled\\))?')?.slice(0, 100) ?? record.id,
    queue: fieldIn(header, 'Queue') ?? asked('to Queue') ?? null,
    account: project === 'default' ? null : project,
    workdir:
      (ranIn ?? asked('Specified CWD') ?? asked('CWD'))?.replace(/^\$HOME/, () => reading.home) ?? null,
    cpus,
    memoryMb: memoryOf(reading, record, counts.length > 0 ? Math.max(...counts) : cpus),
    gpus: Number(/\bnum=(\d+)/.exec(asked('Requested GPU') ?? '')?.[1]) || null,
    limitSeconds: record.limits.seconds,
    logs: output && !isGarbled ? logPatterns(output, asked('Error File(?: \\(overwrite\\))?')) : null,
  });
}

/** Null for a record that lacks what its state promises; `'no news'` for one that tells of no ending that we could use. */
export function toRow(reading: Reading, record: JobRecord): SchedulerRow | 'no news' | null {
  const attempt = lastAttempt(record);
  const status = fieldIn(record.header, 'Status');
  const isLive = status !== null && status !== 'DONE' && status !== 'EXIT';
  const end = isLive ? undefined : attempt.end;
  if (reading.source === 'accounting' && !end && (isLive || status === null)) return 'no news';
  const meaning = isLive
    ? liveMeaning(reading.dialect, status, record.reasons)
    : end && endedMeaning(reading, attempt, end);
  if (!meaning) return null;
  // Once a job of ours is missing, its wrapper's record decides.
  if (meaning === STATUS_LOST && attempt.token) return 'no news';
  const startedAt = attempt.start?.at ?? null;
  const cpuSeconds = /CPU time used is ([\d.]+)/.exec(end?.text ?? '')?.[1];
  const until = end?.at ?? reading.now;
  return {
    schedulerId: record.id,
    token: attempt.token,
    indexes: record.index === null ? null : [[record.index, record.index]],
    status: newStatus(reading.source, {
      isDatedByStart: true,
      queuedAt: record.submitted.at,
      startedAt,
      endedAt: end?.at ?? null,
      elapsedSeconds:
        startedAt === null || meaning.state === 'suspended' ? null : Math.max(0, (until - startedAt) / 1000),
      hosts: [...attempt.slots.keys()].join(',') || null,
      taskId: record.index !== null && startedAt !== null ? `${record.id}[${record.index}]` : null,
      cpuSeconds: cpuSeconds ? Number(cpuSeconds) : null,
      peakMemoryMb: record.peakMemoryMb,
      ...meaning,
    }),
    description: describe(reading, record, attempt),
  };
}

export function readListing(
  context: Omit<Reading, 'home' | 'now'>,
  program: string,
  output: Output,
): Listing {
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
