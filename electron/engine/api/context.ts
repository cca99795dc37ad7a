import type { JobRepository } from '../../jobs/repository.ts';
import type { JobRecord } from '../../store/records.ts';
import type { Caller, Clusters } from '../clusters.ts';

/** What the calls of one client work with. */
export interface CallContext extends Caller {
  clusters: Clusters;
  repository: JobRepository;
}

/** Resolves with the job once it passes `test`, or as it then is when `signal` aborts. */
export function jobWhen(
  repository: JobRepository,
  job: JobRecord,
  test: (job: JobRecord) => boolean,
  signal: AbortSignal,
): Promise<JobRecord> {
  const current = (): JobRecord => repository.get(job.id) ?? job;
  if (signal.aborted || test(current())) return Promise.resolve(current());
  return new Promise((resolve) => {
    let latest = current();
    const finish = (): void => {
      unsubscribe();
      signal.removeEventListener('abort', finish);
      resolve(latest);
    };
    const unsubscribe = repository.subscribe((changed) => {
      latest = changed.find(({ id }) => id === job.id) ?? latest;
      if (test(latest)) finish();
    });
    signal.addEventListener('abort', finish);
  });
}
