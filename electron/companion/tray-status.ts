import { type Cluster, clusterLabel } from '../../shared/cluster.ts';
import type { Job } from '../../shared/job.ts';

export interface TrayStatus {
  /** Short enough to stand beside the icon. */
  title: string;
  summary: string;
  /** A line for each cluster that has live jobs. */
  clusters: string[];
}

const HEADS = ['running', 'waiting', 'stuck'] as const;

function headOf({ state, needsDecision }: Job): (typeof HEADS)[number] {
  if (needsDecision || ['held', 'blocked', 'suspended'].includes(state)) return 'stuck';
  return state === 'running' || state === 'finishing' ? 'running' : 'waiting';
}

function counts(jobs: Job[]): string {
  const groups = Object.groupBy(jobs, headOf);
  return HEADS.flatMap((head) =>
    groups[head] ? `${groups[head].length.toLocaleString('en')} ${head}` : [],
  ).join(', ');
}

export function trayStatus(liveJobs: Job[], clusters: Cluster[]): TrayStatus {
  const busy = clusters
    .map((cluster) => ({ ...cluster, jobs: liveJobs.filter((job) => job.cluster === cluster.name) }))
    .filter(({ jobs }) => jobs.length > 0);
  const jobs = busy.flatMap((cluster) => cluster.jobs);
  const running = jobs.filter((job) => headOf(job) === 'running').length;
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
