import { commandLine, withoutComments } from '../../shared/format/shell.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { runningRun } from '../jobs/runs.ts';
import { summarize } from '../jobs/summary.ts';
import type { JobRecord } from '../store/records.ts';
import { readyFile } from './in-job.ts';
import functions from './readiness.sh?raw';

function isStarting(job: JobRecord): boolean {
  const { session, state } = summarize(job);
  return state === 'running' && session?.isReady === false;
}

/** One command, and no scheduler call. */
export async function checkReadiness({ repository, record, link }: ClusterContext): Promise<void> {
  const jobs = repository.where(record.name, isStarting);
  if (jobs.length === 0) return;
  const looks = jobs.map((job) => commandLine(['jd_if_ready', job.id, readyFile(runningRun(job))]));
  const { stdout } = await link.run({
    purpose: 'Look for sessions that are ready',
    script: withoutComments(functions) + looks.join('\n'),
  });
  const ready = new Set(stdout.split('\n').map(Number));
  repository.record(
    jobs
      .filter(({ id }) => ready.has(id))
      .map((job) => ({ id: job.id, event: { kind: 'session-ready', attempt: summarize(job).attempts } })),
  );
}
