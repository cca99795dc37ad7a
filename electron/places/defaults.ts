// A job that gives no time or memory gets its queue's defaults, which a move would change.
import pTimeout from 'p-timeout';
import { formatDuration } from '../../shared/format/duration.ts';
import { formatMegabytes } from '../../shared/format/size.ts';
import { queueNamed } from '../../shared/model/capacity.ts';
import { MAX_AGE_MS } from '../../shared/model/freshness.ts';
import { placeLabel } from '../../shared/model/places.ts';
import type { JobRequest } from '../../shared/model/request.ts';
import type { Defaults } from '../schedulers/scheduler.ts';
import { type Candidate, variantFor } from './judge.ts';
import { type Cluster, rulesOf, type SiteFacts } from './site.ts';

/** The first cluster may be the one that hangs. */
const FIRST_CLUSTER_MS = 4000;

/** What the job gets as it stands. `defaults` is null where its cluster does not tell. */
interface Origin {
  label: string;
  defaults: Defaults | null;
}

async function originOf(from: Cluster, site: SiteFacts, given: JobRequest): Promise<Origin> {
  const cluster = from.record.name;
  const ask = async (): Promise<Origin> => {
    const rules = from === site.cluster ? site.rules : await rulesOf(from, MAX_AGE_MS.recent);
    const { job, defaults } = variantFor({ cluster: from, rules }, given);
    return { label: placeLabel({ cluster, queue: job.queue }), defaults };
  };
  const asked = from.link.state === 'connected' ? ask().catch(() => undefined) : Promise.resolve(undefined);
  const origin = await pTimeout(asked, { milliseconds: FIRST_CLUSTER_MS, message: false });
  return origin ?? { label: placeLabel({ cluster, queue: null }), defaults: null };
}

function lessMemory({ label, defaults }: Origin, there: Defaults | null): string[] {
  const [had, gets] = [defaults?.memoryMb, there?.memoryMb];
  if (!had || !gets || gets >= had) return [];
  const before = had === Infinity ? 'all of a node’s' : formatMegabytes(had);
  return [
    `The job gives no memory, and there it gets ${formatMegabytes(gets)}, in place of ${before} in ${label}.`,
  ];
}

/** Gives the job the time that it would have had, where the queue allows that, and otherwise says what it loses. */
function withDefaultsKept(
  site: SiteFacts,
  request: JobRequest,
  origin: Origin,
  candidate: Candidate,
): Candidate {
  if (candidate.isCurrent) return candidate;
  const { queue, variant } = candidate;
  const doubts = [...candidate.doubts, ...lessMemory(origin, variant.defaults)];
  const had = origin.defaults?.seconds;
  const most = Math.min(
    queueNamed(site.choices, queue)?.maxSeconds ?? Infinity,
    variant.ruling?.maxSeconds ?? Infinity,
  );
  const gets = variant.defaults ? variant.defaults.seconds : most;
  if (variant.job.limitSeconds || gets === null || (variant.defaults && gets === had))
    return { ...candidate, doubts };

  if (had && had < Infinity && had <= most && site.cluster.scheduler.info.fields.walltimeSeconds) {
    const kept = { walltimeSeconds: had };
    return {
      ...candidate,
      doubts,
      kept,
      variant: variantFor(site, request, { queue: queue ?? undefined, ...kept }),
    };
  }
  // Where no default is known, only a queue that allows less than the usual one is suspect.
  const usual = queueNamed(site.choices, variantFor(site, request).job.queue)?.maxSeconds ?? Infinity;
  if (gets >= (had ?? (variant.defaults ? Infinity : usual))) return { ...candidate, doubts };
  const there = `The job gives no walltime, and there it gets ${variant.defaults ? '' : 'at most '}${formatDuration(gets)}`;
  const loss = had
    ? `${there}, in place of ${had === Infinity ? 'no limit' : formatDuration(had)} in ${origin.label}.`
    : `${there}. Jobdeck does not know what it gets in ${origin.label}.`;
  return { ...candidate, doubts: [...doubts, loss] };
}

/** What holds for the cluster as a whole. */
function notesOnDefaults(site: SiteFacts, origin: Origin, candidates: Candidate[]): string[] {
  const moved = candidates.filter(({ isCurrent }) => !isCurrent);
  const seconds = moved.find(({ kept }) => kept)?.kept?.walltimeSeconds;
  const { layout, defaults } = moved[0]!.variant;
  const unsaid = [
    ...(layout.walltimeSeconds || seconds ? [] : ['walltime']),
    ...(layout.memoryMb || layout.memoryPerCpuMb ? [] : ['memory']),
  ];
  return [
    ...(seconds
      ? [
          `The job gives no walltime, so a move keeps the ${formatDuration(seconds)} that it gets in ${origin.label}.`,
        ]
      : []),
    ...(unsaid.length > 0 && !(defaults && origin.defaults)
      ? [
          `The job names no ${unsaid.join(' or ')}, and Jobdeck could not compare the defaults on ${site.label}.`,
        ]
      : []),
  ];
}

/** `given` is the request as it stands for `from`, and `request` the same for the site. */
export async function keepDefaults(
  from: Cluster,
  given: JobRequest,
  site: SiteFacts,
  request: JobRequest,
  all: Candidate[],
): Promise<{ candidates: Candidate[]; notes: string[] }> {
  const needsNone = ({ isCurrent, variant: { job, layout } }: Candidate): boolean =>
    isCurrent || Boolean(job.limitSeconds && (layout.memoryMb || layout.memoryPerCpuMb));
  if (!from.scheduler.info.hasQueue || all.every(needsNone)) return { candidates: all, notes: [] };
  const origin = await originOf(from, site, given);
  const candidates = all.map((candidate) => withDefaultsKept(site, request, origin, candidate));
  return { candidates, notes: notesOnDefaults(site, origin, candidates) };
}
