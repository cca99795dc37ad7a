import {
  type CheckStep,
  type ConnectionCheck,
  connectionCheck,
} from '../../../shared/api/connection-check.ts';
import type { Handlers } from '../../../shared/api/contract.ts';
import { toFailure } from '../../../shared/model/failure.ts';
import type { Ask } from '../../../shared/api/prompt.ts';
import type { ClusterSettings } from '../../../shared/model/cluster-settings.ts';
import type { Link } from '../../connection/link.ts';
import { listAliases } from '../../connection/ssh-aliases.ts';
import { describeRoute, resolveRoute } from '../../connection/ssh-config.ts';
import type { CallContext } from './context.ts';
import type { ClusterSession } from '../cluster-session.ts';
import { isSameLogin } from '../clusters.ts';
import { checkJobsFolder, requireSameUser, survey } from '../survey.ts';

async function check(
  session: ClusterSession,
  link: Link,
  settings: ClusterSettings,
  ask: Ask | null,
): Promise<ConnectionCheck> {
  const { scheduler, monitor } = session;
  const usesSsh = settings.connection.kind === 'ssh';
  const details: Partial<Record<CheckStep, string>> = {};
  try {
    await link.connect(ask);
    const { host } = await survey(link, [scheduler]);
    details[usesSsh ? 'login' : 'shell'] = [link.description, link.warning].filter(Boolean).join('. ');
    requireSameUser(session, host);
    if (link === session.link) {
      await monitor.refresh();
      if (monitor.error) return connectionCheck(usesSsh, { ...monitor.error, step: 'scheduler' }, details);
    }
    details.scheduler = scheduler.info.hasQueue
      ? `${scheduler.info.label} ${host.schedulerVersion}`
      : scheduler.info.label;
    details.folder = await checkJobsFolder(link, host, settings);
    return connectionCheck(usesSsh, null, details);
  } catch (error) {
    return connectionCheck(usesSsh, toFailure(error), details);
  }
}

export function connectionCalls(
  context: CallContext,
): Pick<Handlers, 'sshAliases' | 'describeSshHost' | 'checkCluster' | 'forgetSecrets'> {
  const { clusters, ask } = context;
  return {
    sshAliases: ({ sshConfigFile }) => listAliases(sshConfigFile),
    describeSshHost: async ({ connection }) => describeRoute(await resolveRoute(connection)),
    checkCluster({ cluster, settings: unsaved }) {
      const session = clusters.get(cluster);
      const { name, settings: saved } = session.record;
      const settings = unsaved ?? saved;
      const over = (link: Link): Promise<ConnectionCheck> => check(session, link, settings, ask);
      // The open login is used where it serves, so that checking costs no second code.
      return isSameLogin(saved, settings)
        ? over(session.link)
        : clusters.tryOut(name, settings, context, over);
    },
    forgetSecrets({ cluster }) {
      const session = clusters.get(cluster);
      session.link.secrets.forget();
      session.update({});
      return null;
    },
  };
}
