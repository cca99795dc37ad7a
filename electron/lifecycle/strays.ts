import { type ClusterContext, targetOf } from '../jobs/cluster-context.ts';
import type { Stray } from '../monitor/poll.ts';

/** Removes copies of submissions that we gave up. They would exit at once, but hold a place in the queue. */
export async function cancelStrays(cluster: ClusterContext, strays: Stray[]): Promise<void> {
  for (const [server, group] of Map.groupBy(strays, (stray) => stray.server)) {
    const handles = group.map(({ schedulerId }) => ({ schedulerId, token: null, directory: null }));
    await cluster.link.run(cluster.scheduler.cancel(targetOf(cluster, server), handles));
  }
}
