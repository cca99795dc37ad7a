import { type Query, quote } from '../../../shared/format/shell.ts';
import type { Target, UsageQuestion, UsageReport } from '../scheduler.ts';
import { adIn, printing, readLines, SET_SEPARATOR } from './records.ts';
import { numberOf } from './values.ts';

const COLUMNS = {
  cpuSeconds: 'RemoteUserCpu + RemoteSysCpu',
  usedMb: 'MemoryUsage',
  gpuUse: 'GPUsAverageUsage',
  gpuMemoryMb: 'GPUsMemoryUsage',
};

export function usage(
  _: Target,
  { schedulerId, taskId, isRunning }: UsageQuestion,
): Query<UsageReport> | null {
  if (!isRunning) return null;
  return {
    purpose: 'Ask what a job uses',
    script: `${SET_SEPARATOR}\ncondor_q ${quote(taskId ?? schedulerId)} ${printing('job', COLUMNS)}`,
    schedulerCalls: 1,
    parse: (output) => ({
      source: 'condor_q',
      readings: readLines('condor_q', output, (line) => adIn(line, 'job', COLUMNS)).rows.map((ad) => {
        const [gpuUse, memoryMb] = [numberOf(ad.gpuUse), numberOf(ad.gpuMemoryMb)];
        const percent = gpuUse === null ? null : Math.round(gpuUse * 100);
        return {
          host: null,
          // Both are 0 until the node has reported.
          cpuSeconds: numberOf(ad.cpuSeconds) || null,
          memoryMb: numberOf(ad.usedMb) || null,
          gpus: percent === null && memoryMb === null ? [] : [{ uuid: 'all', percent, memoryMb }],
        };
      }),
    }),
  };
}
