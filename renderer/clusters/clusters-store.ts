import { create } from 'zustand';
import { type Cluster, isStale, LOCAL_CLUSTER, type SchedulerInfo } from '../../shared/model/cluster.ts';
import type { Job } from '../../shared/model/job.ts';
import { useEngine } from '../engine/engine-store.ts';

interface ClustersState {
  clusters: Cluster[];
  schedulers: SchedulerInfo[];
  /** `editing` is null while a cluster is being added. */
  dialog: { editing: Cluster | null } | null;
}

export const useClusters = create<ClustersState>(() => ({ clusters: [], schedulers: [], dialog: null }));

export function useCluster(name: string | null): Cluster | undefined {
  return useClusters(({ clusters }) => clusters.find((cluster) => cluster.name === name));
}

/** The one of that name, or else the first remote one, or else this computer. */
export function clusterOrFirst(clusters: Cluster[], name: string | null): Cluster {
  return (
    clusters.find((cluster) => cluster.name === name) ??
    clusters.find((cluster) => cluster.name !== LOCAL_CLUSTER) ??
    clusters[0]!
  );
}

export type JobPlace = Pick<Job, 'cluster' | 'server'>;

/** Null while the cluster is up to date; else the instant up to which its jobs are known, where their clocks stop. */
export function clockStopOf(clusters: Cluster[], job: JobPlace, isCutOff: boolean): number | null {
  const cluster = clusters.find((candidate) => candidate.name === job.cluster);
  return cluster && (isStale(cluster, job.server) || isCutOff) && cluster.checkedAt
    ? Date.parse(cluster.checkedAt)
    : null;
}

export function useStaleSince(job: JobPlace): number | null {
  const isCutOff = useEngine(({ status }) => status === 'lost');
  return useClusters(({ clusters }) => clockStopOf(clusters, job, isCutOff));
}

export function openClusterDialog(editing: Cluster | null): void {
  useClusters.setState({ dialog: { editing } });
}

export function closeClusterDialog(): void {
  useClusters.setState({ dialog: null });
}
