import { parseClock } from '../../../shared/format/duration.ts';
import { commandLine, nonEmptyLines, type Query } from '../../../shared/format/shell.ts';
import type { Target, UsageQuestion, UsageReading, UsageReport } from '../scheduler.ts';
import { CLEAN_ENVIRONMENT, requireAnswer, serverOption } from './commands.ts';
import { readJobstats } from './jobstats.ts';
import { megabytesOf, tresIn } from './steps.ts';

/** Running steps share the nodes, so their memory adds up. Ended ones may have followed each other. */
function readingOf(usages: string[], isRunning: boolean): UsageReading {
  const all = (name: string, read: (text: string) => number | null): number[] =>
    usages.flatMap((usage) => read(tresIn(usage, name) ?? '') ?? []);
  const sum = (amounts: number[]): number => amounts.reduce((a, b) => a + b, 0);
  const together = (amounts: number[]): number => (isRunning ? sum(amounts) : Math.max(0, ...amounts));
  const percents = all('gres/gpuutil', (text) => (/^\d+$/.test(text) ? Number(text) : null));
  const gpuMemoryMb = Math.round(together(all('gres/gpumem', megabytesOf)));
  const memoryMb = Math.ceil(together(all('mem', megabytesOf))) || null;
  return {
    host: null,
    cpuSeconds: memoryMb === null ? null : sum(all('cpu', parseClock)),
    memoryMb,
    // Every step has these two where the site counts GPUs, also one that has none.
    gpus: gpuMemoryMb > 0 ? [{ uuid: 'all', percent: together(percents), memoryMb: gpuMemoryMb }] : [],
  };
}

export function usage(
  { server }: Target,
  { schedulerId, taskId, isRunning }: UsageQuestion,
): Query<UsageReport> | null {
  // sstat cannot ask another cluster.
  if (isRunning && server !== null) return null;
  const [program, ...options] = isRunning
    ? ['sstat', '--allsteps', '--format=TRESUsageInTot']
    : ['sacct', ...serverOption(server), '--format=TRESUsageInTot,AdminComment'];
  const words = [
    program,
    ...options,
    '--noconvert',
    '--noheader',
    '--parsable2',
    `--jobs=${taskId ?? schedulerId}`,
  ];
  return {
    purpose: 'Ask what a job uses',
    script: `${CLEAN_ENVIRONMENT}\n${commandLine(words)}`,
    schedulerCalls: 1,
    parse: (output) => {
      const isAbsent =
        output.status === 127 || /storage is disabled|no steps running|invalid job id/i.test(output.stderr);
      const rows = isAbsent
        ? []
        : nonEmptyLines(requireAnswer(program, output)).map((line) => line.split('|'));
      const summary = rows.flatMap(([, comment = '']) => readJobstats(comment));
      if (summary.length > 0) return { source: 'Jobstats', readings: summary };
      return {
        source: program,
        readings: [
          readingOf(
            rows.map(([used = '']) => used),
            isRunning,
          ),
        ],
      };
    },
  };
}
