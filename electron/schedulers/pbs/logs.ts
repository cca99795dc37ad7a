// PBS keeps a job's output on the node and delivers it at the end. In our patterns %j is the job's number,
// %J its full id, %a the index of a task and %% a percent sign.
import { posix } from 'node:path';
import type { LogEnding, LogPatterns } from '../../../shared/model/scheduler-status.ts';
import { firstHost } from '../../../shared/format/hosts.ts';
import { commandLine, quote } from '../../../shared/format/shell.ts';
import { withoutPlaceholders } from '../notation.ts';
import type { LogContext, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import type { Dialect } from './dialect.ts';
import mirrorTemplate from './logs-mirror.sh?raw';
import { type Attributes, variableOf } from './records.ts';
import { taskIdOf } from './values.ts';

export const INDEX_TAG = '^array_index^';

/** What decides where the logs go. */
export interface Delivery {
  name: string;
  isArray: boolean;
  /** Relative paths start here. */
  folder: string;
  home: string;
  /** The values of -o, -e, -j and -k. */
  output?: string;
  error?: string;
  join?: string;
  keep?: string;
}

export function withoutHost(path: string): string {
  return path.replace(/^[\w.-]+:/, '');
}

function patternOf({ kind }: Dialect, delivery: Delivery, stream: 'o' | 'e'): string {
  const { name, isArray, folder, home, keep = '' } = delivery;
  const suffix = isArray ? (kind === 'torque' ? '-%a' : '.%a') : '';
  const standard = `${withoutPlaceholders(name)}.${stream}%j${suffix}`;
  if (keep.includes(stream) && !keep.includes('d'))
    return posix.join(
      withoutPlaceholders(home),
      kind === 'torque' ? `${withoutPlaceholders(name)}${suffix}.${stream}%j` : standard,
    );

  const chosen = withoutHost((stream === 'o' ? delivery.output : delivery.error) ?? '');
  const path =
    kind === 'torque'
      ? withoutPlaceholders(chosen)
          .replace(/\$(PBS_JOBID\b|\{PBS_JOBID\})/g, '%J')
          .replace(/\$(PBS_JOBNAME\b|\{PBS_JOBNAME\})/g, () => withoutPlaceholders(name) + suffix)
          .replace(/^(~|\$HOME|\$\{HOME\})(?=\/)/, () => withoutPlaceholders(home))
      : withoutPlaceholders(chosen).replaceAll(INDEX_TAG, '%a');
  const inFolder = (file: string): string =>
    file.startsWith('/') ? file : posix.join(withoutPlaceholders(folder), file);
  if (path === '') return inFolder(standard);
  if (path === '/dev/null') return path;
  if (!/(^|\/)\.{0,2}$/.test(path)) return inFolder(kind === 'torque' ? path + suffix : path);
  return inFolder(posix.join(path, kind === 'torque' ? standard : `%J.${stream === 'o' ? 'OU' : 'ER'}`));
}

export function logPatterns(dialect: Dialect, delivery: Delivery): LogPatterns {
  const [stdout, stderr] = [patternOf(dialect, delivery, 'o'), patternOf(dialect, delivery, 'e')];
  if (delivery.join === 'eo') return { stdout: stderr, stderr: null };
  return { stdout, stderr: delivery.join === 'oe' || stderr === stdout ? null : stderr };
}

/** `index` is given where the paths are those of one task rather than of its array. */
export function listedLogs(
  dialect: Dialect,
  job: Attributes,
  name: string,
  index: number | null,
): LogPatterns | null {
  if (!job.output_path) return null;
  const general = (path = ''): string =>
    dialect.kind === 'torque' && index !== null ? path.replace(new RegExp(`-${index}$`), '') : path;
  return logPatterns(dialect, {
    name,
    isArray: index !== null || job.array_indices_submitted !== undefined,
    folder: '.',
    home: variableOf(job, 'PBS_O_HOME') ?? '.',
    output: general(job.output_path),
    error: general(job.error_path),
    join: job.join_path,
    keep: job.keep_files,
  });
}

export function expandLogPattern(pattern: string, { schedulerId, index }: LogContext): string {
  const values: Record<string, string> = {
    '%%': '%',
    '%j': /^\d*/.exec(schedulerId)![0],
    '%J': index === null ? schedulerId : taskIdOf(schedulerId, index),
    '%a': String(index ?? INDEX_TAG),
  };
  return pattern.replace(/%[%jJa]/g, (placeholder) => values[placeholder]!);
}

/** The pattern as a shell word in the running job. */
function shellPath({ taskVariable }: Dialect, pattern: string): string {
  const values: Record<string, string> = {
    '%%': '%',
    '%j': '"${PBS_JOBID%%[!0-9]*}"',
    '%J': '"$PBS_JOBID"',
    '%a': `"$${taskVariable}"`,
  };
  return pattern.replace(/%[%jJa]|[^%]+/g, (part) => values[part] ?? quote(part));
}

/**
 * Lines for the wrapper that copy the node's files to their destinations as they grow. The script still writes to what
 * PBS gave it, so the delivered log is complete, with the site's prologue and the reason for a kill.
 */
export function mirrorLines(dialect: Dialect, delivery: Delivery): string[] {
  const { output, error } = delivery;
  const asFiles = logPatterns(dialect, delivery);
  // Only on the cluster is it known whether a path without a final slash is a folder.
  const asFolders = logPatterns(dialect, {
    ...delivery,
    output: output && `${output}/`,
    error: error && `${error}/`,
  });
  const calls = (['stdout', 'stderr'] as const).flatMap((stream, position) => {
    const paths = [...new Set([asFolders[stream], asFiles[stream]])].flatMap((path) => path ?? []);
    return paths.map((path) => `jd_mirror ${position + 1} ${shellPath(dialect, path)}`).join(' || ') || [];
  });
  return [...fillShell(mirrorTemplate).split('\n'), ...calls];
}

/** PBS has no command for this, so the file is read on the node, where the site lets users in. */
export function peekLog(
  dialect: Dialect,
  { traits }: Target,
  context: LogContext,
  stream: 'stdout' | 'stderr',
): string {
  const id = expandLogPattern('%J', context);
  const stem = posix.join(
    traits.spool ?? dialect.spool,
    dialect.kind === 'torque' ? id.replace(/\[(\d+)\]/, '-$1') : id,
  );
  // After `-j eo` there is only the second. With a private sandbox, OpenPBS keeps them in that.
  const read = (stream === 'stdout' ? ['OU', 'ER'] : ['ER'])
    .flatMap((ending) => [
      quote(`${stem}.${ending}`),
      `~/${quote(`pbs.${id}`)}.x8z/${quote(`${id}.${ending}`)}`,
    ])
    .map((file) => `cat ${file} 2>/dev/null`)
    .join(' || ');
  const host = firstHost(context.hosts ?? '');
  if (!/^\w[\w.-]*$/.test(host)) return read;
  return `${read} || ${commandLine(['ssh', '-n', '-o', 'BatchMode=yes', '-o', 'ConnectTimeout=5', host, read])}`;
}

/** Each run's log replaces the last, so the line needs no id. */
export function endingInLog(tail: string): LogEnding | null {
  const resource = [...tail.matchAll(/^=>> PBS: job killed: (\w+) .*exceeded limit/gm)].at(-1)?.[1];
  if (!resource) return null;
  if (resource === 'walltime') return { state: 'timed_out', reason: 'Reached its time limit' };
  if (resource.endsWith('cput')) return { state: 'timed_out', reason: 'Reached its limit of CPU time' };
  if (resource.endsWith('mem')) return { state: 'out_of_memory', reason: 'Exceeded its memory limit' };
  return { state: 'failed', reason: `Exceeded its limit of ${resource}` };
}
