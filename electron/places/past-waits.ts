import { DAY_MS } from '../../shared/format/duration.ts';
import type { Job } from '../../shared/model/job.ts';
import type { PastWaits } from '../../shared/model/places.ts';
import type { Applicant } from '../schedulers/scheduler.ts';
import type { SiteFacts } from './site.ts';

const DAYS = 90;
const JOBS_READ = 200;
/** The latest of the similar ones, as a queue's load changes. */
const JOBS_COUNTED = 20;

function isWithin(factor: number, one: number | null, other: number | null): boolean {
  return one === null || other === null || (one <= other * factor && other <= one * factor);
}

/** `jobs` are the latest first. */
export function waitsAmong(jobs: Job[], like: Applicant): PastWaits | null {
  const waits = jobs
    // A workflow's jobs also wait for each other.
    .filter(({ waitSeconds, partOf }) => waitSeconds !== null && !partOf)
    .filter(
      ({ cpus, gpus, limitSeconds }) =>
        isWithin(2, cpus ?? 1, like.cpus) &&
        isWithin(2, gpus ?? 0, like.gpus) &&
        isWithin(4, limitSeconds, like.limitSeconds),
    )
    .slice(0, JOBS_COUNTED)
    .map(({ waitSeconds }) => waitSeconds!)
    .toSorted((a, b) => a - b);
  const count = waits.length;
  if (count === 0) return null;
  const medianSeconds = (waits[(count - 1) >> 1]! + waits[count >> 1]!) / 2;
  return { count, medianSeconds, longestSeconds: waits.at(-1)! };
}

export async function pastWaits({ cluster, history }: SiteFacts, like: Applicant): Promise<PastWaits | null> {
  const jobs = await history.page({
    filter: {
      cluster: cluster.record.name,
      queue: like.queue ?? undefined,
      started: true,
      hasGpus: like.gpus > 0 || undefined,
      ranges: { ended: { from: Date.now() - DAYS * DAY_MS } },
    },
    sort: { key: 'ended', descending: true },
    offset: 0,
    limit: JOBS_READ,
  });
  return waitsAmong(jobs, like);
}
