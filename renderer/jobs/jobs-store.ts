import { create } from 'zustand';
import type { Job } from '../../shared/job.ts';
import { openJob, useNavigation } from '../shell/navigation-store.ts';
import type { FilterName, Sort, SortKey } from './job-query.ts';

interface JobsState {
  jobs: ReadonlyMap<string, Job>;
  filter: FilterName;
  search: string;
  sort: Sort;
  selectedIds: ReadonlySet<string>;
}

export const useJobs = create<JobsState>(() => ({
  jobs: new Map(),
  filter: 'all',
  search: '',
  sort: { key: 'submitted', descending: true },
  selectedIds: new Set(),
}));

export function replaceJobs(jobs: Job[]): void {
  useJobs.setState({ jobs: new Map(jobs.map((job) => [job.id, job])) });
}

export function applyJobChanges(changed: Job[], removedIds: string[]): void {
  const jobs = new Map(useJobs.getState().jobs);
  for (const job of changed) jobs.set(job.id, job);
  for (const id of removedIds) jobs.delete(id);
  useJobs.setState({ jobs });
}

export function sortBy(key: SortKey): void {
  useJobs.setState(({ sort }) => ({
    sort: { key, descending: sort.key === key ? !sort.descending : key === 'submitted' || key === 'elapsed' },
  }));
}

export function selectOnly(ids: Iterable<string>): void {
  useJobs.setState({ selectedIds: new Set(ids) });
}

export function toggleSelected(id: string): void {
  selectOnly(useJobs.getState().selectedIds.symmetricDifference(new Set([id])));
}

export function clearFilters(): void {
  useJobs.setState({ filter: 'all', search: '' });
}

/** Goes to the table, with nothing hiding this job's row. */
export function revealJob(job: Job): void {
  clearFilters();
  useNavigation.setState(({ cluster }) => ({ view: 'jobs', cluster: cluster && job.cluster }));
  openJob(job.id);
}
