// What is asked of a cluster once for a whole comparison.
import pTimeout from 'p-timeout';
import { commandLine } from '../../shared/format/shell.ts';
import type { Allocation, Cost } from '../../shared/model/allocation.ts';
import type { CapacityFigures, ClusterChoices } from '../../shared/model/capacity.ts';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { problem } from '../../shared/model/failure.ts';
import type { Link } from '../connection/link.ts';
import { type ClusterContext, targetOf } from '../jobs/cluster-context.ts';
import type { QueueRules } from '../schedulers/scheduler.ts';
import type { HistoryStore } from '../store/history-store.ts';
import type { Prepared } from '../submission/prepare.ts';

const PATIENCE_SECONDS = 20;
/** As for Refresh. */
const FRESH_MS = 10_000;

export interface Cluster extends ClusterContext {
  readonly link: Pick<Link, 'run' | 'query' | 'state' | 'error'>;
  settled(): Promise<void>;
  choices(): Promise<ClusterChoices>;
  capacity(maxAgeMs: number): Promise<CapacityFigures>;
}

/** `tasks` stands in for the rows of a sweep that were left out. */
export type Priced = Pick<Prepared, 'input' | 'plan' | 'chunk'> & { tasks?: number };

/** What the engine knows of the cluster besides. */
interface Sources {
  history: Pick<HistoryStore, 'page'>;
  costOf: (job: Priced) => Promise<Cost | null>;
  /** As last read. The cluster is not asked. */
  knownAllocations: () => Promise<Allocation[]>;
}

export interface SiteFacts extends Sources {
  cluster: Cluster;
  label: string;
  capacity: CapacityFigures;
  choices: ClusterChoices;
  rules: QueueRules | null;
  /** Starts a step and waits for it, unless the comparison's time is up. */
  inTime: <Value>(step: () => Promise<Value>) => Promise<Value>;
}

/** Each cluster's comparison needs those of the job's own, which is asked for them only once. */
const lastRules = new WeakMap<Cluster, { at: number; rules: Promise<QueueRules | null> }>();

export function rulesOf(cluster: Cluster, maxAgeMs: number): Promise<QueueRules | null> {
  const last = lastRules.get(cluster);
  if (last && Math.abs(Date.now() - last.at) < maxAgeMs) return last.rules;
  const query = cluster.scheduler.queueRules?.(targetOf(cluster, null));
  const rules = query ? cluster.link.query(query) : Promise.resolve(null);
  lastRules.set(cluster, { at: Date.now(), rules });
  rules.catch(() => lastRules.delete(cluster));
  return rules;
}

function deadlineFor(label: string): SiteFacts['inTime'] {
  const endsAt = performance.now() + PATIENCE_SECONDS * 1000;
  const message = problem('timeout', `${label} did not answer in ${PATIENCE_SECONDS} s.`, 'Ask again later.');
  return (step) => {
    const milliseconds = endsAt - performance.now();
    return milliseconds > 0 ? pTimeout(step(), { milliseconds, message }) : Promise.reject(message);
  };
}

/** Never signs in: comparing five clusters must not ring a phone five times. */
export async function askSite(cluster: Cluster, sources: Sources): Promise<SiteFacts> {
  const { link, record } = cluster;
  const label = clusterLabel(record.name);
  const inTime = deadlineFor(label);
  await inTime(() => cluster.settled());
  if (link.state === 'signed-out')
    throw problem(
      'sign-in',
      `${label} is signed out, so it was not asked.`,
      `Sign in, as \`${commandLine(['jobdeck', 'jobs', '--cluster', record.name])}\` does, and ask again.`,
    );
  if (link.state !== 'connected')
    throw problem(
      'unreachable',
      `${label} is not connected, so it was not asked.`,
      link.error?.message ?? 'Ask again later.',
    );
  const [capacity, rules] = await inTime(() =>
    Promise.all([cluster.capacity(FRESH_MS), rulesOf(cluster, 0)]),
  );
  return { ...sources, cluster, label, capacity, choices: await cluster.choices(), rules, inTime };
}
