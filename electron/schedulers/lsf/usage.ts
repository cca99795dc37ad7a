import { commandLine, type Query } from '../../../shared/format/shell.ts';
import { parseMegabytes } from '../../../shared/format/size.ts';
import { commandFailed } from '../command-errors.ts';
import type { UsageQuestion, UsageReport } from '../scheduler.ts';
import { CLEAN_ENVIRONMENT } from './commands.ts';
import type { Dialect } from './dialect.ts';

export function usage(
  { label }: Dialect,
  { schedulerId, taskId, isRunning }: UsageQuestion,
): Query<UsageReport> | null {
  if (!isRunning) return null;
  return {
    purpose: 'Ask what a job uses',
    script: `${CLEAN_ENVIRONMENT}\n${commandLine(['bjobs', '-UF', taskId ?? schedulerId])}`,
    schedulerCalls: 1,
    parse: (output) => {
      if (output.status !== 0 && !output.stderr.includes('is not found'))
        throw commandFailed(label, 'bjobs', output);
      const told = /Resource usage collected\.(.*)/.exec(output.stdout)?.[1] ?? '';
      const [, amount, unit] = /\bMEM: ([\d.]+) ([KMGT])bytes/.exec(told) ?? [];
      const cpu = /CPU time used is ([\d.]+)/.exec(told)?.[1];
      const memoryMb = parseMegabytes(`${amount}${unit}`) || null;
      return {
        source: 'bjobs',
        readings: [{ host: null, cpuSeconds: cpu ? Number(cpu) : null, memoryMb, gpus: [] }],
      };
    },
  };
}
