// Whether a job's own history allows a shorter time limit.
import { formatDuration } from '../../shared/format/duration.ts';
import type { Job } from '../../shared/model/job.ts';
import type { Offer, Offers } from '../../shared/model/places.ts';
import { adviseSize, type EarlierRun } from '../../shared/model/right-size.ts';

/** With no run to go by, a limit below this share of the job's own is hardly what the user wants. */
const LEAST_SHARE = 0.1;

const timedOut = ({ state, taskCounts }: EarlierRun): boolean =>
  state === 'timed_out' || Boolean(taskCounts?.timed_out);

/** The time that a run is known to have needed, at the least. */
function neededBy(run: EarlierRun): number {
  return Math.max(run.elapsedSeconds ?? 0, run.totalSeconds ?? 0, (timedOut(run) && run.limitSeconds) || 0);
}

/**
 * Adds what the history says to an offer that shortens the limit, or withdraws the offer.
 * `runs` are the ended jobs of the same name, the latest first, and `attemptSeconds` this job's longest attempt so far.
 */
export function withHistory(offer: Offer, job: Job, runs: EarlierRun[], attemptSeconds: number): Offers {
  const { queue, walltimeSeconds: seconds } = offer.change;
  if (!seconds) return { offers: [offer], notes: [] };
  const withdrawn = (why: string): Offers => ({
    offers: [],
    notes: [
      `A limit of ${formatDuration(seconds)} would start it sooner${queue ? ` in ${queue}` : ''}, but ${why}.`,
    ],
  });
  if (job.continuation) return withdrawn('its parts together would have less time');
  const own = Math.max(job.elapsedSeconds ?? 0, attemptSeconds);
  if (own >= seconds) return withdrawn(`this job has already run for ${formatDuration(own)}`);
  const [longest] = runs.toSorted((a, b) => neededBy(b) - neededBy(a));
  if (longest && neededBy(longest) >= seconds)
    return withdrawn(
      `${longest.id} of the same name ran ${timedOut(longest) ? 'out of time after' : 'for'} ${formatDuration(neededBy(longest))}`,
    );

  const advice = adviseSize(runs).walltimeSeconds;
  const isOnlyWay = job.state === 'blocked' && !queue;
  if (!advice && !isOnlyWay && seconds < (job.limitSeconds ?? 0) * LEAST_SHARE)
    return { offers: [], notes: [] };
  const took = advice && formatDuration(neededBy(longest!));
  if (advice && !advice.isLowerBound && advice.amount <= seconds && own <= advice.needed) {
    const grounds = [...offer.grounds, `Earlier jobs of this name took at most ${took}.`];
    return { offers: [{ ...offer, grounds }], notes: [] };
  }
  const risk = advice
    ? `An earlier job of this name needed ${advice.isLowerBound ? 'more than ' : ''}${formatDuration(advice.needed)}, so this may be too short.`
    : 'No earlier job of this name tells whether that is enough.';
  return {
    offers: [{ ...offer, risks: [...offer.risks, `${risk} The job is stopped at its limit.`] }],
    notes: [],
  };
}
