import type { LogPatterns, LogEnding } from '../../../shared/model/scheduler-status.ts';
import { firstHost } from '../../../shared/format/hosts.ts';
import type { LogContext } from '../scheduler.ts';

/** What %a gives outside an array. */
const NO_INDEX = '4294967294';

export function logPatterns(
  output: string | undefined,
  error: string | undefined,
  isArray: boolean,
  folder?: string,
): LogPatterns {
  const stdout = output || `${folder ? `${folder}/` : ''}${isArray ? 'slurm-%A_%a.out' : 'slurm-%j.out'}`;
  return { stdout, stderr: error && error !== stdout ? error : null };
}

/** Follows "filename pattern" in https://slurm.schedmd.com/sbatch.html. */
export function expandLogPattern(
  pattern: string,
  {
    schedulerId,
    taskId,
    index,
    name,
    user,
    hosts,
    hostName,
    version = '',
    restarts = 0,
    uniqueId,
  }: LogContext,
): string {
  if (pattern.includes('\\')) return pattern.replaceAll('\\', '');
  const release = Number.parseFloat(version);
  const numbers: Record<string, string> = {
    A: schedulerId,
    a: String(index ?? NO_INDEX),
    j: taskId ?? schedulerId,
    J: taskId ?? schedulerId,
    n: '0',
    t: '0',
    ...(release >= 24.11 && { b: String(index ?? NO_INDEX).slice(-1) }),
    ...(release >= 25.11 && { r: String(restarts) }),
  };
  const texts: Record<string, string> = {
    '%': '%',
    N: (hostName ?? firstHost(hosts ?? '')).replace(/\..*/, ''),
    s: 'batch',
    u: user,
    x: name,
    ...(release >= 25.11 && uniqueId && { S: uniqueId }),
  };
  return pattern.replace(
    /%(\d*)(.)/g,
    (placeholder, width: string, letter: string) =>
      numbers[letter]?.padStart(Math.min(10, Number(width)), '0') ?? texts[letter] ?? placeholder,
  );
}

/** Reads the lines that slurmstepd adds to a log. They name the job, as a log may be shared or appended to. */
export function endingInLog(tail: string, taskId: string): LogEnding | null {
  if (
    new RegExp(
      `StepId=${taskId}\\.\\S+ exceeded memory limit|oom.kill event.* StepId=${taskId}\\.batch`,
    ).test(tail)
  ) {
    return { state: 'out_of_memory', reason: 'Exceeded its memory limit' };
  }
  const cause = [
    ...tail.matchAll(new RegExp(`\\*\\*\\* JOB ${taskId} ON \\S+ CANCELLED AT \\S+ (.*)\\*\\*\\*`, 'g')),
  ].at(-1)?.[1];
  if (cause === undefined || /REQUEUE|PREEMPTION/.test(cause)) return null;
  if (cause.includes('TIME LIMIT')) return { state: 'timed_out', reason: 'Reached its time limit' };
  if (cause.includes('NODE FAILURE')) return { state: 'failed', reason: 'Its node failed' };
  return { state: 'cancelled', reason: 'Cancelled, as its log says' };
}
