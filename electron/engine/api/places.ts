import type { Handlers } from '../../../shared/api/contract.ts';
import type { placesContract } from '../../../shared/api/places.ts';
import { summarize } from '../../jobs/summary.ts';
import { comparePlaces } from '../../places/compare.ts';
import { askSite } from '../../places/site.ts';
import { soonerStarts, whyNoOffers } from '../../places/sooner.ts';
import type { HistoryStore } from '../../store/history-store.ts';
import type { CallContext } from './context.ts';
import { askWhyWaiting } from './diagnosis.ts';

export function placesCalls(
  { clusters, repository }: CallContext,
  history: HistoryStore,
): Pick<Handlers, keyof typeof placesContract> {
  return {
    async comparePlaces({ cluster, from, request, ...options }) {
      const origin = clusters.get(from);
      return comparePlaces(origin, await askSite(clusters.get(cluster), history), request, options);
    },

    async findSoonerStarts({ id }) {
      const job = repository.require(id);
      const session = clusters.get(job.cluster);
      const reason = whyNoOffers(session, summarize(job));
      if (reason) return { offers: [], notes: [reason] };
      const site = await askSite(session, history);
      return soonerStarts(site, job, await site.inTime(() => askWhyWaiting(session, job)));
    },
  };
}
