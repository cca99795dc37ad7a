import { posix } from 'node:path';
import type { Handlers } from '../../../shared/api/contract.ts';
import type { Webhooks } from '../../alerts/webhooks.ts';
import { remotePath } from '../../jobs/cluster-context.ts';
import { clearJobFolders, leaveFolders, measureFootprint } from '../../lifecycle/footprint.ts';
import type { Notifier } from '../../notifications/notifier.ts';
import type { CallContext } from './context.ts';
import type { ClusterSession } from '../cluster-session.ts';
import { readScriptOn } from '../../submission/cluster-script.ts';

type Calls = Pick<
  Handlers,
  | 'listClusters'
  | 'addCluster'
  | 'updateCluster'
  | 'stopConnecting'
  | 'removeCluster'
  | 'signIn'
  | 'refresh'
  | 'clusterFootprint'
  | 'clearJobFolders'
  | 'clusterChoices'
  | 'clusterCapacity'
  | 'readClusterScript'
>;

export function clusterCalls(context: CallContext, notifier: Notifier, webhooks: Webhooks): Calls {
  const { clusters, ask } = context;
  const chosen = (name: string | undefined): ClusterSession[] =>
    name === undefined ? clusters.all() : [clusters.get(name)];
  const clearEnded = async (session: ClusterSession): Promise<void> => {
    await session.signIn(ask);
    // A job may have been requeued since the last poll.
    await session.monitor.refresh();
    await session.finisher.flush();
    await clearJobFolders(session);
  };
  return {
    listClusters: ({ cluster }) => chosen(cluster).map((session) => session.view),
    addCluster: ({ name, settings, scheduler }) => clusters.add(name, settings, scheduler, context),
    updateCluster: ({ cluster, settings }) => clusters.update(cluster, settings, context),
    stopConnecting: ({ cluster }) => clusters.loginChecks.stop(cluster).then(() => null),

    async removeCluster({ cluster, clear }) {
      await clusters.loginChecks.stop(cluster);
      const session = clusters.removable(cluster);
      if (clear) await clearEnded(session);
      // Nothing could stop its jobs' alerts afterwards.
      webhooks.remove(session);
      await webhooks.install(session);
      const leftIn = await leaveFolders(session, clear);
      await clusters.remove(cluster);
      notifier.forgetRemovedJobs();
      return { leftIn };
    },

    signIn: ({ cluster }) =>
      clusters
        .get(cluster)
        .signIn(ask)
        .then(() => null),

    async refresh({ cluster }) {
      const sessions = chosen(cluster);
      // A cluster that cannot be reached is no failure of the call: its view says so.
      await Promise.allSettled(
        sessions.map((session) => session.link.connect(ask).then(() => session.monitor.refresh())),
      );
      return sessions.map((session) => session.view);
    },

    async clusterFootprint({ cluster }) {
      const session = clusters.get(cluster);
      await session.signIn(ask);
      return measureFootprint(session);
    },

    clearJobFolders: ({ cluster }) => clearEnded(clusters.get(cluster)).then(() => null),

    async clusterChoices({ cluster }) {
      const session = clusters.get(cluster);
      await session.settled();
      return session.choices();
    },

    async clusterCapacity({ cluster }) {
      const session = clusters.get(cluster);
      await session.settled();
      return session.capacity();
    },

    async readClusterScript({ cluster, path }) {
      const session = clusters.get(cluster);
      await session.signIn(ask);
      const file = remotePath(session, path);
      return { script: await readScriptOn(session, file), folder: posix.dirname(file) };
    },
  };
}
