import type { Job } from '../../shared/model/job.ts';
import { measurementsOf } from '../../shared/model/measurements.ts';

/** Reads `jobs.summary`. A figure that was added after the job was saved is null, like any that is not known. */
export function readSummary(stored: string): Job {
  const job = JSON.parse(stored) as Job;
  return Object.assign(job, measurementsOf(job), {
    totalSeconds: job.totalSeconds ?? null,
    holding: job.holding ?? null,
    continuation: job.continuation ?? null,
    code: job.code ?? null,
    alerts: job.alerts ?? [],
  });
}
