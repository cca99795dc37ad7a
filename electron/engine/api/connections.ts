import {
  type CheckStep,
  type ConnectionCheck,
  connectionCheck,
} from '../../../shared/api/connection-check.ts';
import type { Handlers } from '../../../shared/api/contract.ts';
import { toFailure } from '../../../shared/model/failure.ts';
import type { Ask } from '../../../shared/api/prompt.ts';
import { listAliases } from '../../connection/ssh-aliases.ts';
import { describeRoute, resolveRoute } from '../../connection/ssh-config.ts';
import type { CallContext } from './context.ts';
import type { ClusterSession } from '../cluster-session.ts';
import { checkJobsFolder, survey } from '../survey.ts';

/** Over the open login if there is one, so that checking never costs a second code. */
async function check(session: ClusterSession, ask: Ask | null): Promise<ConnectionCheck> {
  const { link, record, scheduler, monitor } = session;
  const usesSsh = record.settings.connection.kind === 'ssh';
  const details: Partial<Record<CheckStep, string>> = {};
  try {
    await link.connect(ask);
    const { host } = await survey(link, [scheduler]);
    details[usesSsh ? 'login' : 'shell'] = [link.description, link.warning].filter(Boolean).join('. ');
    await monitor.refresh();
    if (monitor.error) return connectionCheck(usesSsh, { ...monitor.error, step: 'scheduler' }, details);
    details.scheduler = scheduler.info.hasQueue
      ? `${scheduler.info.label} ${host.schedulerVersion}`
      : scheduler.info.label;
    details.folder = await checkJobsFolder(link, host, record.settings);
    return connectionCheck(usesSsh, null, details);
  } catch (error) {
    return connectionCheck(usesSsh, toFailure(error), details);
  }
}

export function connectionCalls({
  clusters,
  ask,
}: CallContext): Pick<Handlers, 'sshAliases' | 'describeSshHost' | 'checkCluster' | 'forgetSecrets'> {
  return {
    sshAliases: ({ sshConfigFile }) => listAliases(sshConfigFile),
    describeSshHost: async ({ connection }) => describeRoute(await resolveRoute(connection)),
    checkCluster: ({ cluster }) => check(clusters.get(cluster), ask),
    forgetSecrets({ cluster }) {
      const session = clusters.get(cluster);
      session.link.secrets.forget();
      session.update({});
      return null;
    },
  };
}
