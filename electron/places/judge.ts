// Judges one job in several queues of one cluster: first by what the cluster lists, then by a few dry runs.
import { queueState } from '../../shared/model/capacity.ts';
import { JobdeckError, toFailure } from '../../shared/model/failure.ts';
import { bestFirst, type Place } from '../../shared/model/places.ts';
import { type JobRequest, randomKey, type Resources } from '../../shared/model/request.ts';
import { clockIn, PRINT_CLOCK } from '../monitor/wrapper-events.ts';
import type { Applicant, PlanInput, Ruling } from '../schedulers/scheduler.ts';
import { readFields, settled } from '../scripts/checks/fields.ts';
import { againstChoices } from '../scripts/checks/limits.ts';
import { readingsOf } from '../scripts/checks/readings.ts';
import { ownPart, prepareFirst } from '../submission/prepare.ts';
import { pastWaits } from './past-waits.ts';
import { allHaveGpus, beyondNodes, doubtsAboutNodes, freeFor } from './room.ts';
import type { Site } from './site.ts';

/** Each takes the scheduler's time, and on Slurm a job id. */
export const MAX_DRY_RUNS = 6;

/** One way to submit the job, as the driver understands it. */
export interface Plan {
  input: PlanInput;
  job: Applicant;
  /** The script's directives with the request laid over them. */
  layout: Resources;
  ruling: Ruling | null;
}

export interface Candidate extends Pick<Place, 'queue' | 'isCurrent' | 'isUsual'> {
  plan: Plan;
  doubts: string[];
}

/** Throws for a request that the scheduler cannot express. */
export function planFor({ cluster, rules }: Site, request: JobRequest, change: Resources = {}): Plan {
  const { scheduler } = cluster;
  const resources = { ...request.resources, ...change };
  // One row tells as much as 200,000.
  const sweep = request.sweep && { ...request.sweep, rows: request.sweep.rows.slice(0, 1), only: undefined };
  const { input, plan, script } = prepareFirst(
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
  return { input, job, layout, ruling: rules?.rule(job) ?? null };
}

/** Everything that needs no further question to the scheduler. */
async function byTheLists(site: Site, { plan, doubts, ...identity }: Candidate): Promise<Place> {
  const { capacity, choices, cluster } = site;
  const { job, layout, ruling } = plan;
  const queue = choices.queues.find(({ name }) => name === identity.queue);
  const nodes = queue ? capacity.nodes.filter(({ queues }) => queues.includes(queue.name)) : capacity.nodes;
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
      ...doubtsAboutNodes(nodes, size),
      ...(ruling?.hold ? [ruling.hold] : []),
      ...(ruling?.isPreemptible && !isChosen ? ['Jobs there can be stopped to make way for others.'] : []),
      ...(takesGpuNodes && !isChosen ? ['Its nodes have GPUs, and the job asks for none.'] : []),
    ],
    free: freeFor(nodes, size),
    estimateSeconds: null,
    pastWaits: obstacles.length > 0 ? null : await pastWaits(site, job),
    wait: null,
  };
}

async function dryRun({ cluster, inTime }: Site, { input }: Plan, place: Place): Promise<Place> {
  const query = cluster.scheduler.dryRun!(input);
  // The estimate is on the cluster's clock.
  const output = await inTime(() =>
    cluster.link.run({ ...query, script: `${PRINT_CLOCK}\n${query.script}` }),
  );
  const { refusal, estimatedStartAt } = query.parse({
    ...output,
    stdout: output.stdout.replace(/^now \d+\n/, ''),
  });
  if (refusal) return { ...place, obstacles: [refusal.message] };
  const estimateSeconds = estimatedStartAt && Math.max(0, (estimatedStartAt - clockIn(output.stdout)) / 1000);
  return { ...place, estimateSeconds };
}

function waitAt({ estimateSeconds, free, pastWaits: past }: Place): Place['wait'] {
  if (estimateSeconds !== null) return { seconds: estimateSeconds, basis: 'estimate' };
  if (free?.hasRoom) return { seconds: 0, basis: 'free' };
  return past && { seconds: past.medianSeconds, basis: 'past' };
}

function concluded(place: Place, { ruling }: Plan): Place {
  if (place.obstacles.length > 0)
    return { ...place, fit: 'no', doubts: [], estimateSeconds: null, wait: null };
  const fit = place.doubts.length > 0 ? 'partly' : 'yes';
  // No figure allows for a limit that holds the job back.
  return ruling?.hold ? { ...place, fit, estimateSeconds: null } : { ...place, fit, wait: waitAt(place) };
}

/** The places are in the order of the candidates. */
export async function judge(site: Site, candidates: Candidate[]): Promise<Place[]> {
  const listed = await Promise.all(candidates.map((candidate) => byTheLists(site, candidate)));
  const places = listed.map((place, position) => concluded(place, candidates[position]!.plan));
  if (!site.cluster.scheduler.dryRun) return places;
  const promising = bestFirst(places.filter(({ fit }) => fit !== 'no'))
    .toSorted((a, b) => Number(b.isCurrent) - Number(a.isCurrent))
    .map((place) => places.indexOf(place));
  let excuse: string | null = null;
  for (const [turn, position] of promising.entries()) {
    const [place, { plan }] = [listed[position]!, candidates[position]!];
    if (turn === MAX_DRY_RUNS)
      excuse ??= `It had no dry run, as only ${MAX_DRY_RUNS} queues of a cluster get one.`;
    try {
      if (!excuse) places[position] = concluded(await dryRun(site, plan, place), plan);
    } catch (error) {
      if (!(error instanceof JobdeckError)) throw error;
      excuse = `It had no dry run. ${toFailure(error).message}`;
    }
    if (excuse) places[position] = concluded({ ...place, doubts: [...place.doubts, excuse] }, plan);
  }
  return places;
}
