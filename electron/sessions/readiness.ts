import { quote } from '../../shared/format/shell.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { runningRun } from '../jobs/runs.ts';
import { summarize } from '../jobs/summary.ts';
import type { JobRecord } from '../store/records.ts';
import { readyFile } from './in-job.ts';

function isStarting(job: JobRecord): boolean {
  const { session, state } = summarize(job);
  return state === 'running' && session?.isReady === false;
}

/** One command, and no scheduler call. */
export async function checkReadiness({ repository, record, link }: ClusterContext): Promise<void> {
  const jobs = repository.where(record.name, isStarting);
  if (jobs.length === 0) return;
  // Listing a folder refreshes what NFS remembers of it.
  const looks = jobs.map((job) => {
    const file = quote(readyFile(runningRun(job)));
    return `ls "$(dirname ${file})" >/dev/null; [ ! -s ${file} ] || echo ${job.id}`;
  });
  const { stdout } = await link.run({
    purpose: 'Look for sessions that are ready',
    script: looks.join('\n'),
  });
  const ready = new Set(stdout.split('\n').map(Number));
  repository.record(
    jobs
      .filter(({ id }) => ready.has(id))
      .map((job) => ({ id: job.id, event: { kind: 'session-ready', attempt: summarize(job).attempts } })),
  );
}
