import { type Cluster, clusterLabel } from '../../shared/model/cluster.ts';
import type { Job } from '../../shared/model/job.ts';

export interface TrayStatus {
  /** Short enough to stand beside the icon. */
  title: string;
  summary: string;
  /** A line for each cluster that has live jobs. */
  clusters: string[];
}

const GROUPS = ['running', 'queued', 'unsubmitted', 'submitting', 'stuck'] as const;

function groupOf({ state, needsDecision }: Job): (typeof GROUPS)[number] {
  if (needsDecision || ['held', 'blocked', 'suspended'].includes(state)) return 'stuck';
  if (state === 'running' || state === 'finishing') return 'running';
  if (state === 'waiting') return 'unsubmitted';
  return state === 'queued' ? 'queued' : 'submitting';
}

function counts(jobs: Job[]): string {
  const groups = Object.groupBy(jobs, groupOf);
  return GROUPS.flatMap((name) =>
    groups[name] ? `${groups[name].length.toLocaleString('en')} ${name}` : [],
  ).join(', ');
}

export function trayStatus(liveJobs: Job[], clusters: Cluster[]): TrayStatus {
  const busy = clusters
    .map((cluster) => ({ ...cluster, jobs: liveJobs.filter((job) => job.cluster === cluster.name) }))
    .filter(({ jobs }) => jobs.length > 0);
  const jobs = busy.flatMap((cluster) => cluster.jobs);
  const running = jobs.filter((job) => groupOf(job) === 'running').length;
  const isStale = busy.some(({ stale }) => stale);
  return {
    title: jobs.length > 0 ? `${running}/${jobs.length}${isStale ? '?' : ''}` : '',
    summary: jobs.length > 0 ? `${counts(jobs)}${isStale ? ' (last known)' : ''}` : 'No live jobs',
    clusters: busy.map(
      (cluster) =>
        `${clusterLabel(cluster.name)}: ${counts(cluster.jobs)}${cluster.stale ? ' (last known)' : ''}`,
    ),
  };
}
