// Reads `qstat -j`, which alone tells a job's token, folder, logs, throttle and error.
import type { LogPatterns } from '../../../shared/model/scheduler-status.ts';
import { logPatterns } from './logs.ts';
import type { Settings } from './values.ts';

// oxfmt-ignore
const FIELDS = ['job_number', 'submission_time', 'sge_o_home', 'cwd', 'project', 'context', 'merge', 'stdout_path_list', 'stderr_path_list', 'maximum concurrency', 'task_concurrency', 'error.reason'];

/** Leaves out the rest, above all the environment that -V copies. */
export const KEEP_DETAILS = `grep -aE '^(${FIELDS.join('|')})[ 0-9]*:'`;

export function detailsById(text: string): Map<string | undefined, Settings> {
  const jobs = text.split(/^(?=job_number:)/m).map((job): Settings => {
    const lines = job.matchAll(/^(\w[^:\n]*): +(.*(?:\n {20,}.*)*)/gm);
    return Object.fromEntries(
      Array.from(lines, ([, name = '', value = '']) => [name.replace(/[ _]+/g, '_'), value.trim()]),
    );
  });
  return new Map(jobs.map((job) => [job.job_number, job]));
}

/** A job that is no array has its error under task 1. */
export function errorOf(details: Settings, index = 1): string | null {
  const said = details[`error_reason_${index}`]?.split('\n')[0];
  return said?.replace(/^[\d/-]+ [\d:.]+ \[[\d:]+\]: (error: )?/, '') ?? null;
}

export function logsOf(details: Settings, name: string, isArray: boolean): LogPatterns {
  const pathIn = (list: string | undefined): string | undefined => list?.replace(/^[^:]*:[^:]*:/, '');
  return logPatterns({
    stdout: pathIn(details.stdout_path_list),
    stderr: pathIn(details.stderr_path_list),
    isMerged: /^y/i.test(details.merge ?? ''),
    name,
    home: details.sge_o_home ?? '',
    isArray,
  });
}
