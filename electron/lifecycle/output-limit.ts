import { posix } from 'node:path';
import { quote, withoutComments } from '../../shared/format/shell.ts';
import { formatBytes, formatMegabytes } from '../../shared/format/size.ts';
import { unlessHung } from '../queries/hung-folders.ts';
import type { JobUpdate } from '../jobs/repository.ts';
import { limitsOf, logPath, type ClusterContext } from '../jobs/cluster-context.ts';
import { declaredOutputs } from '../jobs/outputs.ts';
import { hasEnded, partsOf, summarize, tasksOf } from '../jobs/summary.ts';
import type { JobRecord } from '../store/records.ts';
import functions from './output-limit.sh?raw';

/** Keeps the command short for large arrays, where the running tasks come first. */
const MAX_TASKS_MEASURED = 1000;

/** The job's limit in megabytes, while it is live and has one. */
export function outputLimitOf(cluster: ClusterContext, job: JobRecord): number | undefined {
  return job.own && !job.stop && !hasEnded(job) ? limitsOf(cluster, job.own.request).maxOutputMb : undefined;
}

function measuredPaths(cluster: ClusterContext, job: JobRecord): { path: string; word: string }[] {
  const started = partsOf(job)
    .filter(({ status }) => status.startedAt !== null)
    .toSorted((a, b) => Number(b.status.state === 'running') - Number(a.status.state === 'running'))
    .slice(0, MAX_TASKS_MEASURED);
  const logs = started.flatMap(({ submission, task }) =>
    (['stdout', 'stderr'] as const).flatMap(
      (stream) => (task && logPath(cluster, submission, task, stream)) ?? [],
    ),
  );
  return [
    ...Array.from(new Set(logs), (path) => ({ path, word: quote(path) })),
    ...declaredOutputs(cluster, job, tasksOf(started)).flat(),
  ];
}

const isOursAndRunning = (job: JobRecord): boolean => job.own !== null && summarize(job).state === 'running';

/** Stops running jobs whose logs and declared outputs take up more disk than allowed. One command, and no scheduler call. */
export async function enforceOutputLimits(cluster: ClusterContext): Promise<void> {
  const jobs = cluster.repository
    .where(cluster.record.name, isOursAndRunning)
    .filter((job) => outputLimitOf(cluster, job));
  if (jobs.length === 0) return;
  const parts = jobs.map((job) => {
    const paths = measuredPaths(cluster, job);
    return {
      label: job.id,
      folders: paths.map(({ path }) => posix.dirname(path)),
      lines: [`jd_measure ${job.id} ${paths.map(({ word }) => word).join(' ')}`],
    };
  });
  const { stdout } = await cluster.link.run({
    purpose: 'Measure the output of jobs with a limit',
    script: [withoutComments(functions), ...unlessHung(parts)].join('\n'),
    timeoutSeconds: 60,
  });
  cluster.repository.record(
    jobs.flatMap((job): JobUpdate[] => {
      const limitMb = outputLimitOf(cluster, job) ?? Infinity;
      const kilobytes = Number(new RegExp(`^size ${job.id} (\\d+)$`, 'm').exec(stdout)?.[1] ?? 0);
      if (kilobytes <= limitMb * 1024) return [];
      const reason = `Stopped by its output limit: it had written ${formatBytes(kilobytes * 1024)}, and the limit is ${formatMegabytes(limitMb)}`;
      return [{ id: job.id, event: { kind: 'stop', state: 'failed', reason } }];
    }),
  );
}
