import type { Handlers } from '../../../shared/api/contract.ts';
import type { placesContract } from '../../../shared/api/places.ts';
import type { Allocations } from '../../allocations/allocations.ts';
import { summarize } from '../../jobs/summary.ts';
import { comparePlaces } from '../../places/compare.ts';
import { askSite, type SiteFacts } from '../../places/site.ts';
import { soonerStarts, whyNoOffers } from '../../places/sooner.ts';
import type { HistoryStore } from '../../store/history-store.ts';
import type { ClusterSession } from '../cluster-session.ts';
import type { CallContext } from './context.ts';
import { askWhyWaiting } from './diagnosis.ts';

export function placesCalls(
  { clusters, repository }: CallContext,
  history: HistoryStore,
  allocations: Allocations,
): Pick<Handlers, keyof typeof placesContract> {
  const siteOf = (session: ClusterSession): Promise<SiteFacts> =>
    askSite(session, {
      history,
      costOf: (job) => allocations.costOf(session, job),
      knownAllocations: async () => (await allocations.report(session, 'known')).allocations,
    });

  return {
    async comparePlaces({ cluster, from, request, ...options }) {
      const origin = clusters.get(from);
      return comparePlaces(origin, await siteOf(clusters.get(cluster)), request, options);
    },

    async findSoonerStarts({ id }) {
      const job = repository.require(id);
      const session = clusters.get(job.cluster);
      const reason = whyNoOffers(session, summarize(job));
      if (reason) return { offers: [], notes: [reason] };
      const site = await siteOf(session);
      return soonerStarts(site, job, await site.inTime(() => askWhyWaiting(session, job)));
    },
  };
}
