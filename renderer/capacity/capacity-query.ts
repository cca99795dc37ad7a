import type { UseQueryOptions } from '@tanstack/react-query';
import type { CapacityFigures } from '../../shared/model/capacity.ts';
import type { Cluster } from '../../shared/model/cluster.ts';
import { type Failure, toFailure } from '../../shared/model/failure.ts';
import { api } from '../engine/engine-store.ts';

const LEAST_SECONDS_BETWEEN = 120;

/** A failure is data too, so that it goes stale no sooner than figures do. It leaves the last figures in place. */
interface CapacityResult {
  figures?: CapacityFigures;
  failure?: Failure;
}

/** Asks on opening, and then at intervals while visible. Showing the window or reconnecting never asks early. */
export function capacityQuery(
  { name, link, settings }: Cluster,
  isVisible: boolean,
): UseQueryOptions<CapacityResult> {
  const queryKey = ['capacityFigures', name];
  const intervalMs = Math.max(LEAST_SECONDS_BETWEEN, settings.pollSeconds ?? Infinity) * 1000;
  return {
    queryKey,
    queryFn: ({ client }) =>
      api.clusterCapacity({ cluster: name }).then(
        (figures) => ({ figures }),
        (error: unknown) => ({ ...client.getQueryData<CapacityResult>(queryKey), failure: toFailure(error) }),
      ),
    enabled: isVisible && link === 'connected',
    staleTime: intervalMs,
    refetchInterval: ({ state }) =>
      state.fetchStatus === 'idle' && Math.max(1, state.dataUpdatedAt + intervalMs - Date.now()),
  };
}
