// What is left of each cluster's hours and disks. The engine decides when a cluster is asked again.
import { useQueries, type UseQueryOptions } from '@tanstack/react-query';
import { create } from 'zustand';
import type { AllocationReport } from '../../shared/model/allocation.ts';
import type { Cluster } from '../../shared/model/cluster.ts';
import type { DiskReport } from '../../shared/model/disk.ts';
import type { Freshness } from '../../shared/model/freshness.ts';
import { api } from '../engine/engine-store.ts';
import { invalidate } from '../engine/queries.ts';

/** A grant's use grows with every running job. */
const REREAD_MS = 60_000;

export interface Standing {
  cluster: Cluster;
  /** Each is undefined until the engine has answered. */
  hours: AllocationReport | undefined;
  disk: DiskReport | undefined;
}

function useReports<Report>(
  name: 'listAllocations' | 'listDisks',
  clusters: Cluster[],
  read: (cluster: string, freshness: Freshness) => Promise<Report>,
): (Report | undefined)[] {
  const optionsFor = (cluster: Cluster, freshness: Freshness): UseQueryOptions<Report> => ({
    // The stored figures outlast a change of the link, or a form among them would lose what was typed.
    queryKey: [name, cluster.name, freshness, freshness !== 'known' && cluster.link === 'connected'],
    // A cluster that is polled only on request is not asked of anything else either.
    queryFn: () => read(cluster.name, cluster.settings.pollSeconds === null ? 'known' : freshness),
    refetchInterval: REREAD_MS,
  });
  // The stored figures show while a slow cluster is being asked.
  const stored = useQueries({ queries: clusters.map((cluster) => optionsFor(cluster, 'known')) });
  const asked = useQueries({ queries: clusters.map((cluster) => optionsFor(cluster, 'hourly')) });
  return clusters.map((_, position) => asked[position]!.data ?? stored[position]!.data);
}

/** The disks are read only for the clusters that pass `hasDisks`. */
export function useStandings(clusters: Cluster[], hasDisks = (_cluster: Cluster) => true): Standing[] {
  const hours = useReports('listAllocations', clusters, (cluster, freshness) =>
    api.listAllocations({ cluster, freshness }),
  );
  const withDisks = clusters.filter(hasDisks);
  const disks = useReports('listDisks', withDisks, (cluster, freshness) =>
    api.listDisks({ cluster, freshness }),
  );
  return clusters.map((cluster, position) => ({
    cluster,
    hours: hours[position],
    disk: disks[withDisks.indexOf(cluster)],
  }));
}

/** Each half shows as soon as it is in, as a hung disk takes a while. */
export async function askAgain(cluster: string, freshness: Freshness): Promise<void> {
  await Promise.all([
    api.listAllocations({ cluster, freshness }).then(() => invalidate('listAllocations')),
    api.listDisks({ cluster, freshness }).then(() => invalidate('listDisks')),
  ]);
}

export type StandingPage = 'hours' | 'disk';

export const useStandingDialog = create<{ cluster: string | null; page: StandingPage }>(() => ({
  cluster: null,
  page: 'hours',
}));

export function showStanding(cluster: string, page: StandingPage): void {
  useStandingDialog.setState({ cluster, page });
}
