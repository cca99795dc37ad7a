// The changes that would start a waiting job sooner.
import { formatDuration } from '../../shared/format/duration.ts';
import type { Cost } from '../../shared/model/allocation.ts';
import type { Job, WaitDetails } from '../../shared/model/job.ts';
import {
  AT_ONCE_SECONDS,
  awaitsRoom,
  bestFirst,
  type Offer,
  type Offers,
  outlookOf,
  type Place,
} from '../../shared/model/places.ts';
import type { JobRequest } from '../../shared/model/request.ts';
import { overrideResources } from '../../shared/model/resource-fields.ts';
import { RUNS_CONSIDERED } from '../../shared/model/right-size.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { earlierAttemptsOf } from '../jobs/earlier-attempts.ts';
import { lastSubmission, summarize } from '../jobs/summary.ts';
import { askCommand } from '../jobs/terminal-command.ts';
import type { JobRecord } from '../store/records.ts';
import { copyOutsideJob, copyOwnJob } from '../submission/job-copy.ts';
import { type Candidate, judge, priceOf, type Variant, variantFor } from './judge.ts';
import { affordableSeconds, withCostTold } from './offer-costs.ts';
import { withHistory } from './shorter-limit.ts';
import type { SiteFacts } from './site.ts';

const MAX_OFFERS = 3;

/** Null where it is worth asking the scheduler. */
export function whyNoOffers({ scheduler: { info } }: ClusterContext, job: Job): string | null {
  if (!awaitsRoom(job)) return 'Only a job that waits in the scheduler’s queue as a whole can be moved.';
  if (job.server !== null) return `Jobdeck does not know the queues of ${job.server}.`;
  return info.changes.includes('queue') ? null : `${info.label} has no other queue to move it to.`;
}

function weighed({ repository }: ClusterContext, record: JobRecord, offers: Offer[]): Offers {
  const job = summarize(record);
  const runs = repository.latestRuns(job.cluster, job.name, RUNS_CONSIDERED);
  const attempts = record.submissions
    .flatMap(({ tasks }) => tasks)
    .flatMap((task) => [
      task.sighting?.elapsedSeconds ?? 0,
      ...earlierAttemptsOf(task).map(({ startedAt, endedAt }) => ((endedAt ?? startedAt) - startedAt) / 1000),
    ]);
  const longest = attempts.reduce((most, seconds) => Math.max(most, seconds), 0);
  const results = offers.map((offer) => withHistory(offer, job, runs, longest));
  return {
    offers: results
      .flatMap((result) => result.offers)
      .toSorted((a, b) => a.risks.length - b.risks.length)
      .slice(0, MAX_OFFERS),
    notes: results.flatMap(({ notes }) => notes).slice(0, MAX_OFFERS),
  };
}

function toldOffers(job: Job, { sooner }: WaitDetails): Offer[] {
  if (!sooner || !awaitsRoom(job) || sooner.limitSeconds >= (job.limitSeconds ?? Infinity)) return [];
  return [{ change: { walltimeSeconds: sooner.limitSeconds }, grounds: [sooner.because], risks: [] }];
}

/** From what the scheduler has already told of why the job waits. */
export function shorterLimit(cluster: ClusterContext, record: JobRecord, details: WaitDetails): Offers {
  return weighed(cluster, record, toldOffers(summarize(record), details));
}

function variantAfter(site: SiteFacts, job: Job, request: JobRequest, change: Offer['change']): Variant {
  // The job may have been changed since it was submitted, and a copy of an outside job may lack its size.
  const present = { queue: job.queue ?? undefined, walltimeSeconds: job.limitSeconds ?? undefined };
  const planned = variantFor(site, request, { ...present, ...change });
  const { cpus, gpus } = planned.job;
  return { ...planned, job: { ...planned.job, cpus: job.cpus ?? cpus, gpus: job.gpus ?? gpus } };
}

/** The job as it stands comes first. */
function candidatesFor(
  site: SiteFacts,
  job: Job,
  request: JobRequest,
): (Candidate & Pick<Offer, 'change'>)[] {
  const own = job.queue?.split(',') ?? [];
  const variant = (change: Offer['change']): Variant => variantAfter(site, job, request, change);
  const changes = site.choices.queues.flatMap(({ name, maxSeconds }): Offer['change'][] => {
    const most = Math.min(maxSeconds ?? Infinity, variant({ queue: name }).ruling?.maxSeconds ?? Infinity);
    const change = {
      ...(!own.includes(name) && { queue: name }),
      ...(most < (job.limitSeconds ?? Infinity) && { walltimeSeconds: most }),
    };
    return Object.keys(change).length > 0 ? [change] : [];
  });
  return [{}, ...changes].map((change: Offer['change'], position) => ({
    queue: change.queue ?? job.queue,
    isCurrent: position === 0,
    isUsual: !change.queue,
    variant: variant(change),
    doubts: [],
    change,
  }));
}

/** It gets no dry run, which would stand behind the job itself. */
async function withinBudget(site: SiteFacts, job: Job, request: JobRequest, cost: Cost): Promise<Offer[]> {
  const walltimeSeconds = job.limitSeconds && affordableSeconds(cost, job.limitSeconds);
  if (!walltimeSeconds) return [];
  const change = { walltimeSeconds };
  const after = await priceOf(site, variantAfter(site, job, request, change));
  const risks = after?.warnings ?? [];
  const grounds = [`What is left of the budget covers a run of ${formatDuration(walltimeSeconds)}.`];
  return [withCostTold({ change, grounds, risks }, cost, after)];
}

/** The wait that a change must beat. None can where the job's own queue has room, as something else then holds it. */
function waitToBeat(present: Place, { estimatedStartAt, isOverBudget }: WaitDetails): number {
  if (present.fit === 'no' || isOverBudget) return Infinity;
  if (present.wait && present.wait.basis !== 'past' && present.wait.seconds < AT_ONCE_SECONDS) return 0;
  // A dry run stands behind the job itself, so the job's own estimate is the better one.
  const own = estimatedStartAt && (estimatedStartAt - Date.now()) / 1000;
  return own ? own - AT_ONCE_SECONDS : AT_ONCE_SECONDS;
}

/** Without its command line, the copy of an outside job may be smaller than the job. `isKnown` is then false. */
async function requestOf(
  cluster: ClusterContext,
  record: JobRecord,
): Promise<{ request: JobRequest; isKnown: boolean }> {
  if (record.own) return { request: copyOwnJob(cluster, record, record.own.request).request, isKnown: true };
  const isKnown = Boolean(await askCommand(cluster, lastSubmission(record)).catch(() => null));
  const { request } = await copyOutsideJob(cluster, record, { failedOnly: false });
  const { memoryMb } = summarize(record);
  if (isKnown || !memoryMb || !cluster.scheduler.dryRun) return { request, isKnown };
  // The list of nodes shows too few CPUs or GPUs, but only the dry run shows too little memory.
  return { request: { ...request, resources: overrideResources(request.resources, { memoryMb }) }, isKnown };
}

export async function soonerStarts(
  site: SiteFacts,
  record: JobRecord,
  details: WaitDetails,
): Promise<Offers> {
  const { cluster } = site;
  const job = summarize(record);
  const { request, isKnown } = await site.inTime(() => requestOf(cluster, record));
  const isEarly = details.isEarly || Date.parse(request.resources.startAt ?? '') > Date.now();
  if (isEarly || request.after.length > 0 || details.parentIds?.length) {
    const reason = isEarly ? 'its start time has not come' : 'it depends on another job';
    return { offers: [], notes: [`Another queue would not help, as ${reason}.`] };
  }

  const cost = await priceOf(site, variantAfter(site, job, request, {}));
  const candidates = candidatesFor(site, job, request);
  const places = await judge(site, candidates);
  const limit = waitToBeat(places[0]!, details);
  const offers = bestFirst(places.slice(1)).flatMap((place): Offer[] => {
    const { wait, doubts, free } = place;
    const { change } = candidates[places.indexOf(place)]!;
    const isSooner = wait && wait.basis !== 'past' && wait.seconds < limit;
    // The dry run of an outside job is only of what could be recovered.
    if (!isSooner || (!isKnown && free?.hasRoom === false)) return [];
    const allowed =
      change.walltimeSeconds && `${place.queue} allows ${formatDuration(change.walltimeSeconds)}.`;
    const offer = { change, grounds: [outlookOf(wait), ...(allowed ? [allowed] : [])], risks: doubts };
    if (isKnown || !change.queue) return [withCostTold(offer, cost, place.cost)];
    const unknown = 'Its cost there may differ, as its command line could not be recovered.';
    return [cluster.scheduler.allocations ? { ...offer, risks: [unknown, ...doubts] } : offer];
  });
  const budget = details.isOverBudget && isKnown ? cost : null;
  const told = [
    ...toldOffers(job, details),
    ...(budget ? await withinBudget(site, job, request, budget) : []),
  ];
  const result = weighed(cluster, record, [
    ...told,
    ...offers.filter(({ change }) => change.queue ?? told.length === 0),
  ]);
  const none = `No other queue of ${site.label} is known to start it sooner.`;
  return {
    ...result,
    notes: [
      ...(budget?.warnings ?? []),
      ...result.notes,
      ...(offers.some(({ change }) => change.queue) ? [] : [none]),
    ],
  };
}
