// One meaning of a search, for the jobs in the page and for history in SQLite.
import { clusterLabel } from './cluster.ts';
import type { Job } from './job.ts';

/** A job matches if each of these occurs in its text. */
export function searchWords(search: string): string[] {
  return search.normalize().toLowerCase().split(/\s+/).filter(Boolean);
}

export function searchTextOf(job: Job): string {
  return [
    job.name,
    job.id,
    ...job.schedulerIds,
    job.state.replaceAll('_', ' '),
    job.reason,
    clusterLabel(job.cluster),
    job.queue,
    job.account,
    job.hosts,
    job.partOf?.workflow,
    ...job.tags.map((tag) => `#${tag}`),
    job.note,
  ]
    .filter(Boolean)
    .join('\n')
    .normalize()
    .toLowerCase();
}
