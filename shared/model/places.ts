// Where a job could run, and how the places compare. Scripts read these as JSON, so fields may be added but never changed.
import { formatDuration } from '../format/duration.ts';
import { plural } from '../format/words.ts';
import type { Amounts, Cost } from './allocation.ts';
import { amountText as hoursOf, hoursText } from './allocation-words.ts';
import { amountText, gpusText, type Sums } from './capacity-sums.ts';
import { type Cluster, clusterLabel, LOCAL_CLUSTER } from './cluster.ts';
import type { Job } from './job.ts';
import type { JobRequest, Resources } from './request.ts';

/** A start within this time counts as now, and two starts so close together as the same. */
export const AT_ONCE_SECONDS = 60;

export interface PastWaits {
  count: number;
  medianSeconds: number;
  longestSeconds: number;
}

/** One queue of one cluster. */
export interface Place {
  cluster: string;
  /** Null where the job names none, or the scheduler has none. */
  queue: string | null;
  /** The job would go there as it stands. */
  isCurrent: boolean;
  /** The job names a queue of this name, or else this is the cluster's default. */
  isUsual: boolean;
  /** `partly` where there are doubts, or something of the job stays behind. */
  fit: 'yes' | 'partly' | 'no';
  /** Why it would be refused there, or never start. */
  obstacles: string[];
  /** Why it may wait longer than it seems, or run otherwise than was meant. */
  doubts: string[];
  /** What a move sets, so that the job keeps the default that it gets where it stands. */
  kept: Pick<Resources, 'walltimeSeconds'>;
  /** Null where no nodes are listed for it. `hasRoom` goes by CPUs and GPUs alone. */
  free: (Pick<Sums, 'cpus' | 'gpus'> & { hasRoom: boolean }) | null;
  /** The scheduler's own figure for the wait. */
  estimateSeconds: number | null;
  pastWaits: PastWaits | null;
  /** The figure by which it is ranked, and which of the three above that is. */
  wait: { seconds: number; basis: 'estimate' | 'free' | 'past' } | null;
  cost: Cost | null;
}

/** A request without its large parts, which a move never changes. */
export type MovedRequest = Omit<JobRequest, 'script' | 'sweep'>;

export interface ClusterPlaces {
  cluster: string;
  askedAt: string;
  /** The job as it was compared there, but for its queue. */
  request: MovedRequest;
  /** What the job has or needs that would not be there. */
  leftBehind: string[];
  /** What else would differ there. */
  notes: string[];
  /** What the figures assume, and what the scheduler cannot tell. */
  caveats: string[];
  /** The best first. */
  places: Place[];
}

/** This computer is no place for a cluster's job, unless it has a scheduler. */
export const isCompared = ({ name, scheduler }: Cluster): boolean =>
  scheduler.hasQueue || name !== LOCAL_CLUSTER;

const FIT_ORDER = ['yes', 'partly', 'no'];

/** Whole minutes, so that a few seconds do not take a job away from its usual queue. */
const minutesOf = ({ wait }: Place): number =>
  wait ? Math.floor(wait.seconds / AT_ONCE_SECONDS) : Number.MAX_SAFE_INTEGER;

export function bestFirst(places: Place[]): Place[] {
  const ranksOf = (place: Place): number[] => [
    FIT_ORDER.indexOf(place.fit),
    minutesOf(place),
    Number(!place.isCurrent),
    Number(place.wait?.basis !== 'estimate'),
    Number(!place.isUsual),
    place.pastWaits?.medianSeconds ?? Number.MAX_SAFE_INTEGER,
  ];
  return places.toSorted((a, b) => {
    const others = ranksOf(b);
    return (
      ranksOf(a)
        .map((rank, position) => rank - others[position]!)
        .find(Boolean) ?? 0
    );
  });
}

/** Null unless a place takes the whole job, and something tells when it would start there. */
export function soonest(places: Place[]): Place | null {
  const [best] = bestFirst(places);
  return best?.fit === 'yes' && best.wait ? best : null;
}

export function placeLabel({ cluster, queue }: Pick<Place, 'cluster' | 'queue'>): string {
  return queue ? `${queue} on ${clusterLabel(cluster)}` : clusterLabel(cluster);
}

const estimateText = (seconds: number): string =>
  seconds < AT_ONCE_SECONDS ? 'now' : `in ${formatDuration(seconds)}`;

function freeText({ cpus, gpus }: NonNullable<Place['free']>): string {
  return `${amountText(cpus)} CPUs${gpus.length > 0 ? `, ${gpusText(gpus)} GPUs` : ''}`;
}

function pastWaitsText({ count, medianSeconds, longestSeconds }: PastWaits): string {
  const range = count > 1 ? `, up to ${formatDuration(longestSeconds, 1)}` : '';
  return `${formatDuration(medianSeconds, 1)}${range} (${plural(count, 'job')})`;
}

/** The one figure by which the costs in two queues compare. */
export function priceText({ billing, cpu = 0 }: Amounts): string {
  return billing === undefined ? hoursOf(cpu, 'cpu') : hoursOf(billing, 'billing');
}

function costCell({ hours, summary, draws: [tightest] }: Cost): string | null {
  if (!tightest) return summary;
  const { resource, leftHours } = tightest.allocation;
  const drawn = hours?.[resource];
  const left = hoursOf(leftHours, resource);
  if (!hours || drawn === undefined) return `${left} left`;
  const share = `${hoursText(drawn)} of the ${left} left`;
  const isPrice = resource === 'billing' || (resource === 'cpu' && drawn === (hours.billing ?? drawn));
  return isPrice ? share : `${priceText(hours)}; ${share}`;
}

export const FIT_WORDS: Record<Place['fit'], string> = { yes: 'Yes', partly: 'In doubt', no: 'No' };

/** The columns of a comparison, each with where its figure comes from. */
export const FIGURES: { heading: string; source: string; of: (place: Place) => string | null }[] = [
  {
    heading: 'Free now',
    source: 'The scheduler’s list of nodes. Memory may be short, and other jobs may be ahead of yours.',
    of: ({ free }) => free && freeText(free),
  },
  {
    heading: 'Estimate',
    source: 'The scheduler’s dry run. It takes every job to use its whole time limit, and is often far off.',
    of: ({ estimateSeconds }) => (estimateSeconds === null ? null : estimateText(estimateSeconds)),
  },
  {
    heading: 'Your waits',
    source: 'The median for your latest jobs of similar size and time limit in that queue.',
    of: ({ pastWaits }) => pastWaits && pastWaitsText(pastWaits),
  },
  {
    heading: 'Most it costs',
    source: 'Its whole time limit, with the site’s billing weights where they can be read.',
    of: ({ cost }) => (cost && costCell(cost)?.concat(cost.isCeiling ? '' : ' (may cost more)')) ?? null,
  },
];

/** When it would start and who says so, as a sentence. */
export function outlookOf({ seconds, basis }: NonNullable<Place['wait']>): string {
  if (basis === 'estimate') return `The scheduler expects a start ${estimateText(seconds)}.`;
  return basis === 'free'
    ? 'Enough is free there now, though other jobs may be ahead.'
    : `Your similar jobs waited about ${formatDuration(seconds, 1)} there.`;
}

/** Sums up a comparison. */
export function verdictOn(places: Place[]): string {
  const best = soonest(places);
  if (best) return `Soonest: ${placeLabel(best)}. ${outlookOf(best.wait!)}`;
  if (places.length === 0) return 'No cluster has answered.';
  if (places.some(({ fit }) => fit === 'yes')) return 'Nothing tells where it would start soonest.';
  return places.some(({ fit }) => fit === 'partly')
    ? 'No place takes the job without a doubt.'
    : 'No cluster that has answered can run the job.';
}

/** A change would also reach the running tasks of an array, and helps nothing while the job is held. */
export function awaitsRoom({ state, schedulerId, cancelRequested }: Job): boolean {
  return (state === 'queued' || state === 'blocked') && schedulerId !== null && !cancelRequested;
}

/** A change that would start a waiting job sooner. */
export interface Offer {
  change: { queue?: string; walltimeSeconds?: number };
  /** Why it would help, and what the job's history says of a shorter limit. */
  grounds: string[];
  /** Empty only where nothing speaks against it. */
  risks: string[];
}

export interface Offers {
  offers: Offer[];
  /** What would help but is not offered, or could not be found out. */
  notes: string[];
}

/** Such as `Move to short with a limit of 2h`. */
export function offerLabel({ change: { queue, walltimeSeconds } }: Offer): string {
  const limit = walltimeSeconds && formatDuration(walltimeSeconds);
  if (!queue) return `Shorten the limit to ${limit}`;
  return `Move to ${queue}${limit ? ` with a limit of ${limit}` : ''}`;
}
