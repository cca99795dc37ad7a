// Judges one job in several queues of one cluster: first by what the cluster lists, then by a few dry runs.
import { countOf } from '../../shared/format/ranges.ts';
import type { Allocation, Cost } from '../../shared/model/allocation.ts';
import { leftText, titleOf } from '../../shared/model/allocation-words.ts';
import { nodesOf, queueState } from '../../shared/model/capacity.ts';
import { JobdeckError } from '../../shared/model/failure.ts';
import { bestFirst, type Place } from '../../shared/model/places.ts';
import { type JobRequest, randomKey, type Resources } from '../../shared/model/request.ts';
import { rowsToRun } from '../../shared/model/sweep.ts';
import { clockIn, PRINT_CLOCK } from '../monitor/wrapper-events.ts';
import type { Applicant, Defaults, Ruling } from '../schedulers/scheduler.ts';
import { readFields, settled } from '../scripts/checks/fields.ts';
import { againstChoices } from '../scripts/checks/limits.ts';
import { readingsOf } from '../scripts/checks/readings.ts';
import { ownPart, prepareFirst } from '../submission/prepare.ts';
import { pastWaits } from './past-waits.ts';
import { allHaveGpus, beyondNodes, doubtsAboutNodes, freeFor } from './room.ts';
import type { Priced, SiteFacts } from './site.ts';

/** Each takes the scheduler's time, and on Slurm a job id. */
const MAX_DRY_RUNS = 6;

/** One way to submit the job, as the driver understands it. */
export interface Variant extends Priced {
  job: Applicant;
  /** The script's directives with the request laid over them. */
  layout: Resources;
  ruling: Ruling | null;
  defaults: Defaults | null;
}

export interface Candidate extends Pick<Place, 'queue' | 'isCurrent' | 'isUsual'> {
  variant: Variant;
  doubts: string[];
  kept?: Place['kept'];
  /** The folder that it would be submitted from is known to exist. */
  hasFolder?: boolean;
}

/** Throws for a request that the scheduler cannot express. */
export function variantFor(
  { cluster, rules }: Pick<SiteFacts, 'cluster' | 'rules'>,
  request: JobRequest,
  change: Resources = {},
): Variant {
  const { scheduler } = cluster;
  const resources = { ...request.resources, ...change };
  // One row tells as much as 200,000.
  const sweep = request.sweep && { ...request.sweep, rows: request.sweep.rows.slice(0, 1), only: undefined };
  const { input, plan, chunk, script } = prepareFirst(
    cluster,
    ownPart(cluster, randomKey(), { ...request, resources, sweep }),
  );
  const [reading] = readingsOf(script, [scheduler], scheduler);
  const layout = settled(
    readFields(script, reading, scheduler, { ...request, resources }),
    resources,
  ).resources;
  const { queue, account, cpus, gpus, memoryMb, limitSeconds } = plan.description;
  const job = {
    queue,
    account,
    qos: layout.qos ?? null,
    cpus: cpus ?? 1,
    gpus: gpus ?? 0,
    memoryMb,
    limitSeconds,
  };
  const tasks = request.sweep && countOf(rowsToRun(request.sweep));
  const [ruling, defaults] = [rules?.rule(job) ?? null, rules?.defaults(job, input) ?? null];
  return { input, plan, chunk, tasks, job, layout, ruling, defaults };
}

/** Everything that needs no further question to the scheduler. */
async function byTheLists(
  site: SiteFacts,
  { variant, doubts, kept = {}, ...identity }: Candidate,
): Promise<Place> {
  const { capacity, choices, cluster, rules } = site;
  const { job, layout, ruling } = variant;
  const { server } = variant.plan;
  const queue = choices.queues.find(({ name }) => name === identity.queue);
  const nodes = queue ? nodesOf(capacity.nodes, queue.name) : capacity.nodes;
  const size = { ...job, layout };
  const listed = queue
    ? againstChoices({ ...layout, queue: queue.name }, {}, choices, cluster.scheduler.info)
        .filter(({ severity }) => severity === 'error')
        .map(({ message }) => message)
    : [];
  const obstacles =
    queue?.isOpen === false
      ? [`It starts no jobs at present: ${queueState(queue)}.`]
      : [...(listed.length > 0 ? listed : beyondNodes(nodes, size)), ...(ruling?.obstacles ?? [])];
  const isChosen = identity.isCurrent || identity.isUsual;
  const takesGpuNodes = job.gpus === 0 && allHaveGpus(nodes) && !allHaveGpus(capacity.nodes);
  return {
    cluster: cluster.record.name,
    ...identity,
    fit: 'no',
    obstacles,
    doubts: [
      ...doubts,
      ...(rules?.gap ? [rules.gap] : []),
      ...(server ? [`The job names the server ${server}, and these figures may not be of that one.`] : []),
      ...doubtsAboutNodes(nodes, size),
      ...(ruling?.hold ? [ruling.hold] : []),
      ...(ruling?.isPreemptible && !isChosen ? ['Jobs there can be stopped to make way for others.'] : []),
      ...(takesGpuNodes && !isChosen ? ['Its nodes have GPUs, and the job asks for none.'] : []),
    ],
    kept,
    free: freeFor(nodes, size),
    estimateSeconds: null,
    pastWaits: obstacles.length > 0 ? null : await pastWaits(site, job),
    wait: null,
    cost: null,
  };
}

async function dryRun(
  { cluster, inTime, rules }: SiteFacts,
  { variant: { input }, hasFolder }: Candidate,
  place: Place,
): Promise<Place> {
  // Some schedulers refuse a folder that is not there yet.
  const query = cluster.scheduler.dryRun!(hasFolder ? input : { ...input, workdir: cluster.host.home });
  // The estimate is on the cluster's clock.
  const output = await inTime(() =>
    cluster.link.run({ ...query, script: `${PRINT_CLOCK}\n${query.script}` }),
  );
  const { refusal, estimatedStartAt } = query.parse({
    ...output,
    stdout: output.stdout.replace(/^now \d+\n/, ''),
  });
  // With its accounting up, the cluster would have named a QOS to use instead.
  if (refusal?.field === 'qos' && rules?.gap) {
    const doubt =
      'It refuses the job’s QOS, and cannot list yours at present. Name another, or ask again later.';
    return { ...place, doubts: [...place.doubts, doubt], free: null, pastWaits: null };
  }
  if (refusal) return { ...place, obstacles: [refusal.message] };
  const estimateSeconds = estimatedStartAt && Math.max(0, (estimatedStartAt - clockIn(output.stdout)) / 1000);
  return { ...place, estimateSeconds };
}

function waitAt({ estimateSeconds, free, pastWaits: past }: Place): Place['wait'] {
  if (estimateSeconds !== null) return { seconds: estimateSeconds, basis: 'estimate' };
  if (free?.hasRoom) return { seconds: 0, basis: 'free' };
  return past && { seconds: past.medianSeconds, basis: 'past' };
}

function concluded(place: Place, { ruling }: Variant): Place {
  if (place.obstacles.length > 0)
    return { ...place, fit: 'no', doubts: [], estimateSeconds: null, wait: null };
  const fit = place.doubts.length > 0 ? 'partly' : 'yes';
  // No figure allows for a limit that holds the job back.
  return ruling?.hold ? { ...place, fit, estimateSeconds: null } : { ...place, fit, wait: waitAt(place) };
}

async function tryOut(site: SiteFacts, candidates: Candidate[]): Promise<Place[]> {
  const listed = await Promise.all(candidates.map((candidate) => byTheLists(site, candidate)));
  const places = listed.map((place, position) => concluded(place, candidates[position]!.variant));
  if (!site.cluster.scheduler.dryRun) return places;
  const promising = bestFirst(places.filter(({ fit }) => fit !== 'no'))
    .toSorted((a, b) => Number(b.isCurrent) - Number(a.isCurrent))
    .map((place) => places.indexOf(place));
  let excuse: string | null = null;
  for (const [turn, position] of promising.entries()) {
    const [place, candidate] = [listed[position]!, candidates[position]!];
    const { variant } = candidate;
    if (turn === MAX_DRY_RUNS)
      excuse ??= `It had no dry run, as only ${MAX_DRY_RUNS} queues of a cluster get one.`;
    try {
      if (!excuse) places[position] = concluded(await dryRun(site, candidate, place), variant);
    } catch (error) {
      if (!(error instanceof JobdeckError)) throw error;
      excuse = `It had no dry run. ${error.failure.message}`;
    }
    if (excuse) places[position] = concluded({ ...place, doubts: [...place.doubts, excuse] }, variant);
  }
  return places;
}

/** The first runs of many may still start. */
const isHeldBy = ({ runs, draws }: Cost): boolean =>
  runs === 1 && draws.some(({ isTooMuch, allocation }) => isTooMuch && allocation.enforcement === 'hold');

/** A cost that is not known matters only where there is something to run out of. */
function unknownCost(
  { cluster }: SiteFacts,
  { job }: Variant,
  cost: Cost | null,
  allocations: Allocation[],
): string[] {
  const isPriced = cost && (cost.checkedAt || !cluster.scheduler.allocations);
  if (isPriced && cost.hours) return [];
  const mayDraw = ({ period, account, accounts }: Allocation): boolean =>
    period
      ? period.state === 'current' && (!account || !job.account || account === job.account)
      : !job.account || accounts.includes(job.account.toLowerCase());
  const allocation = cost?.draws[0]?.allocation ?? allocations.find(mayDraw);
  return allocation
    ? [`Its cost there is not known. ${titleOf(allocation)} has ${leftText(allocation)}.`]
    : [];
}

function withCost(place: Place, cost: Cost | null, unknown: string[]): Place {
  if (place.fit === 'no') return place;
  const more = cost?.warnings.length ? cost.warnings : unknown;
  if (more.length === 0) return { ...place, cost };
  const doubts = [...place.doubts, ...more];
  return {
    ...place,
    cost,
    fit: 'partly',
    doubts,
    ...(cost && isHeldBy(cost) && { estimateSeconds: null, wait: null }),
  };
}

/** Accounting may be slower than the scheduler, and the other figures are worth having without the cost. */
export function priceOf(site: SiteFacts, variant: Variant): Promise<Cost | null> {
  return site
    .inTime(() => site.costOf(variant))
    .catch((error: unknown) => (error instanceof JobdeckError ? null : Promise.reject(error)));
}

/** The places are in the order of the candidates. */
export async function judge(site: SiteFacts, candidates: Candidate[]): Promise<Place[]> {
  const [places, costs] = await Promise.all([
    tryOut(site, candidates),
    Promise.all(candidates.map(({ variant }) => priceOf(site, variant))),
  ]);
  const allocations = await site.knownAllocations();
  return places.map((place, position) => {
    const cost = costs[position]!;
    return withCost(place, cost, unknownCost(site, candidates[position]!.variant, cost, allocations));
  });
}
