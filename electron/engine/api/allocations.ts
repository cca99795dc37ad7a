import type { allocationContract } from '../../../shared/api/allocations.ts';
import type { Handlers } from '../../../shared/api/contract.ts';
import type { diskContract } from '../../../shared/api/disk.ts';
import { DAY_MS } from '../../../shared/format/duration.ts';
import type { Freshness } from '../../../shared/model/freshness.ts';
import { MAX_IMPORT_DAYS } from '../../../shared/model/history.ts';
import type { Allocations } from '../../allocations/allocations.ts';
import { spanOf } from '../../allocations/grants.ts';
import type { Disks } from '../../disk/disks.ts';
import { ownPart, prepareFirst } from '../../submission/prepare.ts';
import type { ClusterSession } from '../cluster-session.ts';
import type { Dashboard } from '../dashboard.ts';
import type { CallContext } from './context.ts';

export function allocationCalls(
  { clusters, ask }: CallContext,
  allocations: Allocations,
  disks: Disks,
  dashboard: Dashboard,
): Pick<Handlers, keyof typeof allocationContract | keyof typeof diskContract> {
  /** A login that is under way is waited for only by those who would ask the cluster. */
  async function sessionFor(cluster: string, freshness: Freshness): Promise<ClusterSession> {
    if (freshness !== 'known') await clusters.get(cluster).settled();
    return clusters.get(cluster);
  }

  return {
    async listAllocations({ cluster, freshness }) {
      const session = await sessionFor(cluster, freshness);
      // The import that a grant began may have been cut short by the engine's end.
      if (freshness === 'now' && allocations.grants(session).length > 0) dashboard.startImporting();
      return allocations.report(session, freshness);
    },
    async groupUse({ cluster, account }) {
      const session = clusters.get(cluster);
      await session.signIn(ask);
      return allocations.groupUse(session, account);
    },
    saveGrant({ cluster, id, grant }) {
      const session = clusters.get(cluster);
      const saved = allocations.saveGrant(session, grant, id);
      const days = Math.ceil((Date.now() - spanOf(grant).begins) / DAY_MS);
      if (session.scheduler.accounting && days > 0) {
        dashboard.importOf(session).want(Math.min(days, MAX_IMPORT_DAYS));
        dashboard.startImporting();
      }
      return { id: saved };
    },
    removeGrant({ cluster, id }) {
      allocations.removeGrant(clusters.get(cluster), id);
      return null;
    },
    async jobCost({ cluster, key, request, freshness, tasks }) {
      const session = await sessionFor(cluster, freshness);
      const prepared = prepareFirst(session, ownPart(session, key, request));
      return allocations.costOf(session, { ...prepared, tasks }, freshness);
    },

    listDisks: async ({ cluster, freshness }) =>
      disks.report(await sessionFor(cluster, freshness), freshness),
    async watchFolder({ cluster, path, isWatched }) {
      await disks.watch(clusters.get(cluster), path, isWatched);
      return null;
    },
  };
}
