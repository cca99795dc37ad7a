import { create } from 'zustand';
import type { Cluster, SchedulerInfo } from '../../shared/cluster.ts';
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

/** Null while the cluster is up to date; else the instant up to which its jobs are known, where their clocks stop. */
export function clockStopOf(clusters: Cluster[], name: string, isCutOff: boolean): number | null {
  const cluster = clusters.find((candidate) => candidate.name === name);
  return cluster && (cluster.stale || isCutOff) && cluster.checkedAt ? Date.parse(cluster.checkedAt) : null;
}

export function useStaleSince(name: string): number | null {
  const isCutOff = useEngine(({ status }) => status === 'lost');
  return useClusters(({ clusters }) => clockStopOf(clusters, name, isCutOff));
}

export function openClusterDialog(editing: Cluster | null): void {
  useClusters.setState({ dialog: { editing } });
}

export function closeClusterDialog(): void {
  useClusters.setState({ dialog: null });
}
