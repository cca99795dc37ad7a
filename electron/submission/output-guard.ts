import { commandLine } from '../../shared/shell.ts';
import { formatBytes, formatMegabytes } from '../../shared/size.ts';
import type { Entry } from '../monitor/ledger.ts';
import { logPath, type Site } from '../monitor/site.ts';
import { hasEnded, partsOf, summarize } from '../monitor/summary.ts';
import type { JobRecord } from '../store/records.ts';
import { declaredOutputs } from './finisher.ts';
import { guardsOf } from './wrapper.ts';

/** Keeps the command short for large arrays, where the running tasks come first. */
const MAX_TASKS_MEASURED = 1000;

/** The job's limit in megabytes, while it is live and has one. */
export function outputLimitOf(site: Site, job: JobRecord): number | undefined {
  return job.own && !job.stop && !hasEnded(job) ? guardsOf(site, job.own.request).maxOutputMb : undefined;
}

function measuredPaths(site: Site, job: JobRecord): string[] {
  const started = partsOf(job)
    .filter(({ status }) => status.startedAt !== null)
    .toSorted((a, b) => Number(b.status.state === 'running') - Number(a.status.state === 'running'))
    .slice(0, MAX_TASKS_MEASURED);
  const logs = started.flatMap(({ submission, task }) =>
    (['stdout', 'stderr'] as const).flatMap(
      (stream) => (task && logPath(site, submission, task, stream)) ?? [],
    ),
  );
  return [...new Set([...logs, ...declaredOutputs(job)])];
}

const isOursAndRunning = (job: JobRecord): boolean => job.own !== null && summarize(job).state === 'running';

/** Stops running jobs whose logs and declared outputs take up more disk than allowed. One command, and no scheduler call. */
export async function enforceOutputLimits(site: Site): Promise<void> {
  const jobs = site.ledger
    .where(site.record.name, isOursAndRunning)
    .filter((job) => outputLimitOf(site, job));
  if (jobs.length === 0) return;
  const { stdout } = await site.link.run({
    purpose: 'Measure the output of guarded jobs',
    script: [
      `jd_measure() { id=$1; shift; du -skH "$@" 2>/dev/null | awk -v id="$id" '/^[0-9]+\\t/ { sum += $1 } END { printf "size %s %.0f\\n", id, sum }'; }`,
      ...jobs.map((job) => commandLine(['jd_measure', job.id, '/dev/null', ...measuredPaths(site, job)])),
    ].join('\n'),
    timeoutSeconds: 60,
  });
  site.ledger.record(
    jobs.flatMap((job): Entry[] => {
      const limitMb = outputLimitOf(site, job) ?? Infinity;
      const kilobytes = Number(new RegExp(`^size ${job.id} (\\d+)$`, 'm').exec(stdout)?.[1] ?? 0);
      if (kilobytes <= limitMb * 1024) return [];
      const reason = `Stopped by its output guard: it had written ${formatBytes(kilobytes * 1024)}, and the limit is ${formatMegabytes(limitMb)}`;
      return [{ id: job.id, evidence: { kind: 'stop', state: 'failed', reason } }];
    }),
  );
}
