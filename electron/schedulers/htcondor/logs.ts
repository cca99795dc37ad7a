// Log patterns hold %C for the cluster, %P for the process and %% for a percent sign.
import { posix } from 'node:path';
import type { LogPatterns } from '../../../shared/model/scheduler-status.ts';
import { commandLine } from '../../../shared/format/shell.ts';
import { withoutPlaceholders } from '../notation.ts';
import type { LogContext, Target } from '../scheduler.ts';

const PEEKED_BYTES = 8 * 1024 * 1024;

/** Null for a path with macros whose values only condor_submit knows. */
export function patternOf(written: string): string | null {
  const pattern = withoutPlaceholders(written)
    .replace(/\$\(Cluster(Id)?\)/gi, '%C')
    .replace(/\$\(Proc(ess|Id)\)/gi, '%P')
    .replace(/\$\(JobId\)/gi, '%C.%P');
  return /\$\w*\(/.test(pattern.replace(/\$\(DOLLAR\)/gi, ''))
    ? null
    : pattern.replace(/\$\(DOLLAR\)/gi, '$');
}

function fillIn(pattern: string, cluster: string, proc: string): string {
  return pattern.replace(/%([CP%])/g, (_, letter: string) => ({ C: cluster, P: proc })[letter] ?? '%');
}

export function expandLogPattern(pattern: string, { schedulerId, index }: LogContext): string {
  return fillIn(pattern, schedulerId, String(index ?? 0));
}

type Paths = Partial<Record<'proc' | 'workdir' | 'stdout' | 'stderr', string>>;

/** An ad has only its own path, so an array's pattern is whichever explains the paths of all the tasks in view. */
function inferred(ads: Paths[], stream: 'stdout' | 'stderr', isArray: boolean): string | null {
  const pathOf = (ad: Paths): string => posix.resolve(ad.workdir ?? '/', ad[stream] ?? '/dev/null');
  const last = ads.at(-1);
  if (!last || pathOf(last) === '/dev/null') return null;
  const path = withoutPlaceholders(pathOf(last));
  const proc = new RegExp(`(?<!\\d)${last.proc}(?!\\d)`, 'g');
  const atOnePlace = Array.from(
    path.matchAll(proc),
    (match) => `${path.slice(0, match.index)}%P${path.slice(match.index + match[0].length)}`,
  );
  const candidates = isArray ? [...atOnePlace.toReversed(), path.replace(proc, '%P')] : [path];
  return (
    candidates.find(
      (pattern) =>
        (pattern !== path || !isArray || ads.length > 1) &&
        ads.every((ad) => fillIn(pattern, '', ad.proc ?? '') === pathOf(ad)),
    ) ?? null
  );
}

export function logsOfAds(ads: Paths[], isArray: boolean): LogPatterns | null {
  const stderr = inferred(ads, 'stderr', isArray);
  const stdout = inferred(ads, 'stdout', isArray) ?? stderr;
  return stdout === null ? null : { stdout, stderr: stderr === stdout ? null : stderr };
}

export function peekLog(_: Target, { schedulerId, index }: LogContext, stream: 'stdout' | 'stderr'): string {
  const which = stream === 'stderr' ? ['-no-stdout', '-stderr'] : [];
  return commandLine(['condor_tail', '-maxbytes', PEEKED_BYTES, ...which, `${schedulerId}.${index ?? 0}`]);
}
