// Princeton's Jobstats leaves a summary of each ended job in its AdminComment: `JS1:` and gzipped JSON in base64.
import { gunzipSync } from 'node:zlib';
import { z } from 'zod';
import type { UsageReading } from '../scheduler.ts';

const MAX_BYTES = 4 * 1024 * 1024;
const byGpu = z.record(z.string(), z.number()).default({});

const summarySchema = z.object({
  nodes: z.record(
    z.string(),
    z.object({
      total_time: z.number().nullable().default(null),
      used_memory: z.number().optional(),
      gpu_utilization: byGpu,
      gpu_used_memory: byGpu,
    }),
  ),
});

const megabytes = (bytes: number | undefined): number | null =>
  bytes === undefined ? null : Math.round(bytes / 2 ** 20);

/** None for any other comment, such as `JS1:Short`. */
export function readJobstats(comment: string): UsageReading[] {
  if (!comment.startsWith('JS1:')) return [];
  try {
    const json = gunzipSync(Buffer.from(comment.slice(4), 'base64'), { maxOutputLength: MAX_BYTES });
    return Object.entries(summarySchema.parse(JSON.parse(json.toString())).nodes).map(([host, node]) => ({
      host,
      cpuSeconds: node.total_time,
      memoryMb: megabytes(node.used_memory),
      gpus: Object.keys({ ...node.gpu_utilization, ...node.gpu_used_memory }).map((uuid) => ({
        uuid,
        percent: node.gpu_utilization[uuid] ?? null,
        memoryMb: megabytes(node.gpu_used_memory[uuid]),
      })),
    }));
  } catch {
    return [];
  }
}
