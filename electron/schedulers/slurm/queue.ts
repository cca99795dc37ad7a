import { parseClock } from '../../../shared/format/duration.ts';
import { commandLine, type Query } from '../../../shared/format/shell.ts';
import type { Listing, Target } from '../scheduler.ts';
import { tokenIn, tokenInPath } from '../token.ts';
import { CLEAN_ENVIRONMENT, requireAnswer, serverOption } from './commands.ts';
import { joinComponents } from './heterogeneous.ts';
import { readTable, ROW_START } from './records.ts';
import { toRow } from './rows.ts';
import { meaningOf } from './states.ts';
import { textOf } from './values.ts';

// -O rather than -o: only it has the requeue count and the full 8-bit exit code.
// oxfmt-ignore
export const QUEUE_COLUMNS = [
  'JobArrayID', 'JobID', 'State', 'Reason', 'exit_code', 'RestartCnt', 'SubmitTime', 'StartTime', 'EndTime',
  'TimeUsed', 'TimeLimit', 'Partition', 'Account', 'NodeList', 'tres-alloc', 'Dependency', 'WorkDir',
  'STDOUT', 'STDERR', 'Comment', 'Command', 'Name',
] as const;

type Column = (typeof QUEUE_COLUMNS)[number];

/** The path as the user gave it. squeue 22.05 fills in the default name, wrongly for array tasks. */
export function chosenLog(field: string, workdir: string): string | undefined {
  const path = field.startsWith(`${workdir}/`) ? field.slice(workdir.length + 1) : field;
  return /^slurm-\d+\.out$/.test(path) ? undefined : (textOf(path) ?? undefined);
}

/** A requeued job is COMPLETING until its last attempt is cleaned up, but already shows the forecast times of a waiting job. */
function stateOf({ State, TimeUsed, StartTime, EndTime }: Record<Column, string>): string {
  return State === 'COMPLETING' && parseClock(TimeUsed) === 0 && EndTime !== StartTime ? 'PENDING' : State;
}

export function squeueScript(server: string | null, options: string[], columns: readonly string[]): string {
  const squeue = commandLine(['squeue', ...serverOption(server), '--noheader', ...options]);
  return `${CLEAN_ENVIRONMENT}\ns=$'\\037'\n${squeue} -O "${columns.map((column) => `${column}:$s`).join()}"`;
}

export function listQueue({ server, version }: Target): Query<Listing> {
  const columns = [...QUEUE_COLUMNS, ...(Number.parseFloat(version) >= 25.11 ? (['Sluid'] as const) : [])];
  return {
    purpose: 'List the queue',
    script: squeueScript(server, ['--me', '--all', '--states=all'], columns),
    timeoutSeconds: 60,
    maxBytes: 128 * 1024 * 1024,
    schedulerCalls: 1,
    parse: (output) => {
      const { rows, unreadable } = readTable('squeue', requireAnswer('squeue', output), columns, (record) =>
        toRow({
          source: 'queue',
          id: record.JobArrayID,
          rawId: record.JobID,
          sluid: record.Sluid,
          token: tokenIn(record.Comment) ?? tokenInPath(record.Command),
          meaning: meaningOf(stateOf(record), record.exit_code, record.Reason, record.Dependency),
          restarts: Number(record.RestartCnt) || 0,
          submit: record.SubmitTime,
          start: record.StartTime,
          end: record.EndTime,
          elapsedSeconds: parseClock(record.TimeUsed),
          limit: record.TimeLimit,
          partition: record.Partition,
          account: record.Account,
          nodes: record.NodeList,
          tres: record['tres-alloc'],
          workdir: record.WorkDir,
          name: record.Name,
          stdout: chosenLog(record.STDOUT, record.WorkDir),
          stderr: chosenLog(record.STDERR, record.WorkDir),
        }),
      );
      return { rows: joinComponents(rows), unreadable };
    },
  };
}

const IDS_PER_PART = 256;

/** By ranges of ids, which keeps an array's tasks, a job's steps and a heterogeneous job's components together. */
export function splitListing(stdout: string): string[] {
  const parts = new Map<number, string[]>();
  let lines: string[] = [];
  for (const line of stdout.split('\n')) {
    if (ROW_START.test(line)) {
      const range = Math.floor(Number.parseInt(line) / IDS_PER_PART);
      // Whatever precedes the first row goes with it.
      lines = parts.get(range) ?? (parts.size === 0 ? lines : []);
      parts.set(range, lines);
    }
    lines.push(line);
  }
  return Array.from(parts.values(), (part) => part.join('\n'));
}
