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

/** A task as schedulers write it: Slurm's `6_2`, Grid Engine's and HTCondor's `6.2`, or `6[2]`. */
export function taskIdIn(word: string): { array: number; index: number } | null {
  const [, array, index] = /^(\d{1,15})[_.[](\d{1,15})\]?$/.exec(word) ?? [];
  return array ? { array: Number(array), index: Number(index) } : null;
}

/** Whether the word names a task of this array. */
export function hasTaskId({ taskCounts, schedulerIds }: Job, word: string): boolean {
  const task = taskCounts && taskIdIn(word);
  return Boolean(task) && schedulerIds.some((id) => Number.parseInt(id) === task!.array);
}

const searchTexts = new WeakMap<Job, string>();

export function searchJobs(jobs: Job[], search: string): Job[] {
  const words = searchWords(search);
  if (words.length === 0) return jobs;
  return jobs.filter((job) => {
    const text = searchTexts.get(job) ?? searchTextOf(job);
    searchTexts.set(job, text);
    return words.every((word) => text.includes(word) || hasTaskId(job, word));
  });
}
