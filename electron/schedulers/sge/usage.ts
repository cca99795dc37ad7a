import { commandLine, type Query } from '../../../shared/format/shell.ts';
import { requireSuccess } from '../command-errors.ts';
import type { Target, UsageQuestion, UsageReport } from '../scheduler.ts';
import { LABEL, PLAIN_OUTPUT } from './commands.ts';
import { megabytesOf, secondsOf } from './values.ts';

/** `00:05:03`, or `1:00:05:03` from a day on. */
function cpuSecondsOf(clock = ''): number | null {
  const [, days = 0, rest] = /^(?:(\d+):)?(\d+:\d+:\d+)$/.exec(clock) ?? [];
  return rest ? Number(days) * 86_400 + secondsOf(rest)! : null;
}

export function usage(
  _: Target,
  { schedulerId, index, isRunning }: UsageQuestion,
): Query<UsageReport> | null {
  if (!isRunning) return null;
  return {
    purpose: 'Ask what a job uses',
    script: `${PLAIN_OUTPUT}\nset -o pipefail\n${commandLine(['qstat', '-j', schedulerId])} | sed -n '/^usage /p'`,
    schedulerCalls: 1,
    parse: (output) => {
      const stdout = output.stderr.includes('do not exist') ? '' : requireSuccess(LABEL, 'qstat', output);
      const line = new RegExp(`^usage +${index ?? 1}:.*`, 'm').exec(stdout)?.[0] ?? '';
      const field = (name: string): string | undefined => new RegExp(`\\b${name}=([^,]+)`).exec(line)?.[1];
      // Only some versions tell resident memory. All say N/A until the node has reported.
      const memoryMb = megabytesOf(field('rss') ?? field('vmem'));
      return {
        source: 'qstat',
        readings: [{ host: null, cpuSeconds: memoryMb && cpuSecondsOf(field('cpu')), memoryMb, gpus: [] }],
      };
    },
  };
}
