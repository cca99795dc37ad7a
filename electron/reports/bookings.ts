// Lays a job's hours out in time.
import { HOUR_MS } from '../../shared/format/duration.ts';
import { heldMsAt, stretchesOf } from '../jobs/run-stretches.ts';
import { partsOfSubmission } from '../jobs/summary.ts';
import type { BookedHours, Booking } from '../store/booking-store.ts';
import type { JobRecord } from '../store/records.ts';

/** Runs that go on are booked up to `now`, on our clock. A deleted job keeps its hours, which the cluster has charged. */
export function bookingsOf(job: JobRecord, now: number): Booking[] {
  const tags = job.deletion ? '' : (job.tags ?? []).join(' ');
  return job.submissions.flatMap((submission) =>
    partsOfSubmission(job, submission)
      .flatMap(stretchesOf)
      .flatMap((stretch) => {
        const heldMs = heldMsAt(stretch, now);
        const since = Math.round(stretch.startedAt);
        const until = heldMs ? Math.ceil(Math.max(stretch.endedAt ?? 0, since + heldMs)) : since;
        // Schedulers tell how long a job was suspended, but not when, so that time is spread over the whole run.
        const weight = heldMs ? (stretch.count * heldMs) / (until - since) : 0;
        return stretch.held.map(({ queue, account, cpus, gpus, billing }, component) => ({
          cluster: job.cluster,
          account,
          queue,
          name: job.deletion ? null : submission.description.name,
          tags,
          since,
          until,
          cpus: weight * (cpus ?? 0),
          gpus: weight * (gpus ?? 0),
          billing: billing === null ? null : weight * billing,
          runs: component === 0 ? stretch.count : 0,
          isMeasured: heldMs !== null && cpus !== null,
        }));
      }),
  );
}

/** The part of each that lies in the span, as the store sums it for ended jobs. */
export function hoursWithin(bookings: Booking[], from: number, below: number): BookedHours[] {
  return bookings
    .filter(({ since, until }) => since < below && (until > from || since >= from))
    .map(({ cluster, account, queue, name, tags, since, until, cpus, gpus, billing, runs, isMeasured }) => {
      const hours = (Math.min(until, below) - Math.max(since, from)) / HOUR_MS;
      const started = since >= from ? runs : 0;
      return {
        cluster,
        account,
        queue,
        name,
        tags,
        cpuHours: cpus * hours,
        gpuHours: gpus * hours,
        billingHours: (billing ?? 0) * hours,
        unbilledCpuHours: billing === null ? cpus * hours : 0,
        runs: started,
        unmeasuredRuns: isMeasured ? 0 : started,
      };
    });
}
