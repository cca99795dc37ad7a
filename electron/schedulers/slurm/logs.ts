import type { LogPatterns, LogVerdict } from '../../../shared/evidence.ts';
import { firstHost } from '../../../shared/hosts.ts';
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
  { schedulerId, taskId, index, name, user, hosts }: LogContext,
): string {
  if (pattern.includes('\\')) return pattern.replaceAll('\\', '');
  const numbers: Record<string, string> = {
    A: schedulerId,
    a: String(index ?? NO_INDEX),
    j: taskId ?? schedulerId,
    J: taskId ?? schedulerId,
    n: '0',
    t: '0',
  };
  const texts: Record<string, string> = {
    '%': '%',
    N: firstHost(hosts ?? '').replace(/\..*/, ''),
    s: 'batch',
    u: user,
    x: name,
  };
  return pattern.replace(
    /%(\d*)(.)/g,
    (placeholder, width: string, letter: string) =>
      numbers[letter]?.padStart(Math.min(10, Number(width)), '0') ?? texts[letter] ?? placeholder,
  );
}

/** Reads the lines that slurmstepd adds to a log. They name the job, as a log may be shared or appended to. */
export function verdictInLog(tail: string, taskId: string): LogVerdict | null {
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
