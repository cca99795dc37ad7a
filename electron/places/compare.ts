// One cluster's part of a comparison.
import { queueNamed } from '../../shared/model/capacity.ts';
import { JobdeckError, problem } from '../../shared/model/failure.ts';
import { bestFirst, type ClusterPlaces, type Place } from '../../shared/model/places.ts';
import type { JobRequest, Resources } from '../../shared/model/request.ts';
import { keepDefaults } from './defaults.ts';
import { type Candidate, judge, variantFor } from './judge.ts';
import { type Move, moveRequest } from './move.ts';
import { withPathsChecked } from './paths.ts';
import type { Cluster, SiteFacts } from './site.ts';

function withoutQueue(request: JobRequest): JobRequest {
  const { queue: _queue, ...resources } = request.resources;
  return { ...request, resources };
}

function candidatesFor(site: SiteFacts, request: JobRequest, isHome: boolean): Candidate[] {
  const { choices } = site;
  const asWritten = variantFor(site, request);
  const named = asWritten.job.queue ?? queueNamed(choices)?.name ?? null;
  const usual = (named ? queueNamed(choices, named) : undefined) ?? queueNamed(choices);
  const listed = choices.queues.map(({ name }): Candidate => ({
    queue: name,
    isCurrent: isHome && name === named,
    isUsual: name === usual?.name,
    variant: variantFor(site, request, { queue: name }),
    doubts: [],
  }));
  // A site may hide queues, or choose one itself.
  if (isHome && !listed.some(({ isCurrent }) => isCurrent))
    return [{ queue: named, isCurrent: true, isUsual: true, variant: asWritten, doubts: [] }, ...listed];
  if (usual) return listed;
  const variant = variantFor(site, withoutQueue(request));
  return variant.job.queue && listed.length > 0
    ? listed
    : [{ queue: null, isCurrent: false, isUsual: true, variant, doubts: [] }, ...listed];
}

function chosenCandidates(
  site: SiteFacts,
  { request, hasFolder }: Move,
  isHome: boolean,
  queues: string[],
): Candidate[] {
  const all = candidatesFor(site, request, isHome).map((candidate) => ({ ...candidate, hasFolder }));
  const unknown = queues.find((name) => !all.some(({ queue }) => queue === name));
  if (unknown !== undefined)
    throw problem('invalid', `${site.label} lists no queue “${unknown}”.`, 'Choose another.');
  return all.filter(({ queue }) => queues.length === 0 || queues.includes(queue ?? ''));
}

/** What the figures leave out. */
function caveats(
  { cluster: { scheduler }, label }: SiteFacts,
  request: JobRequest,
  places: Place[],
): string[] {
  const { info } = scheduler;
  if (!info.hasQueue) return [`${label} has no scheduler to tell what is free, or when a job would start.`];
  const fitting = places.filter(({ fit }) => fit !== 'no');
  const isEstimated = fitting.some(({ estimateSeconds }) => estimateSeconds !== null);
  return [
    !scheduler.dryRun && `${info.label} has no dry run, so only its listed limits were checked.`,
    fitting.length > 0 && !isEstimated && `${info.label} gave no estimate of the start.`,
    ...(bestFirst(fitting)[0]?.cost?.notes ?? []),
    request.after.length > 0 && 'No figure counts the wait for the jobs that this one needs.',
  ].filter((caveat) => caveat !== false);
}

function nowhere({ cluster }: SiteFacts, isHome: boolean, obstacles: string[]): Place {
  const figures = { free: null, estimateSeconds: null, pastWaits: null, wait: null, cost: null };
  const identity = { cluster: cluster.record.name, queue: null, isCurrent: isHome, isUsual: true };
  return { ...identity, fit: 'no', obstacles, doubts: [], kept: {}, ...figures };
}

/** What no queue could take is an answer, and no failure. */
function asObstacle(error: unknown): string {
  if (error instanceof JobdeckError && error.failure.code === 'invalid') return error.failure.message;
  throw error;
}

export async function comparePlaces(
  from: Cluster,
  site: SiteFacts,
  given: JobRequest,
  { ownWords, queues }: { ownWords: Resources; queues: string[] },
): Promise<ClusterPlaces> {
  const isHome = from === site.cluster;
  let move: Move = { request: given, obstacles: [], leftBehind: [], notes: [] };
  let places: Place[] = [];
  try {
    move = moveRequest(from, site, given, ownWords);
    if (move.obstacles.length === 0)
      move = await site.inTime(() => withPathsChecked(from, given, site, move));
    if (move.obstacles.length === 0) {
      const chosen = chosenCandidates(site, move, isHome, queues);
      const { candidates, notes } = await keepDefaults(from, given, site, move.request, chosen);
      move.notes.push(...notes);
      places = await judge(site, candidates);
    }
  } catch (error) {
    move.obstacles.push(asObstacle(error));
  }
  const { obstacles, leftBehind, notes } = move;
  const { script: _script, sweep: _sweep, ...request } = withoutQueue(move.request);
  const isWhole = leftBehind.length === 0;
  return {
    cluster: site.cluster.record.name,
    askedAt: site.capacity.askedAt,
    request,
    leftBehind,
    notes,
    caveats: caveats(site, move.request, places),
    places:
      obstacles.length > 0
        ? [nowhere(site, isHome, obstacles)]
        : bestFirst(
            places.map((place) => (isWhole || place.fit === 'no' ? place : { ...place, fit: 'partly' })),
          ),
  };
}
