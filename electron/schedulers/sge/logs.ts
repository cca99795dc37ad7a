// Log paths are kept with placeholders of our own: %j job, %a task, %h host, %u user and %%.
import type { LogPatterns } from '../../../shared/model/scheduler-status.ts';
import { withoutPlaceholders } from '../notation.ts';
import { lookUp } from '../rows.ts';
import type { LogContext } from '../scheduler.ts';

export interface LogOptions {
  /** As given to -o and -e. */
  stdout: string | undefined;
  stderr: string | undefined;
  isMerged: boolean;
  name: string;
  home: string;
  isArray: boolean;
}

/** Grid Engine puts the log inside a path that turns out to be a folder, as `-o logs` usually is. */
export function mayBeFolder(path: string): boolean {
  return /(^|\/)([^./$]*|\.\.?|\$HOME)$/.test(path);
}

function patternOf(path: string | undefined, letter: 'o' | 'e', { name, home, isArray }: LogOptions): string {
  const standard = `${withoutPlaceholders(name)}.${letter}%j${isArray ? '.%a' : ''}`;
  if (!path) return standard;
  const variables = {
    HOME: withoutPlaceholders(home),
    USER: '%u',
    JOB_ID: '%j',
    JOB_NAME: withoutPlaceholders(name),
    HOSTNAME: '%h',
    TASK_ID: '%a',
  };
  const pattern = withoutPlaceholders(path)
    .replace(/^[^/:]*:/, '')
    .replace(/^~(?=\/|$)/, '$HOME')
    .replace(/\$(HOME|USER|JOB_ID|JOB_NAME|HOSTNAME|TASK_ID)/g, (_, word: string) =>
      lookUp(variables, word)!,
    );
  return mayBeFolder(path) && path !== '/dev/null' ? `${pattern.replace(/\/$/, '')}/${standard}` : pattern;
}

export function logPatterns(options: LogOptions): LogPatterns {
  const stdout = patternOf(options.stdout, 'o', options);
  const stderr = patternOf(options.stderr, 'e', options);
  return { stdout, stderr: options.isMerged || stderr === stdout ? null : stderr };
}

export function expandLogPattern(pattern: string, { schedulerId, index, user, hosts }: LogContext): string {
  const values = { '%': '%', j: schedulerId, a: String(index ?? 0), h: hosts ?? '', u: user };
  return pattern.replace(/%(.)/g, (placeholder, letter: string) => lookUp(values, letter) ?? placeholder);
}
