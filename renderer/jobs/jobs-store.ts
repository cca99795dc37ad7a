import { useMemo } from 'react';
import { create } from 'zustand';
import type { ColumnKey, FilterName } from '../../shared/api/dashboard.ts';
import { isFinal, type Job } from '../../shared/model/job.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { useNavigation } from '../navigation/navigation-store.ts';
import { nextSort, type Sort } from './job-query.ts';

/** Older jobs are looked up in History. */
const RECENT_MS = 7 * 86_400_000;

interface JobsState {
  jobs: ReadonlyMap<string, Job>;
  deletedIds: ReadonlySet<string>;
  /** Goes up whenever history may have changed. */
  endedRevision: number;
  filter: FilterName;
  search: string;
  sort: Sort;
  selectedIds: ReadonlySet<string>;
  openGroups: ReadonlySet<string>;
}

export const useJobs = create<JobsState>(() => ({
  jobs: new Map(),
  deletedIds: new Set(),
  endedRevision: 0,
  filter: 'all',
  search: '',
  sort: { key: 'submitted', descending: true },
  selectedIds: new Set(),
  openGroups: new Set(),
}));

useNavigation.subscribe(({ view }, before) => view !== before.view && selectOnly([]));

// The jobs of a removed cluster go with it.
useClusters.subscribe(({ clusters }, before) => {
  const removed = before.clusters.filter(({ name }) => !clusters.some((cluster) => cluster.name === name));
  if (removed.length === 0) return;
  const jobs = [...useJobs.getState().jobs.values()];
  applyJobChanges(
    [],
    jobs.flatMap(({ id, cluster }) => (removed.some(({ name }) => name === cluster) ? id : [])),
  );
});

export function replaceJobs(jobs: Job[]): void {
  useJobs.setState(({ endedRevision }) => ({
    jobs: new Map(jobs.map((job) => [job.id, job])),
    endedRevision: endedRevision + 1,
  }));
}

export function applyJobChanges(changed: Job[], removedIds: string[]): void {
  const { jobs: before, deletedIds, endedRevision } = useJobs.getState();
  const jobs = new Map(before);
  for (const job of changed) jobs.set(job.id, job);
  for (const id of removedIds) jobs.delete(id);
  const touchesHistory =
    removedIds.length > 0 ||
    changed.some(({ id, state }) => isFinal(state) || isFinal(before.get(id)?.state ?? state));
  useJobs.setState({
    jobs,
    deletedIds: removedIds.length > 0 ? deletedIds.union(new Set(removedIds)) : deletedIds,
    endedRevision: endedRevision + Number(touchesHistory),
  });
}

function endedLately({ state, endedAt }: Job, oldest: string): boolean {
  return endedAt === null || endedAt >= oldest || !isFinal(state);
}

/** Live jobs and those of the last week, on one cluster or on all. */
export function useRecentJobs(cluster?: string): Job[] {
  const jobs = useJobs((state) => state.jobs);
  return useMemo(() => recentAmong(jobs, cluster), [jobs, cluster]);
}

function recentAmong(jobs: JobsState['jobs'], cluster: string | undefined): Job[] {
  const oldest = new Date(Date.now() - RECENT_MS).toISOString();
  return [...jobs.values()].filter(
    (job) => (cluster ?? job.cluster) === job.cluster && endedLately(job, oldest),
  );
}

export function sortBy(key: ColumnKey): void {
  useJobs.setState(({ sort }) => ({ sort: nextSort(sort, key) }));
}

export function selectOnly(ids: Iterable<string>): void {
  useJobs.setState({ selectedIds: new Set(ids) });
}

export function setSelected(ids: string[], isSelected: boolean): void {
  const { selectedIds } = useJobs.getState();
  selectOnly(isSelected ? selectedIds.union(new Set(ids)) : selectedIds.difference(new Set(ids)));
}

export function toggleGroup(key: string): void {
  useJobs.setState(({ openGroups }) => ({ openGroups: openGroups.symmetricDifference(new Set([key])) }));
}

export function clearFilters(): void {
  useJobs.setState({ filter: 'all', search: '' });
}

export function showFiltered(filter: FilterName): void {
  useJobs.setState({ filter, search: '' });
  useNavigation.setState({ view: 'jobs', cluster: null, openJobId: null });
}

/** Goes to the table, with no filter hiding this job's row. */
export function revealJob(job: Job, openTask: number | null = null): void {
  clearFilters();
  useNavigation.setState(({ cluster }) => ({
    view: 'jobs',
    cluster: cluster && job.cluster,
    openJobId: job.id,
    openTask,
    wantsFocus: true,
  }));
}
