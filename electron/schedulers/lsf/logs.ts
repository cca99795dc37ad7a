import type { LogEnding, LogPatterns } from '../../../shared/model/scheduler-status.ts';
import { quote } from '../../../shared/format/shell.ts';
import type { LogContext, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { CLEAN_ENVIRONMENT } from './commands.ts';
import peekTemplate from './logs-peek.sh?raw';
import { AT_RUN_LIMIT, causeIn, exitIn, INTERRUPTED, isAtRunLimit, type Meaning, SIGINT } from './states.ts';
import { readStamp } from './values.ts';

const SIGKILL = 9;

/** In a folder, LSF names the file after the job. */
export function logPatterns(output: string, error: string | undefined, stem = '%J'): LogPatterns {
  const stdout = output.replace(/\/$/, `/${stem}.out`);
  const stderr = error?.replace(/\/$/, `/${stem}.err`);
  return { stdout, stderr: stderr && stderr !== stdout ? stderr : null };
}

export function expandLogPattern(pattern: string, { schedulerId, index }: LogContext): string {
  return pattern.replaceAll('%J', schedulerId).replaceAll('%I', String(index ?? 0));
}

/** The same path as a word for the running job's shell. */
export function pathInJob(pattern: string): string {
  const variables: Record<string, string> = { '%J': '"$LSB_JOBID"', '%I': '"${LSB_JOBINDEX:-0}"' };
  return pattern
    .split(/(%[JI])/)
    .map((part, position) => (position % 2 === 1 ? variables[part] : part && quote(part)))
    .join('');
}

export function peekLog(_: Target, { schedulerId, index }: LogContext, stream: 'stdout' | 'stderr'): string {
  const job = quote(index === null ? schedulerId : `${schedulerId}[${index}]`);
  return fillShell(peekTemplate, { environment: CLEAN_ENVIRONMENT, job, stream });
}

function meaningOfReport(report: string): Meaning | null {
  const when = (label: string): number | null =>
    readStamp(new RegExp(`^${label} at (.*)`, 'm').exec(report)?.[1] ?? '', 0);
  // Between the two rules stands the job's own text.
  const ending = /^-{60}\n(?:[^]*?\n)?-{60}\n([^]*?)^Resource usage summary/m.exec(report)?.[1] ?? '';
  if (/^Successfully completed\.$/m.test(ending))
    return { state: 'succeeded', reason: 'Its job report says that it completed successfully' };
  if (!/^(Exited|TERM_)/m.test(ending)) return null;
  const exit = exitIn(ending);
  const elapsedSeconds = ((when('Results reported') ?? 0) - (when('Started') ?? Infinity)) / 1000;
  // Only IBM's reports name the cluster, and only they name causes.
  if (report.includes(' in cluster <')) return causeIn(ending) ?? exit;
  if (isAtRunLimit(exit, elapsedSeconds, null)) return AT_RUN_LIMIT;
  return exit.signal === SIGINT ? INTERRUPTED : exit;
}

/** Reads the report that LSF adds to the output file. It names the job, as a log may be shared or appended to. */
export function endingInLog(tail: string, taskId: string, index: number | null): LogEnding | null {
  const job = index === null ? taskId : `${parseInt(taskId)}[${index}]`;
  const report = tail.split(/^Subject: Job /m).findLast((part) => part.startsWith(`${job}: `));
  const { state, reason, interruption, signal } = meaningOfReport(report ?? '') ?? {};
  if (interruption === 'requeued') return null;
  if (
    reason &&
    (state === 'succeeded' ||
      state === 'timed_out' ||
      state === 'out_of_memory' ||
      state === 'cancelled' ||
      state === 'failed')
  )
    return { state, reason };
  // Of any other exit the wrapper has left a more exact record.
  return signal === SIGKILL
    ? { state: 'failed', reason: 'Its job report says that it was killed (SIGKILL)' }
    : null;
}
