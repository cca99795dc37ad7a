import { parseClock } from '../../../shared/duration.ts';
import { commandLine, type Query } from '../../../shared/shell.ts';
import type { Listing, Target } from '../scheduler.ts';
import { tokenIn } from '../token.ts';
import { CLEAN_ENVIRONMENT, requireAnswer, serverOption } from './commands.ts';
import { textOf } from './fields.ts';
import { joinComponents } from './heterogeneous.ts';
import { toRow } from './rows.ts';
import { meaningOf } from './states.ts';
import { readTable } from './table.ts';

// -O rather than -o: only it has the requeue count and the full 8-bit exit code.
// prettier-ignore
export const QUEUE_COLUMNS = [
  'JobArrayID', 'JobID', 'State', 'Reason', 'exit_code', 'RestartCnt', 'SubmitTime', 'StartTime', 'EndTime',
  'TimeUsed', 'TimeLimit', 'Partition', 'Account', 'NodeList', 'tres-alloc', 'Dependency', 'WorkDir',
  'STDOUT', 'STDERR', 'Comment', 'Name',
] as const;

/** The path as the user gave it. squeue 22.05 fills in the default name, wrongly for array tasks. */
function chosenLog(field: string, workdir: string): string | undefined {
  const path = field.startsWith(`${workdir}/`) ? field.slice(workdir.length + 1) : field;
  return /^slurm-\d+\.out$/.test(path) ? undefined : (textOf(path) ?? undefined);
}

export function squeueScript(server: string | null, options: string[], columns: readonly string[]): string {
  const squeue = commandLine(['squeue', ...serverOption(server), '--noheader', ...options]);
  return `${CLEAN_ENVIRONMENT}\ns=$'\\037'\n${squeue} -O "${columns.map((column) => `${column}:$s`).join()}"`;
}

export function listQueue({ server }: Target): Query<Listing> {
  return {
    purpose: 'List the queue',
    script: squeueScript(server, ['--me', '--all', '--states=all'], QUEUE_COLUMNS),
    timeoutSeconds: 60,
    maxBytes: 128 * 1024 * 1024,
    schedulerCalls: 1,
    parse: (output) => {
      const { rows, unreadable } = readTable(
        'squeue',
        requireAnswer('squeue', output),
        QUEUE_COLUMNS,
        (record) =>
          toRow({
            source: 'queue',
            id: record.JobArrayID,
            rawId: record.JobID,
            token: tokenIn(record.Comment),
            meaning: meaningOf(record.State, record.exit_code, record.Reason, record.Dependency),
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
